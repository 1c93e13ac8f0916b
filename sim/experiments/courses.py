"""What happens to a run between its start and its end, beyond plain training."""

from collections.abc import Iterator, Sequence

from sim.experiments.design import Change, Condition, Course, factor_name
from sim.experiments.factors import Factor, in_order, read_factors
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


def course_of(factors: Sequence[Factor], scenario: Scenario) -> Course:
    """Return the course that makes these changes, each of one value. Refuse any that cannot be."""
    ordered = sorted(in_order(factors, scenario), key=lambda each: each.after)
    course = Course(tuple(Change(e.after, e.agent, e.target, *e.values) for e in ordered))
    if not ordered:
        return course
    trial = Simulation(scenario)
    for factor, change in zip(ordered, course.changes, strict=True):
        with within(factor.name):
            if change.after >= scenario.episodes:
                raise UserError(
                    f"training ends after {scenario.episodes:,} episodes. "
                    "Make the change earlier, or raise --episodes."
                )
            if change.target in NOT_SIMULATED:
                raise UserError(f"{change.target} holds for the whole run. Leave out the @.")
            apply_edit(trial, edit_for(change, trial))
    return course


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


def edit_for(change: Change, simulation: Simulation) -> Edit:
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


def following(course: Course, simulation: Simulation) -> Iterator[None]:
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
