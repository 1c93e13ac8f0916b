"""A simulation: a checked Python shell round the compiled engine."""

from collections.abc import Iterator, Mapping
from copy import copy

import numpy as np

from sim import worlds
from sim.engine import loop as engine
from sim.engine.layout import NONE, Record, Records, State
from sim.engine.tables import with_room
from sim.engine.watches import NO_WATCHES
from sim.learners.base import Learner
from sim.learners.python import stepping
from sim.learners.python.loading import LoadedLearner
from sim.running.state import copy_state, digest, initial_state
from sim.scenarios.catalog import WORLD_SETTINGS, learner_settings
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import Weights
from sim.support.settings import Setting, Value

FOREVER = 2**62
SEED = Setting("seed", "picks the random streams", 0, 0, 2**32 - 1)
# A compiled call cannot be interrupted, so long jobs go in slices of about a fiftieth of a second.
_TRAINING_SLICE = 100_000
_PYTHON_STEP_COST = 500


class Simulation:
    def __init__(self, scenario: Scenario, seed: int = 0) -> None:
        self.scenario = scenario
        self.seed = int(SEED.parse(seed))
        self.state: State = initial_state(scenario, self.seed)

    @property
    def world(self) -> Record:
        return self.state.world[0]

    @property
    def agents(self) -> Records:
        return self.state.agents

    @property
    def step(self) -> int:
        return int(self.world["step"])

    @property
    def episodes(self) -> int:
        """How many have ended."""
        return int(self.world["episode"])

    @property
    def episode(self) -> int:
        """The one on show, counted from 1."""
        return self.episodes + (not self.world["over"])

    @property
    def learners(self) -> Mapping[str, Learner]:
        """All that an agent can be swapped to, by name."""
        return self.scenario.learners

    @property
    def step_cost(self) -> int:
        """Roughly how many compiled steps take as long as one of this run's may."""
        return _PYTHON_STEP_COST if self.scenario.loaded else 1

    def learner(self, agent: int) -> Learner:
        return list(self.learners.values())[int(self.agents[agent]["learner"])]

    def mind(self, agent: int) -> Record:
        """What the agent keeps for its current learner."""
        return self.state.minds[agent, self.agents[agent]["learner"]]

    def weights(self, agent: int) -> Weights:
        return tuple(self.mind(agent)["weights"][: len(self.agents)].tolist())

    def value(self, name: str, agent: int = 0) -> Value:
        """A setting as it stands now."""
        setting = self.scenario.catalog[name]
        return setting.read(self.world if name in WORLD_SETTINGS else self.users(setting, agent)[0])

    def users(self, setting: Setting, agent: int) -> list[Record]:
        """The agent's current mind if it has this setting, or else those of its minds that do."""
        if setting in learner_settings(self.learner(agent)):
            return [self.mind(agent)]
        minds = zip(self.learners.values(), self.state.minds[agent], strict=True)
        return [mind for learner, mind in minds if setting in learner_settings(learner)]

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Records = NO_WATCHES
    ) -> bool:
        """Take up to `steps` steps, ending with `last_episode`. True if a watch stopped them."""
        if self.scenario.loaded and (players := self._python_players()):
            return stepping.advance(self, players, steps, last_episode, watches)
        target = self.step + steps
        while True:
            reason = self._run(target - self.step, last_episode, engine.WHOLE_STEP, watches)
            if reason != engine.NEEDS_ROOM:
                return reason == engine.WATCHED

    def run_phases(self, phases: int, watches: Records = NO_WATCHES) -> bool:
        """Run compiled parts of a step: engine.BEGIN, CHOOSE, ACT and LEARN, in that order."""
        while (reason := self._run(1, FOREVER, phases, watches)) == engine.NEEDS_ROOM:
            pass
        return reason == engine.WATCHED

    def make_room(self, rows: int) -> None:
        """Let the tables take this many more rows."""
        tables = self.state.tables
        if tables.used[0] + rows > len(tables.rows):
            grown = with_room(tables, rows, int(self.world["memory_limit"]))
            self.state = self.state._replace(tables=grown)

    def training(self, episodes: int) -> Iterator[int]:
        """Train until `episodes` more have ended, yielding how many ended in each slice."""
        last = self.episodes + episodes
        while (before := self.episodes) < last:
            self.advance(_TRAINING_SLICE // self.step_cost, last)
            yield self.episodes - before

    def train(self, episodes: int | None = None) -> "Simulation":
        for _ in self.training(self.scenario.episodes if episodes is None else episodes):
            pass
        return self

    def copy(self) -> "Simulation":
        twin = copy(self)
        twin.state = copy_state(self.state)
        return twin

    def outcome_copy(self) -> "Simulation":
        """A copy at the start of an episode in which nobody explores or learns."""
        twin = self.copy()
        twin.world.evaluating = True
        twin.begin_episode()
        return twin

    def begin_episode(self) -> None:
        """Put everyone back at the start, with no step on show."""
        worlds.reset(self.world, self.agents, self.state.terrain)
        self.agents["chooser"] = self.agents["steered"] = NONE

    def digest(self) -> str:
        return digest(self.state, self.scenario)

    def _run(self, steps: int, last_episode: int, phases: int, watches: Records) -> int:
        # The random streams wrap round by design, which numpy reports when uncompiled.
        with np.errstate(over="ignore"):
            reason = engine.advance(self.state, steps, last_episode, phases, watches)
        if reason == engine.NEEDS_ROOM:
            self.make_room(engine.rows_for_a_step(self.world))
        return reason

    def _python_players(self) -> stepping.Players:
        learners = enumerate(map(self.learner, range(len(self.agents))))
        return {agent: each for agent, each in learners if isinstance(each, LoadedLearner)}
