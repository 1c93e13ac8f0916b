"""A factor such as `epsilon@500=0` is a change in the middle of a run. A schedule orders them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sim.experiments.design import conditions as design
from sim.experiments.design.conditions import (
    Schedule,
    ScheduledChange,
    factor_name,
)
from sim.experiments.design.factors import (
    Factor,
    FactorRequest,
    in_order,
    read_factors,
    strategy_text,
)
from sim.plugins.mixes import mix_text
from sim.running.edits import Edit, SetStrategy, SwapLearner, apply_edit, setting_edit
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.advice import idle_notices
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, quoted, within
from sim.support.settings import NOT_SIMULATED


def read_changes(
    requests: Sequence[FactorRequest], scenario: Scenario
) -> tuple[Scenario, list[Factor]]:
    """Like `read_factors`, but each factor must have an episode and exactly one value."""
    scenario, factors = read_factors("--change", requests, scenario)
    for factor in factors:
        if not factor.after or len(factor.values) > 1:
            raise UserError(
                f"--change {quoted(str(factor))}: write NAME@EPISODE=VALUE, as in epsilon@500=0."
            )
    return scenario, factors


def schedule_of(factors: Sequence[Factor], scenario: Scenario) -> Schedule:
    """Return the schedule that makes these changes. Each is first tried on an untrained run."""
    factors = sorted(in_order(factors, scenario), key=lambda each: each.after)
    if not factors:
        return design.PLAIN_TRAINING
    trial, changes = Simulation(scenario), list[ScheduledChange]()
    with_chosen_strategy = {agent for agent, plan in enumerate(scenario.agents) if plan.strategy}

    def add(change: ScheduledChange) -> None:
        for edit in edits_for(change, trial):
            apply_edit(trial, edit)
        changes.append(change)

    for factor in factors:
        before = current_scenario(trial)
        with within(factor.name):
            if factor.after >= scenario.episodes:
                raise UserError(
                    f"training ends after {scenario.episodes:,} episodes. "
                    "Make the change earlier, or raise --episodes."
                )
            if factor.target in NOT_SIMULATED:
                raise UserError(f"{factor.target} holds for the whole run. Leave out the @.")
            add(ScheduledChange(factor.after, factor.agent, factor.target, *factor.values))
        if factor.target == "learner":
            at_same_time = (each for each in factors if each.after == factor.after)
            given = {each.agent for each in at_same_time if each.target == "strategy"}
            after = current_scenario(trial)
            for agent, strategy in _strategies_after_swap(before, after, with_chosen_strategy):
                if given.isdisjoint({None, agent}):
                    add(ScheduledChange(factor.after, agent, "strategy", strategy))
        elif factor.target not in scenario.catalog:
            with_chosen_strategy |= {agent for agent, _ in factor.slots(scenario)}
    return Schedule(tuple(changes))


def _strategies_after_swap(
    before: Scenario, after: Scenario, with_chosen_strategy: Collection[int]
) -> list[tuple[int | None, str]]:
    """Return the strategy of each agent to which a new learner has brought another strategy.

    An agent whose strategy the user chose gets that strategy back. None stands for all agents.
    """
    agents = range(len(before.agents))
    texts = {
        agent: strategy_text(before if agent in with_chosen_strategy else after, agent)
        for agent in agents
        if strategy_text(before, agent) != strategy_text(after, agent)
    }
    if len(texts) == len(agents) and len(set(texts.values())) == 1:
        return [(None, texts[0])]
    rest = (plan for agent, plan in enumerate(after.agents) if agent not in texts)
    if after.is_crowd and len(texts) > 1 and not any(plan.adaptation for plan in rest):
        return [(None, mix_text(texts.get(each) or strategy_text(after, each) for each in agents))]
    return list(texts.items())


def unused_setting_notices(given: Sequence[str], set_ups: Sequence[design.Condition]) -> list[str]:
    """Return a notice for each setting that is given or scheduled, but that no learner reads."""
    names, scenarios = list(given), [each.scenario for each in set_ups]
    for condition in set_ups:
        for _, agent, target, value in condition.schedule.changes:
            if target == "learner":
                scenarios.append(Factor(agent, target, ()).apply(condition.scenario, value))
            elif target in condition.scenario.catalog:
                names.append(factor_name(agent, target))
    return idle_notices(names, scenarios)


def edits_for(change: ScheduledChange, simulation: Simulation) -> list[Edit]:
    """Return the edits that make a scheduled change to a simulation as it is now."""
    factor = Factor(change.agent, change.target, ())
    agents = factor.agents(simulation.scenario)
    if change.target in simulation.scenario.catalog:
        return [setting_edit(simulation.scenario, agents, change.target, change.value)]
    after, swaps = (
        factor.apply(current_scenario(simulation), change.value),
        change.target == "learner",
    )
    alike: dict[str, tuple[int, ...]] = defaultdict(tuple)
    for agent in agents:
        alike[after.agents[agent].learner if swaps else after.agents[agent].adaptation] += (agent,)
    if swaps:
        return [SwapLearner(own, name) for name, own in alike.items()]
    if len(alike) > 1 and change.target != "strategy":
        raise UserError("only some agents' weights adapt. Change one agent's, as in b.others.")
    return [SetStrategy(own, tuple(map(after.weights, own)), name) for name, own in alike.items()]
