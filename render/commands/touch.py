"""These commands change the episode under way, or type over a number. Each makes an edit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from render.commands.edits import Edits
from render.state.notices import Notices, Prompt
from render.state.player import Player
from render.state.tracked_value import WEIGHTS, TrackedValue
from render.state.view import DEBUG, View
from sim.engine.layout import agent_label
from sim.running.edits import Edit, Move, Put, Remove, SetGauge, SetMemory, SetValue
from sim.running.edits.momentary import VALUE, gauge_range, loose_things, thing_in
from sim.strategies.weights import WEIGHT
from sim.support.settings import Setting, Value
from sim.worlds.contract.maps import Position


class Touch:
    def __init__(self, player: Player, view: View, notices: Notices, edits: Edits) -> None:
        self._run, self._player, self._view, self._notices = player.run, player, view, notices
        self._edits = edits

    def toggle(self) -> None:
        view = self._view
        view.touching = not (view.touching and view.layout == DEBUG)
        view.layout = DEBUG
        if view.touching:
            self._player.halt()
            self._player.settle()

    @property
    def thing_in_hand(self) -> str:
        """Return the thing that a click puts down. It is empty if the world has no such thing."""
        names = [each.name for each in loose_things(self._run.simulation.world)]
        return self._view.thing if self._view.thing in names else next(iter(names), "")

    def take_in_hand(self, thing: str) -> None:
        self._view.thing = thing

    def move(self, agent: int, cell: Position, continuing: bool) -> None:
        self._make(Move((agent,), cell), continuing)

    def put_or_remove(self, cell: Position) -> None:
        simulation = self._run.simulation
        everyone = tuple(range(len(simulation.agents)))
        if (there := thing_in(simulation.world, cell)) and not there.trace_of:
            self._make(Remove(everyone, cell))
        elif self.thing_in_hand:
            self._make(Put(everyone, self.thing_in_hand, cell))

    def slide_gauge(self, agent: int, name: str, share: float, continuing: bool) -> None:
        limits = gauge_range(self._run.simulation.world, name)
        value = round(limits.low + share * (limits.high - limits.low))
        self._make(SetGauge((agent,), name, value), continuing)

    def type_gauge(self, agent: int, name: str) -> None:
        def accept(value: Value) -> None:
            self._make(SetGauge((agent,), name, int(value)))

        world = self._run.simulation.world
        title = f"{agent_label(agent)}'s {name}"
        self._prompt(title, gauge_range(world, name), world.agents[agent][name], accept)

    def type_setting(self, setting: Setting) -> None:
        now = self._run.simulation.value(setting.name, self._view.agent)
        title = setting.name.replace("_", " ").capitalize()
        self._prompt(title, setting, now, partial(self._edits.change_setting, setting.name))

    def type_value(self, tracked: TrackedValue, name: str, now: float) -> None:
        def accept(given: Value) -> None:
            simulation, value = self._run.simulation, float(given)
            agent, place = tracked.agent, tracked.place
            if tracked.field == WEIGHTS:
                self._edits.set_weight(agent, place, value)
            elif tracked.field:
                learner = simulation.learner(agent).name
                self._make(SetMemory((agent,), learner, tracked.field, place, value))
            else:
                self._make(SetValue.at(simulation, agent, tracked.states, place, value))
                values = (*tracked.values[:place], value, *tracked.values[place + 1 :])
                self._view.tracked = replace(tracked, step=simulation.step, values=values)
            self._notices.offer_undo(f"From this step on, “{name}” stands at {VALUE.show(value)}.")

        limits = WEIGHT if tracked.field == WEIGHTS else VALUE
        self._prompt(f"“{name}”, from this step on", limits, now, accept)

    def _prompt(
        self, title: str, setting: Setting, now: Value, accept: Callable[[Value], None]
    ) -> None:
        self._player.halt()
        self._notices.prompt = Prompt(
            title,
            f"{now:.6g}" if setting.kind is float else str(now),
            f"Type {setting.allowed}.",
            lambda typed: accept(setting.parse(typed.replace("−", "-"))),
        )

    def _make(self, edit: Edit, continuing: bool = False) -> None:
        self._player.refuse_during_outcome()
        self._player.halt()
        self._edits.make(edit, continuing=continuing)
        self._player.phase = 1.0
