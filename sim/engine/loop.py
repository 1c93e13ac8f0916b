"""The one loop under the window, experiments and PettingZoo: all choose, all act, all learn.

It knows no world and no learner. It calls their hooks by address, compiled or not.
"""

import numpy as np

from sim.compiling.fields import Span, field, link, span
from sim.compiling.primitives import call, signed, unsigned
from sim.compiling.records import Record, Records
from sim.engine.curves import record_episode
from sim.engine.layout import (
    DERIVED,
    EXPLORED,
    FIXED,
    NONE,
    STEERED,
    Agent,
    Mind,
    Turn,
    WorldState,
    view_of,
)
from sim.engine.recorder import Recorder
from sim.engine.senses import key_of
from sim.engine.streams import GOLDEN
from sim.engine.tables import Tables
from sim.engine.watches import Watch

DONE, WATCHED, NEEDS_ROOM, UNDER_WAY = range(4)  # why `advance` returned; the last, if it failed


def _hook() -> Span[int]:
    """Declare the address of some code, or 0, and that of the record which it is called on."""
    return span(0, 2, role=DERIVED)


class Player(Record):
    """An agent with the learner and the strategy that it is using."""

    agent: Agent = link(Agent)
    turn: Turn = link(Turn)
    mind: Mind = link(Mind)
    make_state: Span[int] = _hook()
    choose: Span[int] = _hook()
    adapt: Span[int] = _hook()
    learn: Span[int] = _hook()


class Engine(Record):
    last_step: int = field(0)
    last_episode: int = field(0)
    step_rows: int = field(0)  # the room that the tables must have before a step
    has_learners: bool = field(True, role=FIXED)  # if not, every action is given from outside
    frozen: bool = field(False, role=FIXED)  # agents choose as ever, exploring too, and never learn
    stream_shift: int = field(0)  # diverts a steered agent's random stream once it has chosen
    recording: bool = field(False, role=FIXED)
    reason: int = field(DONE)
    whole_steps: int = field(0)  # that the run had when the latest step began
    world: WorldState = link(WorldState)
    players: Records[Player] = link(Player, 1)
    tables: Tables = link(Tables)
    watches: Records[Watch] = link(Watch, 1)
    recorder: Recorder = link(Recorder)
    agent_words: Span[int] = link(np.int64, 2)
    curve: Span[float] = link(np.float64, 2)
    recent: Span[float] = link(np.float64, 2)
    reset: Span[int] = _hook()
    act: Span[int] = _hook()
    sense: Span[int] = _hook()

    def advance(self) -> None:
        """Take steps up to `last_step`, and none once `last_episode` has ended."""
        world, players = self.world, self.players
        self.reason = UNDER_WAY
        while world.step < self.last_step and world.episode < self.last_episode:
            self.whole_steps = world.step
            if not self._has_room():
                self.reason = NEEDS_ROOM
                return
            if world.over:
                call(self.reset)
            if world.stale:
                self._observe()
            for player in players:
                player.agent.events = 0
                if self.tables.guarded:
                    for table in range(player.mind.table_count * self.has_learners):
                        self.tables.keep(player.turn.next_rows[table])
                if self.has_learners:
                    call(player.choose)
            for player in players:
                self._decide(player.agent, player.turn)
            call(self.act)
            self._observe()
            if self.has_learners and not (world.evaluating or self.frozen):
                for player in players:
                    if player.adapt[0]:
                        call(player.adapt)
                    call(player.learn)
            if world.over:
                record_episode(world, self.curve, self.recent)
                world.episode += 1
            if self.recording:
                self.recorder.record(world.step, self.tables)
            if len(self.watches) and self.check_watches():
                self.reason = WATCHED
                return
        self.reason = DONE

    def check_watches(self) -> bool:
        """Note every hit, and say whether to stop."""
        stop = False
        for watch in self.watches:
            for player in self.players:
                if watch.holds(self.world, player.agent, player.turn, self.agent_words):
                    watch.hit_step, watch.hit_agent = self.world.step, player.agent.index
                    stop |= watch.stops
                    break
        return stop

    def _has_room(self) -> bool:
        tables = self.tables
        if tables.guarded and tables.kept_count + self.step_rows > len(tables.journal):
            return False
        return tables.used + self.step_rows <= len(tables.wholes)

    def _observe(self) -> None:
        """Find each agent's rows once, for both this step's update and the next step's choice."""
        call(self.sense)
        for player in self.players:
            agent, turn, mind = player.agent, player.turn, player.mind
            if player.make_state[0]:
                call(player.make_state)
            elif not (agent.stale and self.has_learners):
                continue
            for table in range(mind.table_count):
                view = view_of(mind.views, table)
                low, high = key_of(self.world, agent.words, turn.next_made, view)
                turn.next_rows[table] = self.tables.row_for(
                    mind.first_table | view, low, high, mind.setting_initial_value
                )

    def _decide(self, agent: Agent, turn: Turn) -> None:
        """Make the choice an action. One given from outside replaces it, and is learned from."""
        world = self.world
        turn.last_action, agent.action = agent.action, turn.choice
        if turn.steered != NONE:
            legal = agent.legal >> turn.steered & 1
            agent.action = turn.steered if legal else world.action_count - 1
            agent.events &= ~EXPLORED
            turn.manner, turn.steered = STEERED, NONE
            turn.stream ^= self.stream_shift
        world.moves = signed((unsigned(world.moves) + unsigned(agent.action + 1)) * GOLDEN)
