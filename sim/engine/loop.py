"""The step loop: all agents choose, then all act, then all learn.

The window, experiments and PettingZoo all use this loop. It calls the world and the learners
through hooks, which are addresses of code, so it is the same whether or not they are compiled.
"""

import numpy as np

from sim.compiling.primitives import call_hook, prefetch, signed, unsigned
from sim.engine import layout
from sim.engine.curves import add_to_curve, record_episode
from sim.engine.groups import stance_group
from sim.engine.layout import FIXED, NONE, STEERED, Agent, LearnerState, Turn, WorldState, view_of
from sim.engine.senses import key_of, only_word
from sim.engine.streams import GOLDEN
from sim.engine.tables import Tables
from sim.engine.watches import Recorder, Watch
from sim.records.fields import Span, field, link, span
from sim.records.record import Record, Records, fields_of

# Why `advance` stopped. If the reason is still UNDER_WAY, a hook has failed.
DONE, WATCHED, NEEDS_ROOM, UNDER_WAY = range(4)
_NUMBER, _WORD, _MASK = range(3)  # the columns of `Controller.keys`
# A crowd's records do not fit in the processor's cache, so they are fetched some agents ahead.
_AHEAD = 3
_UPDATES, _VALUES, _REASON = (fields_of(Turn)[it].offset for it in ("updates", "values", "reason"))


def _hook() -> Span[int]:
    """Declare a hook: the address of some code (0 for none), and the address of its `self`."""
    return span(0, 2, role=layout.DERIVED)


class Controller(Record):
    """The records of one agent, with the hooks of the learner and the strategy that control it."""

    agent: Agent = link(Agent)
    turn: Turn = link(Turn)
    learner_state: LearnerState = link(LearnerState)
    group: int = field(NONE, role=FIXED)  # NONE if its weights decide its group
    # For each table: its number, and its view's only word and mask. The mask is 0 for other views.
    keys: Span[int] = span(0, layout.MAX_TABLES, 3, role=layout.DERIVED)
    make_state: Span[int] = _hook()
    choose: Span[int] = _hook()
    adapt: Span[int] = _hook()
    learn: Span[int] = _hook()
    action_values: Span[int] = _hook()  # for the inspector, if the learner has no tables


