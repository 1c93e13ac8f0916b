"""How well do agents do if they choose every action at random? Curves show that as a line."""

from dataclasses import replace

from sim.engine.curves import BINS
from sim.running.outcomes import group_mean, headline_of
from sim.running.simulation import Simulation
from sim.scenarios.scenario import AgentPlan, Scenario
from sim.support.memo import memoized
from sim.support.settings import Value
from sim.support.slicing import Job, SlicedJob, SliceSizer
from sim.worlds.contract.maps import Map

_MOST_STEPS = 200_000
_SLICE_SECONDS = 0.001  # Nobody waits for this, so it takes little from a frame.


def random_play_in(scenario: Scenario) -> SlicedJob[float | None]:
    """Return the job that all set-ups with this map and these rules share. Use only one thread."""
    jobs = _jobs_in(scenario.world_class, scenario.map)
    rules = len(scenario.agents), *map(scenario.value, scenario.world_settings)
    if rules not in jobs:
        jobs.clear()  # A slider goes through many rules.
        jobs[rules] = SlicedJob(playing_at_random(scenario))
    return jobs[rules]


@memoized
def _jobs_in(kind: type, layout: Map) -> dict[tuple[Value, ...], SlicedJob[float | None]]:
    return {}


def playing_at_random(scenario: Scenario) -> Job[float | None]:
    """Return the mean of the main measure in random play, or None if no episode ends in time."""
    simulation, sizer = Simulation(always_exploring(scenario)), SliceSizer(_SLICE_SECONDS)
    # A crowd's result is a sum over many agents, so it settles in fewer steps.
    pairs = len(scenario.agents) // 2 if scenario.is_crowd else 1
    # Up to BINS episodes, the curve has a row for each, so their mean is the mean of its rows.
    episodes, most_steps = BINS // pairs, _MOST_STEPS // pairs
    while simulation.episodes < episodes and simulation.step < most_steps:
        yield simulation.step / most_steps
        with sizer.slice() as steps:
            simulation.advance(min(steps, most_steps - simulation.step), episodes)
    curve = simulation.state.learning_curve()
    return group_mean(headline_of(simulation.world), curve) if simulation.episodes else None


def always_exploring(scenario: Scenario) -> Scenario:
    """Return the scenario's world, with agents that explore in every step."""
    # The learner in use is compiled already, but a user's learner may take no notice of ε.
    learner = scenario.agents[0].learner
    learner = learner if scenario.learners[learner].built_in else "q"
    settings = {name: scenario.value(name) for name in scenario.world_settings}
    exploring: dict[str, Value] = {"epsilon": 1.0, "epsilon_decay": 1.0, "view": "own"}
    agents = (AgentPlan(learner),) * len(scenario.agents)
    return replace(scenario, agents=agents, settings=settings | exploring)
