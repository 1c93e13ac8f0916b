"""A simulation: a checked Python shell round the compiled engine."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from sim.compiling.primitives import setting_of
from sim.compiling.records import Records
from sim.compiling.switches import compiler_is_off
from sim.engine.layout import NONE, Agent, Mind, Turn
from sim.engine.watches import NO_WATCHES, Watches
from sim.learners.base import Learner
from sim.learners.building import learner_settings
from sim.plugins.plugin import LearnerPlugin
from sim.running.digest import digest
from sim.running.repeatability import check_repeatable
from sim.running.safety_net import DisagreementError, SafetyNet
from sim.running.state import State, initial_state
from sim.running.stepper import Stepper
from sim.running.wiring import uses
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import Weights, describe_strategy
from sim.support.settings import SEED as SEED
from sim.support.settings import Setting, Value
from sim.worlds.building import AnyWorld

FOREVER = 2**62
# A compiled call cannot be interrupted, so long jobs go in slices of about a fiftieth of a second.
_TRAINING_SLICE = 100_000
_PYTHON_STEP_COST = 500


class Simulation:
    def __init__(self, scenario: Scenario, seed: int = 0) -> None:
        self.scenario = scenario
        self.first_scenario = scenario  # an edit of the map replaces only the other
        self.seed = int(SEED.parse(seed))
        self.state: State = initial_state(scenario, self.seed)
        # Users' code that ran in plain Python before this run was saved, and so goes on in it.
        self.kept_plain: frozenset[str] = frozenset()
        self.net = SafetyNet()
        self._stepper: Stepper | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_stepper": None}

    @property
    def world(self) -> AnyWorld:
        return self.state.world

    @property
    def agents(self) -> Records[Agent]:
        return self.state.agents

    @property
    def turns(self) -> Records[Turn]:
        return self.state.turns

    @property
    def step(self) -> int:
        return self.state.world.step

    @property
    def episodes(self) -> int:
        """Return how many episodes have ended."""
        return self.state.world.episode

    @property
    def episode(self) -> int:
        """Return the episode on show, counted from 1."""
        return self.episodes + (not self.world.over)

    @property
    def learners(self) -> Mapping[str, LearnerPlugin]:
        """Return all that an agent can be swapped to, by name."""
        return self.scenario.learners

    @property
    def plain(self) -> frozenset[str]:
        """Return the names of the user's classes that are known to run in plain Python."""
        return self.kept_plain.union(each.name for each in self.scenario.loaded if each.runs_plain)

    @property
    def step_cost(self) -> int:
        """Return roughly how many compiled steps take as long as one of this run's may."""
        share = 1.0 if self.plain or compiler_is_off() else self.net.share_in_python
        return max(round(_PYTHON_STEP_COST * share), 1)

    def learner(self, agent: int) -> LearnerPlugin:
        return list(self.learners.values())[self.turns[agent].learner]

    def mind(self, agent: int) -> Mind:
        """Return what the engine keeps for the agent's present learner."""
        return self.state.minds(self.learner(agent).name)[agent]

    def memory(self, agent: int) -> Learner:
        """Return the agent's instance of its present learner."""
        return self.state.memories(self.learner(agent).name)[agent]

    def weights(self, agent: int) -> Weights:
        return tuple(self.mind(agent).weights.tolist()[: len(self.agents)])

    def adaptation(self, agent: int) -> str:
        """Return the name of the strategy that changes the agent's weights, if one does."""
        number = self.mind(agent).strategy
        return "" if number == NONE else list(self.scenario.adaptations)[number]

    def strategy_name(self, agent: int) -> str:
        return self.adaptation(agent) or describe_strategy(self.weights(agent), agent)

    def value(self, name: str, agent: int = 0) -> Value:
        """Return a setting as it stands now."""
        of_world = name in self.scenario.world_settings
        holder = self.world if of_world else self.users(self.scenario.catalog[name], agent)[0]
        return setting_of(holder, name)  # type: ignore[no-any-return]

    def users(self, setting: Setting, agent: int) -> list[Mind]:
        """Return the agent's present mind if it has this setting, or else those of its that do."""
        names = [
            name for name, each in self.learners.items() if setting in learner_settings(each.code)
        ]
        present = self.learner(agent).name
        return [
            self.state.minds(name)[agent] for name in ([present] if present in names else names)
        ]

    def prepare(self) -> Stepper:
        """Compile, or load from the cache, whatever the next step needs."""
        if self._stepper is None:
            in_play = list(uses(self.state))
            self.net.require_unchanged()
            try:
                check_repeatable(self.state, in_play, self.kept_plain)
            except DisagreementError:  # found on a copy, so this run can go in plain Python
                check_repeatable(self.state, in_play, self.kept_plain)
            self._stepper = Stepper(self.state, in_play, self.kept_plain, self.net)
        return self._stepper

    @property
    def is_prepared(self) -> bool:
        """Say whether `prepare` has nothing to compile or load."""
        return self._stepper is not None or all(
            use.plugin.name in self.kept_plain or use.plugin.is_compiled(use.hooks)
            for use in uses(self.state)
        )

    def refresh(self) -> None:
        """Call this after changing the state from outside the engine."""
        self.state.refresh()
        self._stepper = None

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Take up to `steps` steps, ending with `last_episode`. Return True if a watch hit."""
        return steps > 0 and self.prepare().advance(self.step + steps, last_episode, watches)

    def training(self, episodes: int) -> Iterator[int]:
        """Train until `episodes` more have ended, yielding how many ended in each slice."""
        last = self.episodes + episodes
        while (before := self.episodes) < last:
            self.prepare()
            self.advance(_TRAINING_SLICE // self.step_cost, last)
            yield self.episodes - before

    def train(self, episodes: int | None = None) -> "Simulation":
        for _ in self.training(int(self.value("episodes")) if episodes is None else episodes):
            pass
        return self

    def copy(self, *, sharing_tables: bool = False) -> "Simulation":
        """Return a copy. One that shares the tables is for looking at, and must take no step."""
        twin = copy(self)
        twin.state = self.state.copy(sharing_tables=sharing_tables)
        return twin

    def outcome_copy(self) -> "Simulation":
        """Return a copy at the start of an episode in which nobody explores or learns."""
        twin = self.copy()
        twin.world.evaluating = True
        twin.begin_episode()
        return twin

    def begin_episode(self) -> None:
        self.state.begin_episode()

    def digest(self) -> str:
        return digest(self.state)