class Engine(Record):
    """The loop, with links to one simulation. `EngineBinding` sets the links and the hooks."""

    last_step: int = field(0)
    last_episode: int = field(0)
    step_rows: int = field(0)  # how many free rows the tables need before a step
    has_learners: bool = field(True, role=FIXED)  # if not, every action is given from outside
    has_strategies: bool = field(False, role=FIXED)  # some agent's weights adapt
    group_count: int = field(0, role=FIXED)  # 0 unless the agents are a crowd
    frozen: bool = field(False, role=FIXED)  # agents choose and explore, but do not learn
    stream_shift: int = field(0)  # changes a steered agent's random stream after it has chosen
    recording: bool = field(False, role=FIXED)
    reason: int = field(DONE)
    whole_steps: int = field(0)  # the run's step count when the latest step began
    world: WorldState = link(WorldState)
    controllers: Records[Controller] = link(Controller, 1)
    tables: Tables = link(Tables)
    watches: Records[Watch] = link(Watch, 1)
    recorder: Recorder = link(Recorder)
    agent_words: Span[int] = link(np.int64, 2)
    curve: Span[float] = link(np.float64, 2)
    recent: Span[float] = link(np.float64, 2)
    stances: Span[float] = link(np.float64, 2)
    group_curve: Span[float] = link(np.float64, 2)
    group_recent: Span[float] = link(np.float64, 2)
    has_keys: bool = field(False)  # the controllers' `keys` are filled in
    wanted_slots: Span[int] = span(0, layout.MAX_AGENTS * layout.MAX_TABLES, role=layout.DERIVED)
    reset: Span[int] = _hook()
    act: Span[int] = _hook()
    sense: Span[int] = _hook()

    def advance(self) -> None:
        """Take steps until `last_step`, or until `last_episode` has ended."""
        world, controllers = self.world, self.controllers
        self.reason = UNDER_WAY
        while world.step < self.last_step and world.episode < self.last_episode:
            self.whole_steps = world.step
            if not self._has_room():
                self.reason = NEEDS_ROOM
                return
            if world.over:
                call_hook(self.reset)
            if world.stale:
                self.observe()
            for agent in range(len(controllers)):
                if world.is_crowd:
                    self._fetch_ahead(agent, False)
                self._choose(controllers[agent])
            for controller in controllers:
                self._set_action(controller.agent, controller.turn)
            call_hook(self.act)
            self.observe()
            if self.has_strategies or (world.over and self.group_count):
                self._note_weights()
            if self.has_learners and not (world.evaluating or self.frozen):
                for agent in range(len(controllers)):
                    if world.is_crowd:
                        self._fetch_ahead(agent, True)
                    controller = controllers[agent]
                    if controller.adapt[0]:
                        call_hook(controller.adapt)
                    call_hook(controller.learn)
            if world.over:
                record_episode(world, self.curve, self.recent)
                if self.group_count:
                    self._record_groups()
                world.episode += 1
            if self.recording:
                self.recorder.record(world.step, self.tables)
            if len(self.watches) and self.check_watches():
                self.reason = WATCHED
                return
        self.reason = DONE

    def check_watches(self) -> bool:
        """Record this step in every watch that it meets, and return whether to stop."""
        stop = False
        for watch in self.watches:
            for controller in self.controllers:
                if watch.holds(self.world, controller.agent, controller.turn, self.agent_words):
                    watch.hit_step, watch.hit_agent = self.world.step, controller.agent.index
                    stop |= watch.stops
                    break
        return stop

    def observe(self) -> None:
        """Set the senses, and find each table's row for this step's update and the next choice."""
        call_hook(self.sense)
        if not self.has_keys:
            self._plan_keys()
        if self.world.is_crowd and self.has_learners:
            self._fetch_rows()
        for controller in self.controllers:
            agent, turn, learner_state = controller.agent, controller.turn, controller.learner_state
            if controller.make_state[0]:
                call_hook(controller.make_state)
            elif not (agent.stale and self.has_learners):
                continue
            for table in range(learner_state.table_count):
                number, low, high = self._state_in(controller, table)
                turn.next_rows[table] = self.tables.row_for(
                    number, low, high, learner_state.setting_initial_value
                )

    def _state_in(self, controller: Controller, table: int) -> tuple[int, int, int]:
        """Return a table's number, and the key of the agent's state in it."""
        keys, words = controller.keys, controller.agent.words
        if keys[table, _MASK]:
            return keys[table, _NUMBER], words[keys[table, _WORD]] & keys[table, _MASK], 0
        view = view_of(keys[table, _NUMBER], 0)
        low, high = key_of(self.world, words, controller.turn.next_made, view)
        return keys[table, _NUMBER], low, high

    def _plan_keys(self) -> None:
        for controller in self.controllers:
            keys, learner_state = controller.keys, controller.learner_state
            for table in range(learner_state.table_count):
                view = view_of(learner_state.views, table)
                keys[table, _NUMBER] = learner_state.first_table | view
                keys[table, _WORD], keys[table, _MASK] = only_word(self.world, view)
        self.has_keys = True

    def _fetch_rows(self) -> None:
        """Ask for all the rows that `observe` will look up, so that the waits overlap."""
        tables, count = self.tables, 0
        for controller in self.controllers:
            for table in range(controller.learner_state.table_count * controller.agent.stale):
                number, low, high = self._state_in(controller, table)
                slot = self.wanted_slots[count] = tables.first_slot(number, low, high)
                prefetch(tables.slots, slot >> 1, 1)
                count += 1
        for each in range(count):
            tables.prefetch_row(tables.slots[self.wanted_slots[each]])

    def _fetch_ahead(self, agent: int, learning: bool) -> None:
        """Fetch the records of an agent that comes soon, and the rows of one that comes sooner."""
        controllers = self.controllers
        later = controllers[min(agent + _AHEAD, len(controllers) - 1)]
        prefetch((later.learn if learning else later.choose)[1], 0, 16)
        prefetch(later.agent, 0, 24)
        prefetch(later.learner_state, 0, 24)
        prefetch(later.turn, 0, _UPDATES + 24 if learning else 64)
        prefetch(later.turn, _REASON, 1)
        soon = controllers[min(agent + 1, len(controllers) - 1)]
        for table in range(soon.learner_state.table_count):
            self.tables.prefetch_row(soon.turn.next_rows[table])
            if learning:
                self.tables.prefetch_row(soon.turn.rows[table])
            else:
                prefetch(soon.turn, _VALUES + table * layout.MAX_ACTIONS, 4)

    def _note_weights(self) -> None:
        """Keep the weights that each agent acted on, as its strategy may now change them."""
        world = self.world
        for controller in self.controllers:
            weights, turn = controller.learner_state.weights, controller.turn
            own = layout.own_party(controller.agent.index, world.agent_count)
            turn.own_weight = weights[own]
            turn.others_weight = layout.mean_of_others(weights, own, world.party_count)

    def _record_groups(self) -> None:
        recent, count = self.group_recent, self.group_count
        row = self.world.episode % len(recent)
        for column in range(2 * count):
            recent[row, column] = 0.0
        for controller in self.controllers:
            group, turn = controller.group, controller.turn
            if group == NONE:
                group = stance_group(turn.own_weight, turn.others_weight, self.stances)
            recent[row, group] += 1
            recent[row, count + group] += controller.agent.score
        add_to_curve(self.world.episode, self.group_curve, recent, 2 * count)

    def _has_room(self) -> bool:
        tables = self.tables
        if tables.journaling and tables.journal_count + self.step_rows > len(tables.journal):
            return False
        return tables.used + self.step_rows <= len(tables.wholes)

    def _choose(self, controller: Controller) -> None:
        controller.agent.events = 0
        if self.has_learners:
            if self.tables.journaling:
                for table in range(controller.learner_state.table_count):
                    self.tables.back_up(controller.turn.next_rows[table])
            call_hook(controller.choose)

    def _set_action(self, agent: Agent, turn: Turn) -> None:
        """Give the agent its learner's choice, unless it is steered from outside."""
        world = self.world
        turn.last_action, agent.action = agent.action, turn.choice
        if turn.steered != NONE:
            legal = agent.legal >> turn.steered & 1
            agent.action = turn.steered if legal else world.action_count - 1
            agent.events &= ~layout.EXPLORED
            turn.manner, turn.steered = STEERED, NONE
            turn.stream ^= self.stream_shift
        world.moves = signed((unsigned(world.moves) + unsigned(agent.action + 1)) * GOLDEN)
