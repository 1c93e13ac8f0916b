"""From the runs that a user names, to their agents in the scenario that they are to play."""

from collections.abc import Iterable, Mapping, Sequence

from sim.experiments.kinds.evaluation import TrainedAgents, home_of
from sim.plugins.plugin import NOTICES, AnyPlugin
from sim.running.warm_starts import started_from
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, within
from sim.support.settings import NOT_SIMULATED
from symbiolab.building import RunLike, ScenarioLike, code_of, scenario_of, trained

_WHOLE_RUN = ("episodes", "outcome_episodes")


def teams_of(
    runs: Sequence[RunLike],
    on: ScenarioLike | None,
    code: Iterable[AnyPlugin],
    settings: Iterable[str] | Mapping[str, object],
) -> list[TrainedAgents]:
    """Open the runs one at a time, and keep only what their agents have learned."""
    if not runs:
        raise UserError("there is nothing to evaluate. Give one run or more.")
    code = list(dict.fromkeys([*code, *code_of(runs)]))
    stage: Scenario | None = None
    if on is not None:
        with within("--on"):
            stage = scenario_of(on, code)
    teams = []
    for number, run in enumerate(runs, 1):
        simulation, source = trained(run, code)
        stage = stage or home_of(simulation)
        if on is None and (other := _difference(home_of(simulation), stage)):
            NOTICES.warning(
                "%s learned with another %s. All runs play with that of the first.",
                *(source or f"Run {number}", other),
            )
        with within(source or f"run {number}"):
            if len(simulation.agents) < len(stage.agents):
                raise UserError(
                    f"it has {len(simulation.agents)} agents, and {stage.name} needs "
                    f"{len(stage.agents)}. Choose a scenario with no more than it has."
                )
            started = started_from(stage, simulation, range(len(stage.agents)), source)
        with within("--set"):
            teams.append(TrainedAgents(source, changed := started.with_assignments(settings)))
        for name in _WHOLE_RUN:
            if number == 1 and changed.value(name) != started.value(name):
                NOTICES.warning("The setting %s has no effect: --episodes gives the length.", name)
    return teams


def _difference(home: Scenario, stage: Scenario) -> str:
    """Name what sets a run's own task apart from the one that it is to play."""
    if home.world_plugin != stage.world_plugin:
        return ""  # which is refused
    names = [
        name
        for name in stage.world_settings
        if name not in NOT_SIMULATED and home.value(name) != stage.value(name)
    ]
    return " and ".join(["map"] * (home.map != stage.map) + names)
