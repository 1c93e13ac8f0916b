"""A measure is one number that describes a trained run, such as its mean reward.

To add a measure, yield one more `MeasureDefinition` in `_definitions`. It then appears in every
table, file and sweep. A crowd has measures for each group in place of those for each agent.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from sim.engine.curves import EpisodeRows, Floats
from sim.engine.groups import GroupRows
from sim.engine.layout import AGENT_NAMES, ITSELF, OTHERS, agent_label, is_crowd
from sim.experiments.analysis import groups
from sim.experiments.analysis.groups import GroupResult, group_measure, group_word, ratio
from sim.plugins.failures import running_code_of
from sim.running.outcomes import play_outcome
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.worlds.contract.declarations import Measure, Tally

Values = dict[str, float | None]  # by measure, with None where a measure is undefined


class Limits(NamedTuple):
    """The lowest and the highest value that a measure can have."""

    low: float
    high: float


SHARE, COUNT, UNLIMITED = Limits(0, 1), Limits(0, np.inf), Limits(-np.inf, np.inf)
# A crowd's names and labels for what all its actions paid each party.
EARNED_IN_CROWD = {
    ITSELF: ("earned_for_self", "earned by agents for themselves"),
    OTHERS: ("earned_for_others", "earned by agents for others"),
}


class TrainedRun:
    """A trained simulation, with the things that several measures are worked out from."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        recent = simulation.state.recent_episodes()

        def mean(rows: Floats) -> Floats:
            return np.asarray(rows.mean(axis=0, keepdims=True))

        tallies = {name: mean(each) for name, each in recent.tallies.items()}
        # This has one row: the means over the last `outcome_episodes` episodes.
        steps, score, earned = map(mean, (recent.steps, recent.score, recent.earned))
        self.means = EpisodeRows(recent.episodes[-1:], steps, score, tallies, earned)

    @cached_property
    def groups(self) -> dict[str, GroupResult]:
        return groups.group_results(self.simulation.state)

    @cached_property
    def outcome(self) -> Values:
        """Play one more episode with no exploring, and return what the world measures in it."""
        world = play_outcome(self.simulation).world
        with running_code_of(world.name):
            return dict(world.measure_outcome())


class MeasureDefinition(NamedTuple):
    """A measure, and how to work it out. Give `of_means`, `of_run`, or both."""

    measure: Measure
    limits: Limits = UNLIMITED
    # This gives a value, or NaN, for each row. A row is already a mean over several episodes.
    # It gives the measure a learning curve, and its final value too if there is no `of_run`.
    of_means: Callable[[EpisodeRows], Floats] | None = None
    of_run: Callable[[TrainedRun], float | None] | None = None
    # The rest is for a crowd. A run has a group's measures only if that group occurs in it.
    group: str = ""
    if_absent: float | None = None  # the value in a run in which the group never occurs
    of_groups: Callable[[GroupRows], Floats] | None = None  # like `of_means`
    needs_change: bool = False  # It is shown only if the groups' sizes can change.

    @property
    def has_curve(self) -> bool:
        return bool(self.of_means or self.of_groups)


def _definitions(scenario: Scenario) -> Iterator[MeasureDefinition]:
    """Yield every measure of a scenario, in the order in which reports show them."""
    world, agents = scenario.world, range(0 if scenario.is_crowd else len(scenario.agents))
    # A user's world may count negative amounts.
    amounts = COUNT if scenario.world_plugin.built_in else UNLIMITED

    for tally in world.tallies:
        total = Measure(tally.name, tally.label, tally.share or bool(tally.per))
        yield MeasureDefinition(total, amounts, partial(_total_tally, tally))
        for agent in agents if tally.each else ():
            label = tally.each.replace("{}", agent_label(agent))
            own = Measure(own_name(tally.name, agent), label, total.share)
            yield MeasureDefinition(own, amounts, partial(_own_tally, tally, agent))
    yield MeasureDefinition(Measure("steps", "steps per episode"), COUNT, lambda means: means.steps)
    with running_code_of(world.name):
        of_outcome = list(world.outcome_measures())
    for each in of_outcome:
        yield MeasureDefinition(each, amounts, of_run=partial(_outcome, each.name))

    yield MeasureDefinition(
        Measure("reward", "reward in total"),
        of_means=lambda means: means.score.sum(axis=1),
        # NumPy adds many numbers in another order, so its last digit can differ from stored runs.
        of_run=lambda run: sum(run.means.score[0].tolist()),
    )
    for agent in agents:
        own = Measure(own_name("reward", agent), f"{agent_label(agent)}'s reward")
        yield MeasureDefinition(own, of_means=partial(_own_reward, agent))
    yield MeasureDefinition(
        Measure("equality", "equality (1 − Gini)"), SHARE, lambda means: equality(means.score)
    )
    for causer in agents:
        for payee in agents:
            label = f"earned by {agent_label(causer)} for {agent_label(payee)}"
            earned = Measure(earned_name(causer, payee), label)
            yield MeasureDefinition(earned, of_run=partial(_earned, causer, payee))

    for agent, plan in zip(agents, scenario.agents, strict=False):
        for other in agents if plan.adaptation else ():
            name = f"weight_{AGENT_NAMES[agent]}_on_{AGENT_NAMES[other]}"
            weight = Measure(name, f"{agent_label(agent)}'s last weight on {agent_label(other)}")
            yield MeasureDefinition(weight, of_run=partial(_weight, agent, other))
        for each in scenario.learners[plan.learner].code.reported_measures:
            label = f"{agent_label(agent)}: {each.label}"
            own = each._replace(name=own_name(each.name, agent), label=label)
            yield MeasureDefinition(own, of_run=partial(_reported_by_learner, agent, each.name))
    if scenario.is_crowd:
        yield from _crowd_definitions(scenario)


