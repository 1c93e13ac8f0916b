"""This module reads which trained agents an evaluation plays, in which seats, and on which maps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sim.experiments.design.conditions import MOST_CONDITIONS
from sim.plugins.plugin import NOTICES, AnyPlugin
from sim.running.learner_arrays import shares
from sim.running.seating import seated_from
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario, started_from, with_population
from sim.scenarios.maps.random_maps import on_random_map
from sim.scenarios.scenario import AgentPlan, Scenario, WarmStart
from sim.support.errors import UserError, counted, within
from sim.support.settings import NOT_SIMULATED, Setting
from symbiolab.api.arguments import Agent, RunLike, code_of, one_or_several, scenario_of, trained

_USUAL_WORLD = "garbage"  # of "pretrained", if nothing else names a world
_MAPS = Setting("maps", "", 1, 1, MOST_CONDITIONS)


def trained_agents_of(
    runs: Sequence[RunLike],
    on: object,
    code: Iterable[AnyPlugin],
    settings: Iterable[str] | Mapping[str, object],
    seats: str | Sequence[Agent] | None = None,
    maps: int | None = None,
    population: int | None = None,
) -> list[list[Scenario]]:
    """Return, for each run, a scenario with its agents on each map.

    The maps are those of `on`, or else the first run's. With `maps`, that many random maps take the
    place of each. The runs are opened one at a time, and only what their agents learned is kept.
    """
    if not runs:
        raise UserError("there is nothing to evaluate. Give one run or more.")
    code = list(dict.fromkeys([*code, *code_of(runs)]))
    with within("--on"):
        models = [scenario_of(each, code) for each in ([] if on is None else one_or_several(on))]
        if on is not None and not models:
            raise UserError("it has no scenario. Give one or more, or leave it out.")
    targets, found = list[Scenario](), []
    for number, run in enumerate(runs, 1):
        simulation, source = trained(run, code, models[0].world_name if models else _USUAL_WORLD)
        models = models or [_task_of(simulation)]
        if not targets:
            targets = models if maps is None else _random_maps(models, maps)
            if population is not None:
                with within("--population"):
                    targets = [with_population(each, population) for each in targets]
        if on is None and (other := _difference(_task_of(simulation), models[0])):
            NOTICES.warning(
                "%s learned with another %s. All runs play with that of the first.",
                *(source or f"Run {number}", other),
            )
        known: dict[tuple[int, WarmStart], WarmStart] = {}
        with within(source or f"run {number}"):
            started = [
                _sharing(known, _seated(each, simulation, seats, source)) for each in targets
            ]
        with within("--set"):
            found.append([each.with_assignments(settings) for each in started])
        for name in "episodes", "outcome_episodes":
            if number == 1 and found[0][0].value(name) != started[0].value(name):
                NOTICES.warning("The setting %s has no effect: --episodes gives the length.", name)
    return found


def _random_maps(models: Sequence[Scenario], count: int) -> list[Scenario]:
    seeds = range(int(_MAPS.parse(count)))
    with within("--maps"):
        return [on_random_map(each, seed) for each in models for seed in seeds]


def _seated(
    target: Scenario, run: Simulation, seats: str | Sequence[Agent] | None, source: str
) -> Scenario:
    """Return the scenario with the run's agents in their own seats, or else in `seats`."""
    count = len(target.agents)
    if seats is None:
        if len(run.agents) < count and not shares(run.scenario, 0, run.learner(0).name):
            raise UserError(
                f"it has {counted(len(run.agents), 'agent')}, and {target.name} needs {count}. "
                "Choose a scenario with no more than it has, or fill every seat with --seats."
            )
        return started_from(target, run, range(count), source)
    letters = seats.split(",") if isinstance(seats, str) else one_or_several(seats)
    with within("--seats"):
        for seat, letter in enumerate(target.one_each(letters)):
            target = seated_from(target, run, seat, letter, source)
    return target


def _sharing(known: dict[tuple[int, WarmStart], WarmStart], scenario: Scenario) -> Scenario:
    """Reuse the warm starts that other maps have, so that many maps need no more memory."""
    plans = (
        replace(plan, start=plan.start and known.setdefault((agent, plan.start), plan.start))
        for agent, plan in enumerate(scenario.agents)
    )
    return replace(scenario, agents=tuple(plans))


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
