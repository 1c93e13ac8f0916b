"""What an experiment is: conditions, each a scenario to train on a range of seeds."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.running.simulation import SEED
from sim.scenarios.scenario import Scenario
from sim.storage.compatibility import rules_in_play, rules_of
from sim.support.errors import UserError
from sim.support.settings import Value


class ScheduledChange(NamedTuple):
    """A learner, strategy, weight or setting takes a value once so many episodes have ended."""

    after: int
    agent: int | None  # or all
    target: str
    value: Value

    @property
    def name(self) -> str:
        return factor_name(self.agent, self.target, self.after)

    def __str__(self) -> str:
        return f"{self.name}={show_value(self.value)}"


class Schedule(NamedTuple):
    """How a run goes through its episodes; see courses.py."""

    changes: tuple[ScheduledChange, ...] = ()
    learning: bool = True
    exploring: bool = True


TRAINING = Schedule()
USUAL_SEEDS = 20  # as in Mabu's paper
USUAL_HOURS = 12.0
USUAL_EVALUATION = 100  # episodes


@dataclass(frozen=True, eq=False)
class Condition:
    name: str
    scenario: Scenario
    seeds: range
    factors: Mapping[str, Value] = field(default_factory=dict)  # what sets it apart from the rest
    labels: Mapping[str, str] = field(default_factory=dict)  # each factor, with what it brings
    course: Schedule = TRAINING
    command: tuple[str, ...] | None = None  # that repeats it, if its plan knows better than we do

    @cached_property
    def key(self) -> str:
        """This hash is shared by conditions whose runs of one `stamp` are interchangeable."""
        return self.key_with({each.name: each.kind for each in self.scenario.loaded})

    def key_with(self, code: Mapping[str, object]) -> str:
        """Return the key, given what it holds of users' code. Format 1 put the source's hash."""
        document = self.scenario.to_document() | ({"code": code} if code else {})
        document |= {"name": "", "description": ""}
        if starts := self.scenario.starts:
            document["starts"] = {AGENT_NAMES[agent]: each.digest for agent, each in starts.items()}
        if self.course != TRAINING:
            document["course"] = self.course
        return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()

    @cached_property
    def rules(self) -> dict[str, int]:
        """Return the version of each rule that its runs use."""
        swapped_in = rules_of(self.scenario, _swapped_in(self.scenario, self.course))
        return swapped_in | rules_in_play(self.scenario)

    @cached_property
    def stamp(self) -> str:
        """This hash changes with the rules and the users' code that its runs are made by."""
        made_by = [self.rules, {each.name: each.syntax for each in self.scenario.loaded}]
        return hashlib.sha256(json.dumps(made_by, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def settings(self) -> dict[str, Value]:
        found = full_settings(self.scenario) | {
            each.name: each.value for each in self.course.changes
        }
        return found if self.course.learning else found | {"greedy": not self.course.exploring}


class Contrast(NamedTuple):
    condition: Condition
    baseline: Condition


@dataclass(frozen=True)
class Experiment:
    kind: str  # the command that makes it
    conditions: tuple[Condition, ...]
    notices: tuple[str, ...] = ()  # those known before any run; see notices.py
    comparisons: tuple[Contrast, ...] = ()  # whose differences are reported

    @property
    def run_count(self) -> int:
        return sum(len(condition.seeds) for condition in self.conditions)

    @property
    def rules(self) -> int:
        """Return a number that rises whenever a rule that these runs use is mended."""
        scenarios = [each.scenario for each in self.conditions]
        versions = {
            name: number for each in scenarios for name, number in rules_in_play(each).items()
        }
        for each in self.conditions:
            versions = each.rules | versions
        return 1 + sum(number - 1 for number in versions.values())

    def to_document(self) -> dict[str, Any]:
        conditions = [
            {
                "name": each.name,
                "key": each.key,
                "first_seed": each.seeds.start,
                "seeds": len(each.seeds),
                "scenario": each.scenario.to_document(),
            }
            for each in self.conditions
        ]
        return {"kind": self.kind, "conditions": conditions}


def seed_range(first: int, count: int) -> range:
    if first + count - 1 > SEED.high:
        raise UserError(
            f"{count:,} seeds from {first:,} go past the last seed, {SEED.high:,}. Lower --seed."
        )
    return range(first, first + count)


def without_spare_code(scenario: Scenario, course: Schedule = TRAINING) -> Scenario:
    """Keep only the code in play, so that a change to other code leaves these runs valid."""
    code = {learner.name: learner for learner in scenario.loaded}
    names = (name for plan in scenario.agents for name in (plan.learner, plan.adaptation))
    later = (str(change.value) for change in course.changes)
    used = dict.fromkeys(name for name in (scenario.world_name, *names, *later) if name in code)
    bare = replace(scenario, loaded=tuple(code[name] for name in used))

    def known(settings: Mapping[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in settings.items() if name in bare.catalog}

    agents = tuple(replace(plan, settings=known(plan.settings)) for plan in bare.agents)
    return replace(bare, agents=agents, settings=known(bare.settings))


def _swapped_in(scenario: Scenario, course: Schedule) -> list[str]:
    names = (str(each.value) for each in course.changes if each.target in ("learner", "strategy"))
    return [name for name in names if name in scenario.learners or name in scenario.adaptations]


def full_settings(scenario: Scenario) -> dict[str, Value]:
    """Return all that decides a run but its seed, defaults included, named as for --set."""
    found: dict[str, Value] = {"world": scenario.world_name, "map": "/".join(scenario.map.rows)}
    found |= {name: scenario.value(name) for name in scenario.world_settings}
    for agent, plan in enumerate(scenario.agents):
        letter, weights = AGENT_NAMES[agent], scenario.weights(agent)
        found[f"{letter}.learner"] = plan.learner
        found[f"{letter}.strategy"] = scenario.strategy_name(agent)
        if plan.start:
            found[f"{letter}.from"] = plan.start.name
            found[f"sha256 of {letter}.from"] = plan.start.digest
        found |= {f"{letter}.weight_{AGENT_NAMES[on]}": each for on, each in enumerate(weights)}
        for name in scenario.catalog:
            if name not in scenario.world_settings:
                found[f"{letter}.{name}"] = scenario.value(name, agent)
    found |= {f"sha256 of {learner.name}": learner.fingerprint for learner in scenario.loaded}
    return found


def describe_agents(scenario: Scenario) -> str:
    """Name the learners and strategies, as in "q, harm", agent by agent if they differ."""
    plans = [
        f"{plan.learner}, {scenario.strategy_name(agent)}"
        + (f", from {plan.start.name}" if plan.start else "")
        for agent, plan in enumerate(scenario.agents)
    ]
    if len(set(plans)) == 1:
        return plans[0]
    return "; ".join(f"{letter}: {plan}" for letter, plan in zip(AGENT_NAMES, plans, strict=False))


def factor_name(agent: int | None, target: str, after: int = 0) -> str:
    name = target if agent is None else f"{AGENT_NAMES[agent]}.{target}"
    return f"{name}@{after}" if after else name


def show_value(value: Value) -> str:
    """Write a value in full, as --set takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def show_factors(factors: Mapping[str, Value]) -> str:
    return ", ".join(f"{name}={show_value(value)}" for name, value in factors.items())


Comparison = Contrast  # SHIM
