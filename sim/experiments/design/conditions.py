"""An experiment is a list of conditions. Each condition is a scenario and some seeds."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.plugins.mixes import mix_text, split_count
from sim.scenarios.scenario import Scenario
from sim.storage.compatibility import rules_of
from sim.storage.migrations.earlier_rules import rules_in_play
from sim.strategies.weights import EVERYDAY_NAMES, Stance, split_start
from sim.support.errors import UserError
from sim.support.settings import SEED, Value

DEFAULT_SEEDS = 20  # as in Mabu's paper
DEFAULT_MAX_HOURS = 12.0
DEFAULT_EVALUATION_EPISODES = 100
MOST_CONDITIONS = 2_000
MOST_RUNS = 250_000  # Their records take about 2 GB of memory.
_START_HASH = "sha256 of from"


class ScheduledChange(NamedTuple):
    """A learner, strategy, weight or setting gets a new value in the middle of a run."""

    after: int  # how many episodes end before the change
    agent: int | None  # None means all agents.
    target: str
    value: Value

    @property
    def name(self) -> str:
        return factor_name(self.agent, self.target, self.after)

    @property
    def named(self) -> list[str]:
        """Return the names in the value, without any counts or first weights."""
        return [split_start(split_count(each)[0])[1] for each in str(self.value).split(",")]

    def __str__(self) -> str:
        return f"{self.name}={show_value(self.value)}"


class Schedule(NamedTuple):
    """A schedule says what changes during a run, and whether the agents learn and explore.

    Stored keys hash the values of these fields, and those of each change, in their order.
    """

    changes: tuple[ScheduledChange, ...] = ()
    learning: bool = True
    exploring: bool = True
    mutualists: int = 0  # If not 0, each seed seats this many among selfish agents.


PLAIN_TRAINING = Schedule()


@dataclass(frozen=True, eq=False)
class Condition:
    """A condition is one set-up of an experiment, which is run once for each of its seeds."""

    name: str
    scenario: Scenario
    seeds: Sequence[int]  # rising
    factors: Mapping[str, Value] = field(default_factory=dict)  # its value of each varied thing
    labels: Mapping[str, str] = field(default_factory=dict)  # those values as shown; see labels.py
    schedule: Schedule = PLAIN_TRAINING
    command: tuple[str, ...] | None = None  # the arguments that repeat it, if `train` cannot

    @cached_property
    def key(self) -> str:
        """Return the hash under which its runs are stored. Equal set-ups share their runs."""
        return self.key_with({each.name: each.kind for each in self.scenario.loaded})

    def key_with(self, code: Mapping[str, object]) -> str:
        """Return the key that the condition has if `code` describes the user's classes."""
        document = self.scenario.to_document() | ({"code": code} if code else {})
        document |= {"name": "", "description": ""}
        if starts := self.scenario.starts:
            document["starts"] = {AGENT_NAMES[agent]: each.digest for agent, each in starts.items()}
        if self.schedule != PLAIN_TRAINING:
            document["course"] = self.schedule if self.schedule.mutualists else self.schedule[:3]
        return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()

    @cached_property
    def rules(self) -> dict[str, int]:
        """Return the version of each rule that its runs use."""
        scenario, changes = self.scenario, self.schedule.changes
        names = chain(*(each.named for each in changes if each.target in ("learner", "strategy")))
        swapped_in = [name for name in names if name in {*scenario.learners, *scenario.adaptations}]
        return rules_of(scenario, swapped_in) | rules_in_play(scenario)

    @cached_property
    def stamp(self) -> str:
        """Return a hash of the rules and the user's code. A new stamp puts stored runs in doubt."""
        made_by = [self.rules, {each.name: each.syntax for each in self.scenario.loaded}]
        return hashlib.sha256(json.dumps(made_by, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def settings(self) -> dict[str, Value]:
        """Return every setting and scheduled change, by name."""
        found = full_settings(self.scenario)
        found |= {each.name: each.value for each in self.schedule.changes}
        if not self.schedule.learning:
            found["greedy"] = not self.schedule.exploring
        if self.schedule.mutualists:
            found["shuffled"] = True
        return found

    @cached_property
    def can_change(self) -> bool:
        """Say whether the agents of a crowd may change their groups during a run."""
        scenario = self.scenario
        adapting = {plan.adaptation for plan in scenario.agents} - {"", *scenario.groups}
        return bool(
            adapting or {each.target for each in self.schedule.changes} - {*scenario.catalog}
        )


class Contrast(NamedTuple):
    """A contrast is a condition minus a baseline, taken seed by seed."""

    condition: Condition
    baseline: Condition


@dataclass(frozen=True)
class Experiment:
    kind: str  # the name of the command that makes it
    conditions: tuple[Condition, ...]
    notices: tuple[str, ...] = ()  # the warnings that are known before anything is run
    contrasts: tuple[Contrast, ...] = ()  # the differences to report

    def against_first_values(self) -> "Experiment":
        """For each factor, contrast each value with the first value, holding the other factors."""
        by_values = {tuple(each.factors.values()): each for each in self.conditions}
        contrasts = tuple(
            Contrast(condition, by_values[*values[:place], first, *values[place + 1 :]])
            for place, first in enumerate(next(iter(by_values)))
            for values, condition in by_values.items()
            if values[place] != first
        )
        return replace(self, contrasts=contrasts)

    @property
    def run_count(self) -> int:
        return sum(len(condition.seeds) for condition in self.conditions)

    @property
    def rules(self) -> int:
        """Return a number that rises whenever a rule that these runs use gets a new version."""
        versions: dict[str, int] = {}
        for each in self.conditions:
            versions = each.rules | versions | rules_in_play(each.scenario)
        return 1 + sum(number - 1 for number in versions.values())

    def to_document(self) -> dict[str, Any]:
        """Return the experiment as a results folder stores it."""
        conditions = [
            {
                "name": each.name,
                "key": each.key,
                "first_seed": each.seeds[0],
                "seeds": len(each.seeds),
                "scenario": each.scenario.to_document(),
            }
            for each in self.conditions
        ]
        return {"kind": self.kind, "conditions": conditions}


def check_size(conditions: int, runs: int = 0) -> None:
    if conditions > MOST_CONDITIONS:
        raise UserError(
            f"{conditions:,} combinations are too many: the limit is {MOST_CONDITIONS:,}. "
            "Vary fewer values, or split the experiment."
        )
    if runs > MOST_RUNS:
        raise UserError(
            f"{runs:,} runs are too many to hold in memory: the limit is {MOST_RUNS:,}. "
            "Lower --seeds, or split the experiment."
        )


def seed_range(first: int, count: int) -> range:
    if first + count - 1 > SEED.high:
        raise UserError(
            f"{count:,} seeds from {first:,} go past the last seed, {SEED.high:,}. Lower --seed."
        )
    return range(first, first + count)


def without_unused_code(scenario: Scenario, schedule: Schedule = PLAIN_TRAINING) -> Scenario:
    """Drop the user's classes that the runs never use, so that editing them spoils no run."""
    code = {plugin.name: plugin for plugin in scenario.loaded}
    names = (name for plan in scenario.agents for name in (plan.learner, plan.adaptation))
    later = chain(*(change.named for change in schedule.changes))
    used = dict.fromkeys(name for name in (scenario.world_name, *names, *later) if name in code)
    bare = replace(scenario, loaded=tuple(code[name] for name in used))

    def known(settings: Mapping[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in settings.items() if name in bare.catalog}

    agents = tuple(
        replace(plan, settings=known(plan.settings)) if plan.settings else plan
        for plan in bare.agents
    )
    return replace(bare, agents=agents, settings=known(bare.settings))


def full_settings(scenario: Scenario) -> dict[str, Value]:
    """Return everything that decides a run, except its seed. The names are those of --set.

    A crowd has each name once. If its agents differ, the value lists them in order, by counts.
    """
    found: dict[str, Value] = {"world": scenario.world_name, "map": "/".join(scenario.map.rows)}
    found |= {name: scenario.value(name) for name in scenario.world_settings}
    if scenario.population:
        found["population"] = scenario.population
    own = agents_settings(scenario)
    if scenario.is_crowd:
        for name in dict.fromkeys(name for each in own for name in each):
            found[name] = _by_counts([each.get(name, "none") for each in own])
        if len({start.digest for start in scenario.starts.values()}) > 1:
            found[_START_HASH] = hashlib.sha256(str(found[_START_HASH]).encode()).hexdigest()
    else:
        for letter, each in zip(AGENT_NAMES, own, strict=False):
            for name, value in each.items():
                is_hash = name == _START_HASH
                found[f"sha256 of {letter}.from" if is_hash else f"{letter}.{name}"] = value
    found |= {f"sha256 of {plugin.name}": plugin.fingerprint for plugin in scenario.loaded}
    return found


def agents_settings(scenario: Scenario) -> list[dict[str, Value]]:
    """Return each agent's learner, strategy, start, weights and settings. Do not change them."""
    # A strategy's settings are left out unless somebody has that strategy or has set them.
    in_use = {each for plan in scenario.agents for each in (plan.adaptation, *plan.settings)}
    names = [
        name
        for name in scenario.catalog
        if name in scenario.learners_by_setting
        or in_use.intersection([name, *scenario.strategies_by_setting.get(name, ())])
        or (name in scenario.settings and name not in scenario.world_settings)
    ]

    def of(agent: int) -> dict[str, Value]:
        plan = scenario.agents[agent]
        found: dict[str, Value] = {"learner": plan.learner}
        named = scenario.strategy_text if scenario.is_crowd else scenario.strategy_name
        found["strategy"] = named(agent)
        if plan.start:
            found |= {"from": plan.start.name, _START_HASH: plan.start.digest}
        found |= zip(weight_names(scenario), scenario.weights(agent), strict=True)
        return found | {name: scenario.value(name, agent) for name in names}

    if not scenario.is_crowd:
        return [of(agent) for agent in range(len(scenario.agents))]
    known: dict[Hashable, dict[str, Value]] = {}  # Most of a crowd's agents are set up alike.
    settings = []
    for agent, plan in enumerate(scenario.agents):
        start = plan.start and (plan.start.digest, plan.start.source)
        key = plan.learner, plan.strategy, plan.adaptation, start, *plan.settings.items()
        settings.append(known.get(key) or known.setdefault(key, of(agent)))
    return settings


def weight_names(scenario: Scenario) -> list[str]:
    """Return the name of an agent's weight on each party."""
    if scenario.is_crowd:
        return list(Stance._fields)
    return [f"weight_{letter}" for letter in AGENT_NAMES[: len(scenario.agents)]]


def _by_counts(values: Sequence[Value]) -> Value:
    """Return the value that all agents have, or else a text such as "q=48,team=16"."""
    return values[0] if len(set(values)) == 1 else mix_text(map(show_value, values))


def describe_agents(scenario: Scenario) -> str:
    """Name the learners and strategies, as in "q, harm", agent by agent if they differ."""
    if scenario.is_crowd:
        return _describe_crowd(scenario)
    plans = [
        f"{plan.learner}, {scenario.strategy_name(agent)}"
        + (f", from {plan.start.name}" if plan.start else "")
        for agent, plan in enumerate(scenario.agents)
    ]
    if len(set(plans)) == 1:
        return plans[0]
    return "; ".join(f"{letter}: {plan}" for letter, plan in zip(AGENT_NAMES, plans, strict=False))


def first_group(scenario: Scenario, agent: int) -> str:
    """Name an agent's strategy. One that only copies weights goes by those that it starts with."""
    name = scenario.agents[agent].adaptation
    return (
        name if name and scenario.strategies[name].code.names_group else str(scenario.stance(agent))
    )


def _describe_crowd(scenario: Scenario) -> str:
    """Name a crowd by counts, as in "48 mutualist, 16 selfish (q)"."""
    by_learner: dict[str, Counter[str]] = defaultdict(Counter)
    for agent, plan in enumerate(scenario.agents):
        name = first_group(scenario, agent)
        learner = plan.learner + (f", from {plan.start.name}" if plan.start else "")
        learner += f", with {plan.adaptation}" if plan.adaptation not in ("", name) else ""
        by_learner[learner][EVERYDAY_NAMES.get(name, name)] += 1
    return "; ".join(
        f"{', '.join(f'{count} {name}' for name, count in counts.items())} ({learner})"
        for learner, counts in by_learner.items()
    )


def factor_name(agent: int | None, target: str, after: int = 0) -> str:
    """Return a name such as `alpha`, `b.alpha` or `b.alpha@500`."""
    name = target if agent is None else f"{AGENT_NAMES[agent]}.{target}"
    return f"{name}@{after}" if after else name


def show_value(value: Value) -> str:
    """Write a value in full, as --set takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def show_factors(factors: Mapping[str, Value]) -> str:
    return ", ".join(f"{name}={show_value(value)}" for name, value in factors.items())