def _crowd_definitions(scenario: Scenario) -> Iterator[MeasureDefinition]:
    for party, (name, label) in EARNED_IN_CROWD.items():
        yield MeasureDefinition(Measure(name, label), of_run=partial(_earned_in_crowd, party))
    if any(plan.adaptation for plan in scenario.agents):
        weight = Measure("weight_on_others", "last weight on the others, on average")
        yield MeasureDefinition(weight, of_run=_weight_on_others)
    for group in scenario.groups:
        yield from _group_definitions(group, scenario.groups.index(group), len(scenario.agents))

    users: dict[str, list[int]] = {}
    for agent, plan in enumerate(scenario.agents):
        users.setdefault(plan.learner, []).append(agent)
    for learner, agents in users.items():
        if len(users) > 1:
            own = Measure(learner_measure(learner), f"reward of one that starts with {learner}")
            yield MeasureDefinition(own, of_means=partial(_mean_reward, agents))
        for each in scenario.learners[learner].code.reported_measures:
            label = f"{learner}: {each.label}, on average"
            own = Measure(f"{each.name}_with_{learner}", label, each.share or each.yes_or_no)
            yield MeasureDefinition(own, of_run=partial(_mean_reported, agents, each.name))


def _group_definitions(group: str, column: int, count: int) -> Iterator[MeasureDefinition]:
    def named(name: str, label: str, **kind: bool) -> Measure:
        return Measure(group_measure(name, group), f"{group_word(group)}: {label}", **kind)

    of_group = partial(MeasureDefinition, group=group)
    yield of_group(
        named("share", "share of the agents", share=True),
        of_run=lambda run: run.groups[group].size / count,
        of_groups=lambda rows: groups.shares(rows)[:, column],
        if_absent=0.0,
    )
    yield of_group(
        named("reward", "reward of one"),
        of_run=lambda run: run.groups[group].reward,
        of_groups=lambda rows: groups.rewards_of_one(rows)[:, column],
    )
    at_the_end = partial(of_group, if_absent=0.0, needs_change=True)
    yield at_the_end(
        named("final_share", "share in the last episode", share=True),
        of_run=lambda run: run.groups[group].final_size / count,
    )
    yield at_the_end(
        named("survives", "any left in the last episode", share=True, yes_or_no=True),
        of_run=lambda run: float(run.groups[group].final_size > 0),
    )


def _total_tally(tally: Tally, means: EpisodeRows) -> Floats:
    amounts = means.tallies[tally.name]
    if tally.per:
        return ratio(amounts.sum(axis=1), means.tallies[tally.per].sum(axis=1))
    return np.asarray(amounts.mean(axis=1) if tally.share else amounts.sum(axis=1))


def _own_tally(tally: Tally, agent: int, means: EpisodeRows) -> Floats:
    amounts = means.tallies[tally.name][:, agent]
    return ratio(amounts, means.tallies[tally.per][:, agent]) if tally.per else amounts


def _outcome(name: str, run: TrainedRun) -> float | None:
    return run.outcome.get(name)


def _own_reward(agent: int, means: EpisodeRows) -> Floats:
    return means.score[:, agent]


def _mean_reward(agents: list[int], means: EpisodeRows) -> Floats:
    return np.asarray(means.score[:, agents].mean(axis=1))


