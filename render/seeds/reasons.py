"""A reason says why a set-up does as it does: what its agents do, and what they count."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from render.board.overlays import brief
from render.worlds.built_in import look_of
from sim.engine.curves import Floats
from sim.engine.layout import OTHERS, agent_label, is_crowd
from sim.experiments.analysis.statistics import difference
from sim.experiments.samples import Sample, SeedRun
from sim.history.set_ups import aims_for_the_group, strategy_word
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import MUTUALISM, SELFISH

_EACH = "On average, each"
_RARE = 0.05  # times in an episode, for one agent. A change among rarer events explains nothing.


@lru_cache(maxsize=16)
def reason_for(sample: Sample, other: Sample | None = None) -> str:
    """Explain a finished sample's result, or how it differs from that of another."""
    if not other:
        adapted = (plan.adaptation for plan in sample.scenario.agents if plan.adaptation)
        ideas = (sample.scenario.strategies[name].idea for name in adapted)
        return (
            _on_rewards(sample, _EACH)
            or f"{_on_a_pair(sample)} {next(ideas, idea_of(sample))}".strip()
        )
    ours, theirs = sample.scenario, other.scenario
    event = _on_events(sample, other)
    if _learners(ours) != _learners(theirs):
        return also_changed(ours, theirs) or event or idea_of(sample, other)
    rewards = _on_rewards(sample, "It" if event else _EACH) if _differ(ours, theirs) else ""
    return f"{event} {rewards or idea_of(sample, other)}".strip()


def also_changed(new: Scenario, old: Scenario) -> str:
    """Say so if two set-ups with different learners differ in their strategy too."""
    if _learners(new) == _learners(old) or not _differ(new, old):
        return ""
    before, after = (" and ".join(dict.fromkeys(_strategies(each))) for each in (old, new))
    return f"The strategy changed too, from {before} to {after}."


def idea_of(sample: Sample, other: Sample | None = None) -> str:
    """Say what sets a set-up apart from another: its learner, or else its strategy."""
    own, plans = sample.scenario, sample.scenario.agents
    if not other or _learners(own) != _learners(other.scenario):
        return own.learners[plans[0].learner].idea if len(_learners(own)) == 1 else ""
    names = {own.strategy_name(agent) for agent in range(len(plans))}
    if len(names) > 1 or names == {other.scenario.strategy_name(0)}:
        return ""
    if plans[0].adaptation:
        return own.strategies[plans[0].adaptation].idea
    counts = _counting(own)
    return counts and f"Each {counts}."


def _on_events(sample: Sample, other: Sample) -> str:
    """Name the event whose count changed most for its size, of those that clearly changed."""
    world, changes = sample.scenario.world, []
    for event in world.events:
        ours, theirs = (_by_seed(each, _count_of(event.name)) for each in (sample, other))
        now, before = float(np.mean(ours)), float(np.mean(theirs))
        change, count = difference(ours, theirs), len(world.agents)
        is_the_result = np.allclose([now * count, before * count], [sample.mean, other.mean], 0.01)
        clear = (change.above(0) or change.below(0)) and max(now, before) >= _RARE
        if clear and event.stops and not (event.failure or is_the_result):
            # A count varies by about its root, so this is fair to rare and common events alike.
            changes.append((abs(now - before) / math.sqrt(now + before), event.words, now, before))
    if not changes:
        return ""
    _, words, now, before = max(changes)
    one, way = look_of(type(world)).agents_noun.removesuffix("s"), "up" if now > before else "down"
    digits = 1 if round(now, 1) != round(before, 1) else 2
    return (
        f"Each {one} {words} {now:,.{digits}f} times an episode, {way} from {before:,.{digits}f}."
    )


def _on_rewards(sample: Sample, subject: str) -> str:
    """Say what an agent's actions bring itself and the others, and which of that it counts."""
    set_up, count = sample.scenario, len(sample.scenario.agents)
    counts = _counting(set_up)
    if not counts or count == 1 or aims_for_the_group(set_up, 0):
        return ""
    earned = np.mean([run.earned for run in sample.runs], axis=0)
    given = for_the_others(earned).mean()
    own = earned.sum(axis=1).mean() - given
    if not given:
        return f"{'Each' if subject == _EACH else subject} {counts}."
    whom = "the other" if count == 2 else "the others"
    effect = f"{brief(given)} for {whom}" if given > 0 else f"costs {whom} {brief(-given)}"
    short = {SELFISH: "but counts only its own", MUTUALISM: "and counts both"}
    counts = short.get(set_up.strategy_name(0), f"and {counts}")
    return f"{subject} earns {brief(own)} for itself and {effect}, {counts}."


def _on_a_pair(sample: Sample) -> str:
    """Say what two agents do to each other. With two strategies, one mean would hide that."""
    earned = np.mean([run.earned for run in sample.runs], axis=0)
    if len(earned) != 2 or not for_the_others(earned).any():
        return ""
    first, second = (
        effect_on_another(agent, 1 - agent, earned[agent, 1 - agent]) for agent in (0, 1)
    )
    return f"On average, {first}, and {second}."


def effect_on_another(agent: int, other: int, amount: float) -> str:
    who, whom, size = agent_label(agent), agent_label(other), brief(abs(amount))
    return f"{who} costs {whom} {size}" if amount < 0 else f"{who} earns {size} for {whom}"


def for_the_others(earned: Floats) -> Floats:
    """Return what each agent earned for all the others, given the amounts by earner and party."""
    if is_crowd(len(earned)):
        return earned[:, OTHERS]
    return np.asarray((earned - np.diag(earned.diagonal())).sum(axis=1))


def _counting(set_up: Scenario) -> str:
    """Say which rewards each agent counts, if they all have one fixed strategy."""
    count = len(set_up.agents)
    stance = set_up.stance(0)
    alike = all(stance.weights(agent, count) == set_up.weights(agent) for agent in range(count))
    if not alike or any(plan.adaptation for plan in set_up.agents):
        return ""
    usual = {
        SELFISH: "counts only its own reward",
        MUTUALISM: "counts the others' rewards as its own",
    }
    words = f"counts its own reward × {stance.own:.2g}, and the others' × {stance.others:.2g}"
    return usual.get(str(stance), words.replace("-", "−"))


def _count_of(event: str) -> Callable[[SeedRun], float]:
    return lambda run: float(run.events[event].mean())


def _by_seed(sample: Sample, value: Callable[[SeedRun], float]) -> list[float]:
    return [value(run) for run in sorted(sample.runs, key=lambda run: run.seed)]


def _learners(set_up: Scenario) -> set[str]:
    return {plan.learner for plan in set_up.agents}


def _strategies(set_up: Scenario) -> list[str]:
    return [strategy_word(set_up.strategy_name(agent)) for agent in range(len(set_up.agents))]


def _differ(set_up: Scenario, other: Scenario) -> bool:
    return _strategies(set_up) != _strategies(other)
