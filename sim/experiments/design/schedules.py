"""What happens to a run between its start and its end, beyond plain training."""

from collections.abc import Collection, Iterator, Sequence

from sim.experiments.design.conditions import (
    TRAINING,
    Condition,
    Schedule,
    ScheduledChange,
    factor_name,
)
from sim.experiments.design.factors import Factor, in_order, read_factors, strategy_text
from sim.running.edits import (
    ChangeSetting,
    Edit,
    SetStrategy,
    SwapLearner,
    apply_edit,
)
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.idle import idle_notices
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, quoted, within
from sim.support.settings import NOT_SIMULATED


def read_changes(texts: Sequence[str], scenario: Scenario) -> tuple[Scenario, list[Factor]]:
    """Read each NAME@EPISODE=VALUE. The scenario comes back with any code that they name."""
    scenario, factors = read_factors("--change", texts, scenario)
    for factor in factors:
        if not factor.after or len(factor.values) > 1:
            raise UserError(
                f"--change {quoted(str(factor))}: write NAME@EPISODE=VALUE, as in epsilon@500=0."
            )
    return scenario, factors


def course_of(factors: Sequence[Factor], scenario: Scenario) -> Schedule:
    """Return the course that makes these changes, each of one value. Refuse any that cannot be."""
    ordered = sorted(in_order(factors, scenario), key=lambda each: each.after)
    if not ordered:
        return TRAINING
    trial, changes = Simulation(scenario), list[ScheduledChange]()
    chosen = {agent for agent, plan in enumerate(scenario.agents) if plan.strategy}
    for factor in ordered:
        before = current_scenario(trial)
        with within(factor.name):
            if factor.after >= scenario.episodes:
                raise UserError(
                    f"training ends after {scenario.episodes:,} episodes. "
                    "Make the change earlier, or raise --episodes."
                )
            if factor.target in NOT_SIMULATED:
                raise UserError(f"{factor.target} holds for the whole run. Leave out the @.")
            changes.append(
                ScheduledChange(factor.after, factor.agent, factor.target, *factor.values)
            )
            apply_edit(trial, edit_for(changes[-1], trial))
        if factor.target == "learner":
            given = {e.agent for e in ordered if (e.after, e.target) == (factor.after, "strategy")}
            for change in _with_a_swap(factor.after, before, current_scenario(trial), chosen):
                if given.isdisjoint({None, change.agent}):
                    changes.append(change)
                    apply_edit(trial, edit_for(change, trial))
        elif factor.target not in scenario.catalog:
            chosen |= {agent for agent, _ in factor.slots(scenario)}
    return Schedule(tuple(changes))


def _with_a_swap(
    episode: int, before: Scenario, after: Scenario, chosen: Collection[int]
) -> list[ScheduledChange]:
    """Spell out the strategies after a swap. Those of the `chosen` agents hold."""
    agents = range(len(before.agents))
    texts = {
        agent: strategy_text(before if agent in chosen else after, agent)
        for agent in agents
        if strategy_text(before, agent) != strategy_text(after, agent)
    }
    if len(texts) == len(agents) and len(set(texts.values())) == 1:
        return [ScheduledChange(episode, None, "strategy", texts[0])]
    return [ScheduledChange(episode, agent, "strategy", text) for agent, text in texts.items()]


def unused_settings(given: Sequence[str], conditions: Sequence[Condition]) -> list[str]:
    """Return a notice for each setting, given or changed on the way, that no learner ever uses."""
    names, scenarios = list(given), [each.scenario for each in conditions]
    for condition in conditions:
        for _, agent, target, value in condition.course.changes:
            if target == "learner":
                scenarios.append(Factor(agent, target, ()).apply(condition.scenario, value))
            elif target in condition.scenario.catalog:
                names.append(factor_name(agent, target))
    return idle_notices(names, scenarios)


def edit_for(change: ScheduledChange, simulation: Simulation) -> Edit:
    agents = tuple(range(len(simulation.agents))) if change.agent is None else (change.agent,)
    if change.target == "learner":
        return SwapLearner(agents, str(change.value))
    if change.target in simulation.scenario.catalog:
        return ChangeSetting(agents, change.target, change.value)
    factor = Factor(change.agent, change.target, ())
    after = factor.apply(current_scenario(simulation), change.value)
    adaptation = after.agents[agents[0]].adaptation
    if any(after.agents[agent].adaptation != adaptation for agent in agents):
        raise UserError("only some agents' weights adapt. Change one agent's, as in b.others.")
    return SetStrategy(agents, tuple(map(after.weights, agents)), adaptation)


def following(course: Schedule, simulation: Simulation) -> Iterator[None]:
    """Take a new run through its scenario's episodes, a slice at a time."""
    last = simulation.scenario.episodes
    if not course.learning:
        simulation.prepare().engine.frozen = True
        simulation.world.evaluating = not course.exploring
    for change in *course.changes, None:
        for _ in simulation.training((change.after if change else last) - simulation.episodes):
            yield
        if change:
            apply_edit(simulation, edit_for(change, simulation))