def equality(rewards: Floats) -> Floats:
    """Return 1 − Gini along the last axis, from 1/n to 1, or NaN if any reward is negative."""
    if is_crowd(count := rewards.shape[-1]):  # This is the same sum, without visiting each pair.
        gaps = 2 * (np.sort(rewards) * np.arange(1 - count, count, 2)).sum(axis=-1)
    else:
        gaps = np.abs(rewards[..., None] - rewards[..., None, :]).sum(axis=(-1, -2))
    most = 2 * count * rewards.sum(axis=-1)
    gini = np.divide(gaps, most, out=np.zeros(np.shape(gaps)), where=most > 0)
    return np.where(rewards.min(axis=-1) < 0, np.nan, 1 - gini)


def _earned(causer: int, payee: int, run: TrainedRun) -> float:
    return float(run.means.earned[0, causer, payee])


def _earned_in_crowd(party: int, run: TrainedRun) -> float:
    return float(run.means.earned[0, :, party].sum())


def _weight_on_others(run: TrainedRun) -> float:
    agents = range(len(run.simulation.agents))
    return float(np.mean([run.simulation.weights(agent)[OTHERS] for agent in agents]))


def _weight(agent: int, other: int, run: TrainedRun) -> float:
    return run.simulation.weights(agent)[other]


def _reported_by_learner(agent: int, name: str, run: TrainedRun) -> float | None:
    learner = run.simulation.memory(agent)  # It may have been swapped for one without the measure.
    reports_it = any(each.name == name for each in learner.reported_measures)
    return defined(learner[name]) if reports_it else None


def _mean_reported(agents: list[int], name: str, run: TrainedRun) -> float | None:
    values = (_reported_by_learner(agent, name, run) for agent in agents)
    known = [each for each in values if each is not None]
    return float(np.mean(known)) if known else None


def definitions_of(scenario: Scenario) -> dict[str, MeasureDefinition]:
    """Return the definitions of a scenario's measures by name, with the main measure first."""
    if "definitions" not in vars(scenario):  # They are kept, as every run and column needs them.
        found = {each.measure.name: each for each in _definitions(scenario)}
        main = scenario.world.headline
        vars(scenario)["definitions"] = {main: found[main]} | found
    return vars(scenario)["definitions"]  # type: ignore[no-any-return]


def measures_of(scenario: Scenario) -> dict[str, Measure]:
    return {name: each.measure for name, each in definitions_of(scenario).items()}


def main_measure(scenario: Scenario) -> Measure:
    return definitions_of(scenario)[scenario.world.headline].measure


def shared_measures(*scenarios: Scenario) -> dict[str, Measure]:
    """Return the measures of the first scenario that all the others have too."""
    return {
        name: each
        for name, each in measures_of(scenarios[0]).items()
        if all(name in definitions_of(other) for other in scenarios)
    }


def limits_of(scenario: Scenario, name: str) -> Limits:
    found = definitions_of(scenario)[name]
    return SHARE if found.measure.share or found.measure.yes_or_no else found.limits


def measure(simulation: Simulation) -> Values:
    """Return the value of every measure for a simulation that has been trained."""
    run, values = TrainedRun(simulation), {}
    for name, each in definitions_of(simulation.scenario).items():
        if each.group and each.group not in run.groups:
            continue
        if each.of_run:
            values[name] = each.of_run(run)
        elif each.of_means:
            values[name] = defined(each.of_means(run.means).item())
    return values


def curves_of(scenario: Scenario, rows: EpisodeRows, by_group: GroupRows) -> dict[str, Floats]:
    """Return each measure that has a curve, with a value for each of the rows."""
    curves = {}
    for name, each in definitions_of(scenario).items():
        if each.of_means:
            curves[name] = each.of_means(rows)
        elif each.of_groups:
            curves[name] = each.of_groups(by_group)
    return curves


def defined(value: float) -> float | None:
    """Return the value, or None in place of NaN or infinity, which JSON cannot hold."""
    return float(value) if np.isfinite(value) else None


def curve_parts(scenario: Scenario) -> list[str]:
    """Return the names of the measures that add up to the main measure, such as each agent's."""
    name = scenario.world.headline
    if name == "steps" or scenario.is_crowd:
        return [name]
    return [own_name(name, agent) for agent in range(len(scenario.agents))]


def own_name(name: str, agent: int) -> str:
    """Return the name of one agent's part of a measure, such as `reward_b`."""
    return f"{name}_{AGENT_NAMES[agent]}"


def learner_measure(learner: str) -> str:
    """Return the name of the reward of one agent with this learner, in a crowd that has several."""
    return f"reward_with_{learner}"


def earned_name(causer: int, payee: int) -> str:
    return f"earned_{AGENT_NAMES[causer]}_for_{AGENT_NAMES[payee]}"
