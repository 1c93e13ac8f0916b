"""The window has a run open for each world, and remembers the one that was last replaced."""

from dataclasses import replace
from typing import NamedTuple

from render.seeds.sampler import Sampler
from render.session import Session
from render.state.notices import USUAL_SECONDS
from render.state.view import COMPARE, WATCH, View
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.built_in import WORLDS
from sim.plugins.plugin import WorldPlugin
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.reading import DEFAULT_SCENARIO
from sim.scenarios.scenario import Scenario
from sim.support.settings import SEED


def _world_of(session: Session) -> str:
    return session.simulation.scenario.world_name


class _Shelf(NamedTuple):
    current: Session
    replaced: Session | None
    by_world: dict[str, Session]


class OpenRuns:
    def __init__(self, run: Timeline | Comparison, view: View) -> None:
        self.sampler = Sampler()
        self.current = Session(run, view, self.sampler)
        self.replaced: Session | None = None
        # The user's code, in its latest version, stays on offer in every later run.
        self.loaded = run.simulation.scenario.loaded
        self._by_world = {self.world: self.current}
        self._own: _Shelf | None = None  # the person's runs, while a lesson's are open

    @property
    def world(self) -> str:
        return _world_of(self.current)

    @property
    def worlds(self) -> dict[str, WorldPlugin]:
        return WORLDS | {each.name: each for each in self.loaded if each.kind == "world"}

    @property
    def sessions(self) -> list[Session]:
        """Return every run that a key can bring back, with the current one last."""
        own = (self._own.replaced, *self._own.by_world.values()) if self._own else ()
        others = (*own, self.replaced, *self._by_world.values())
        return [*(each for each in others if each and each is not self.current), self.current]

    @property
    def replaced_in_this_world(self) -> bool:
        return self.replaced is not None and _world_of(self.replaced) == self.world

    @property
    def world_order(self) -> list[str]:
        """Return the names of the worlds. The papers' two come first."""
        return list(dict.fromkeys([DEFAULT_SCENARIO, *self.worlds]))

    def next_world(self) -> str:
        names = self.world_order
        return names[(names.index(self.world) + 1) % len(names)]

    def open_run_of(self, scenario: Scenario) -> Session | None:
        """Return the open run of a scenario's world, if that run began as this scenario."""
        session = self._by_world.get(scenario.world_name)
        same = session and session.simulation.first_scenario.name == scenario.name
        return session if same else None

    def show_world(self, name: str) -> bool:
        """Turn to a world's run, and return False if it has none."""
        if name in self._by_world:
            self._show(self._by_world[name])
        return name in self._by_world

    def successor(self, seeds_on: int) -> Timeline:
        """Return a new run with the learners, strategies and settings that are in use."""
        simulation = self.current.simulation
        seed = (simulation.seed + seeds_on) % (int(SEED.high) + 1)
        return Timeline(Simulation(_under_todays_rules(current_scenario(simulation)), seed))

    def run_of(self, scenario: Scenario) -> Timeline:
        """Return a new run of a scenario, on the seed that is in use."""
        had = {each.name for each in scenario.loaded}
        scenario = scenario.with_loaded(each for each in self.loaded if each.name not in had)
        return Timeline(Simulation(_under_todays_rules(scenario), self.current.simulation.seed))

    def begin(self, run: Timeline | Comparison, playing: bool) -> None:
        """Show another run, in place of the open run of the same world."""
        session = Session(run, View(tab=self.current.view.tab), self.sampler)
        session.player.playing, session.player.speed = playing, self.current.player.speed
        if self._take_place(session):
            self.offer_restore("The run that was here is kept.")

    def restore(self, replaced: Session) -> None:
        self._take_place(replaced)
        self.offer_restore("Restored. The other run is kept.")

    def visit(self, session: Session, replaced: Session | None) -> None:
        """Put all open runs aside until `come_back`, and open this one in place of `replaced`."""
        self.sampler.stop()
        self._own = _Shelf(self.current, self.replaced, self._by_world)
        self.current, self.replaced = session, replaced
        self._by_world = {self.world: session}

    def come_back(self) -> None:
        if own := self._own:
            self.sampler.stop()
            own.current.view.take_look(self.current.view)
            (self.current, self.replaced, self._by_world), self._own = own, None

    def offer_restore(self, text: str, seconds: float = USUAL_SECONDS) -> None:
        """Say what restoring would bring back, until restoring would bring back something else."""
        offered = self.replaced
        self.current.notices.say(text, "restore", seconds, lambda: self.replaced is offered)

    def _take_place(self, session: Session) -> bool:
        """Make a session the one of its world, and say whether it replaced another."""
        replaced = self._by_world.get(_world_of(session))
        if replaced:
            replaced.player.drop_job()
            replaced.player.training = None
            replaced.notices.clear()  # A notice could keep the run before this one in memory.
            self.replaced = replaced
        self._by_world[_world_of(session)] = session
        self._show(session)
        return replaced is not None

    def _show(self, session: Session) -> None:
        session.view.take_window_settings(self.current.view)
        if session.view.is_presentation:
            session.view.layout = COMPARE if session.run.forked else WATCH
        self.current.seeds.stop()
        self.current = session


def _under_todays_rules(scenario: Scenario) -> Scenario:
    """Drop a world's earlier rules, which are only for runs that were saved under them."""
    return replace(scenario, earlier_world=None)
