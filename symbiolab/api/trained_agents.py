"""For `evaluate`, this module takes the agents out of runs, and places them in one scenario."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sim.experiments.kinds.evaluation import TrainedAgents
from sim.plugins.plugin import NOTICES, AnyPlugin
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.running.warm_starts import started_from
from sim.scenarios.plans import AgentPlan
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, within
from sim.support.settings import NOT_SIMULATED
from symbiolab.api.arguments import RunLike, ScenarioLike, code_of, scenario_of, trained

_LENGTH_SETTINGS = ("episodes", "outcome_episodes")


def trained_agents_of(
    runs: Sequence[RunLike],
    on: ScenarioLike | None,
    code: Iterable[AnyPlugin],
    settings: Iterable[str] | Mapping[str, object],
) -> list[TrainedAgents]:
    """Return each run's agents, placed `on` a scenario or else on the first run's map.

    The runs are opened one at a time, and only what their agents have learned is kept.
    """
    if not runs:
        raise UserError("there is nothing to evaluate. Give one run or more.")
    code = list(dict.fromkeys([*code, *code_of(runs)]))
    target: Scenario | None = None
    if on is not None:
        with within("--on"):
            target = scenario_of(on, code)
    found = []
    for number, run in enumerate(runs, 1):
        simulation, source = trained(run, code)
        target = target or _task_of(simulation)
        if on is None and (other := _difference(_task_of(simulation), target)):
            NOTICES.warning(
                "%s learned with another %s. All runs play with that of the first.",
                *(source or f"Run {number}", other),
            )
        with within(source or f"run {number}"):
            if len(simulation.agents) < len(target.agents):
                raise UserError(
                    f"it has {len(simulation.agents)} agents, and {target.name} needs "
                    f"{len(target.agents)}. Choose a scenario with no more than it has."
                )
            started = started_from(target, simulation, range(len(target.agents)), source)
        with within("--set"):
            found.append(TrainedAgents(source, changed := started.with_assignments(settings)))
        for name in _LENGTH_SETTINGS:
            if number == 1 and changed.value(name) != started.value(name):
                NOTICES.warning("The setting %s has no effect: --episodes gives the length.", name)
    return found


def _task_of(run: Simulation) -> Scenario:
    """Return a run's world, map and world settings, without the settings of its learners."""
    now = current_scenario(run)
    settings = {name: value for name, value in now.settings.items() if name in now.world_settings}
    plans = tuple(AgentPlan(plan.learner) for plan in now.agents)
    return replace(now, agents=plans, settings=settings)


def _difference(own: Scenario, target: Scenario) -> str:
    """Name what differs between a run's own task and the task that it is to play."""
    if own.world_plugin != target.world_plugin:
        return ""  # Another world is refused later, with its own message.
    names = [
        name
        for name in target.world_settings
        if name not in NOT_SIMULATED and own.value(name) != target.value(name)
    ]
    return " and ".join(names if own.map == target.map else ["map", *names])
