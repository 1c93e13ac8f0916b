"""A simulation is a scenario and its present state, with the means to take steps."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from sim.compiling.modes import compiler_is_off
from sim.compiling.primitives import setting_of
from sim.engine.layout import NONE, Agent, LearnerState, Turn
from sim.engine.watches import NO_WATCHES, Watches
from sim.learners.contract.base import Learner
from sim.plugins.plugin import LearnerPlugin
from sim.records.record import Record, Records
from sim.running.digest import digest
from sim.running.learner_arrays import array_parts
from sim.running.state import State, initial_state
from sim.running.stepping.binding import active_plugins
from sim.running.stepping.repeatability import check_repeatable
from sim.running.stepping.safety_net import DisagreementError, SafetyNet
from sim.running.stepping.stepper import Stepper
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import Stance, Weights, describe_strategy, stance_of
from sim.support.settings import SEED, Setting, Value
from sim.worlds.contract.building import AnyWorld

FOREVER = 2**62
# A compiled call cannot be interrupted, so long jobs go in slices of about a fiftieth of a second.
_TRAINING_SLICE = 100_000
_PYTHON_STEP_COST = 500  # A step in plain Python takes about as long as this many compiled steps.
_ARRAYS_STEP_COST = 20  # So does a step of a small network.


class Simulation:
    """One run at one step. It has no history: see `Timeline` for that."""

    def __init__(self, scenario: Scenario, seed: int = 0) -> None:
        self.scenario = scenario
        self.first_scenario = scenario  # An edit can replace `scenario`, but not this.
        self.seed = int(SEED.parse(seed))
        self.state: State = initial_state(scenario, self.seed)
        # Users' classes that ran in plain Python before this run was saved. They go on that way.
        self.kept_plain: frozenset[str] = frozenset()
        self.safety_net = SafetyNet()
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
        """Return the number, from 1, of the episode that is in progress or has just ended."""
        return self.episodes if self.world.over else self.episodes + 1

    @property
    def learners(self) -> Mapping[str, LearnerPlugin]:
        """Return every learner that an agent can be given, by name."""
        return self.scenario.learners

    @property
    def plain(self) -> frozenset[str]:
        """Return the names of the user's classes that are known to run in plain Python."""
        return self.kept_plain.union(each.name for each in self.scenario.loaded if each.runs_plain)

    @property
    def step_cost(self) -> int:
        """Return roughly how long a step of this run takes, counted in compiled steps."""
        share = 1.0 if self.plain or compiler_is_off() else self.safety_net.share_in_python
        in_use = self.state.users() if self.state.arrays else ()
        has_arrays = any(array_parts(self.scenario, name) for name in in_use)
        cost = max(round(_PYTHON_STEP_COST * share), _ARRAYS_STEP_COST if has_arrays else 1)
        # A crowd misses the processor's caches, so each of its agents takes as long as a pair.
        return cost * len(self.agents) if self.scenario.is_crowd else cost

    def learner(self, agent: int) -> LearnerPlugin:
        return list(self.learners.values())[self.turns[agent].learner]

    def learner_state(self, agent: int) -> LearnerState:
        """Return what the engine keeps for the agent's present learner."""
        return self.state.learner_states(self.learner(agent).name)[agent]

    def memory(self, agent: int) -> Learner:
        """Return the agent's instance of its present learner."""
        return self.state.memories(self.learner(agent).name)[agent]

    def weights(self, agent: int) -> Weights:
        return tuple(self.learner_state(agent).weights.tolist()[: self.world.party_count])

    def stance(self, agent: int) -> Stance:
        return stance_of(self.weights(agent), agent, len(self.agents))

    def adaptation(self, agent: int) -> str:
        """Return the name of the strategy that changes the agent's weights, or "" for none."""
        number = self.learner_state(agent).strategy
        return "" if number == NONE else list(self.scenario.adaptations)[number]

    def strategy_name(self, agent: int) -> str:
        named = self.adaptation(agent)
        return named or describe_strategy(self.weights(agent), agent, len(self.agents))

    def value(self, name: str, agent: int = 0) -> Value:
        """Return a setting's present value."""
        of_world = name in self.scenario.world_settings
        holder = self.world if of_world else self.holders_of(self.scenario.catalog[name], agent)[0]
        return setting_of(holder, name)  # type: ignore[no-any-return]

    def holders_of(self, setting: Setting, agent: int) -> list[Record]:
        """Return the records that hold an agent's value of a learner's or a strategy's setting.

        That is its present learner's, if it has the setting. Otherwise it is those of all learners
        that have the setting, so that a change reaches them while they are not in use.
        """
        if names := self.scenario.strategies_by_setting.get(setting.name, []):
            return [self.state.strategies(name)[agent] for name in names]
        names = self.scenario.learners_by_setting.get(setting.name, [])
        if self.learner(agent).name in names:
            return [self.learner_state(agent)]
        return [self.state.learner_states(name)[agent] for name in names]

    def prepare(self) -> Stepper:
        """Compile, or load from the cache, whatever the next step needs."""
        if self._stepper is None:
            in_play = list(active_plugins(self.state))
            self.safety_net.require_unchanged()
            try:
                check_repeatable(self.state, in_play, self.kept_plain)
            except DisagreementError:
                # Only a copy ran the wrong code, so this run can still go on in plain Python.
                check_repeatable(self.state, in_play, self.kept_plain)
            self._stepper = Stepper(self.state, in_play, self.kept_plain, self.safety_net)
        return self._stepper

    @property
    def is_prepared(self) -> bool:
        """Say whether `prepare` has nothing to compile or load."""
        return self._stepper is not None or all(
            each.plugin.name in self.kept_plain or each.plugin.is_compiled(each.hooks)
            for each in active_plugins(self.state)
        )

    def refresh(self) -> None:
        """Call this after changing the state from outside the engine."""
        self.state.refresh(self.seed)
        self.note_strategies()

    def note_strategies(self) -> None:
        """Call this after changing only weights or strategies, from which no field is derived."""
        self.world.stale = True
        self._follow_state()

    def _follow_state(self) -> None:
        if self._stepper and not self._stepper.binding.follow(self.state):
            self._stepper = None

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Take `steps` steps, or until `last_episode` ends. Return True if a watch stopped it."""
        return steps > 0 and self.prepare().advance(self.step + steps, last_episode, watches)

    def training(self, episodes: int) -> Iterator[int]:
        """Train until `episodes` more have ended, yielding how many ended in each slice."""
        last = self.episodes + episodes
        while (before := self.episodes) < last:
            self.prepare()
            self.advance(max(_TRAINING_SLICE // self.step_cost, 1), last)
            yield self.episodes - before

    def train(self, episodes: int | None = None) -> "Simulation":
        for _ in self.training(int(self.value("episodes")) if episodes is None else episodes):
            pass
        return self

    def copy(self, *, sharing_tables: bool = False) -> "Simulation":
        """Return a copy. A copy that shares the tables is only for reading, and must not step."""
        twin = copy(self)
        twin.state = self.state.copy(sharing_tables=sharing_tables)
        return twin

    def recycled_as(self, other: "Simulation") -> "Simulation":
        """Return a copy of `other`, which shares this run's tables. This run is then used up.

        The copy takes over its memory and its engine if they fit, as a crowd's are slow to make.
        """
        if not self.state.become(other.state):
            return other.copy(sharing_tables=True)
        twin = copy(other)
        twin.state, twin._stepper = self.state, self._stepper
        twin._follow_state()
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
