"""How long the debugger's questions take: python -m benchmarks.questions"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.measuring import report, seconds_for, steps_per_second, use_one_core
from sim.history.timeline import Timeline
from sim.inspection.logs.trajectory import trajectory
from sim.inspection.present.choices import table_names
from sim.inspection.questions.aliasing import finding_choice_aliasing
from sim.inspection.questions.events import listing_events
from sim.inspection.questions.habits import counting_decisions, finding_episode, following_routes
from sim.inspection.questions.no_return import finding_no_return
from sim.inspection.questions.provenance import following_choice
from sim.inspection.questions.searches import (
    SEARCHED_EPISODES,
    finding_costly_choices,
    finding_misjudgements,
)
from sim.inspection.questions.tables import browsing
from sim.inspection.questions.value_history import choice_values, recording_history
from sim.inspection.questions.what_if import judging_coming_choice, judging_last_choice
from sim.inspection.replays.rescuers import Rescuers
from sim.inspection.replays.stretches import RECENT_EPISODES, latest_episodes
from sim.running.simulation import FOREVER, Simulation
from sim.scenarios.reading import load_scenario
from sim.support.slicing import Job, finish

EPISODES = 5000
TRIES = 7
TARGETS = {"was it right?": 100, "what if, for the coming step": 100, "a value's life": 500}  # ms
SEARCH_TARGET = 4000  # ms
TRAJECTORY_STEPS = 1_000_000


def questions(timeline: Timeline) -> dict[str, Callable[[], Job[Any]]]:
    simulation = timeline.simulation
    recent = latest_episodes(simulation, RECENT_EPISODES)
    table = next(iter(table_names(simulation, 0)))
    searched = latest_episodes(simulation, SEARCHED_EPISODES)
    return {
        "was it right?": partial(judging_last_choice, timeline, 0),
        "what if, for the coming step": partial(judging_coming_choice, simulation, 0),
        "a value's life": partial(recording_history, timeline, choice_values(simulation, 0)),
        "following a value back": partial(following_choice, timeline, 0),
        "where else it met the state": partial(finding_choice_aliasing, timeline, 0),
        "the worst judged choices": partial(finding_misjudgements, timeline, [0, 1], searched),
        "routes": partial(following_routes, timeline, recent),
        "lanes": partial(listing_events, timeline),
        "a typical episode": partial(finding_episode, timeline, "typical"),
        "each table's decisions": partial(counting_decisions, timeline, 0, recent),
        "a page of a table": partial(browsing, simulation, 0, table, "value"),
    }


def slices(job: Job[Any]) -> list[float]:
    """Return the milliseconds that each slice of a job takes."""
    moments = [perf_counter()]
    finish(job, lambda progress: moments.append(perf_counter()))
    moments.append(perf_counter())
    return [1000 * (end - start) for start, end in pairwise(moments)]


def measure(name: str, ask: Callable[[], Job[Any]], target: int | None) -> None:
    tries = [slices(ask()) for _ in range(TRIES)]
    whole, longest = median(map(sum, tries)), median(map(max, tries))
    figure = f"{whole:.0f} ms; longest slice {longest:.0f} ms"
    report(name, figure, f"{target} ms", whole <= target if target else None)


def measure_questions(learner: str) -> None:
    timeline = Timeline(Simulation(load_scenario("garbage").with_learners(learner)))
    timeline.advance(FOREVER, EPISODES)
    # Early in an episode, the replays have furthest to go.
    timeline.seek(timeline.step - timeline.simulation.world.episode_step + 2)
    for name, ask in questions(timeline).items():
        measure(f"{learner}: {name}", ask, TARGETS.get(name))


def measure_searches(name: str, learner: str) -> None:
    scenario = load_scenario(name).with_learners(learner)
    timeline = Timeline(Simulation(scenario))
    timeline.advance(FOREVER, scenario.episodes)
    span, kept = latest_episodes(timeline.simulation, SEARCHED_EPISODES), Rescuers()
    finish(finding_no_return(timeline, 0, kept))
    searches: dict[str, Callable[[], Job[Any]]] = {
        "the worst choice": partial(finding_misjudgements, timeline, [0], span),
        "the costliest choice": partial(finding_costly_choices, timeline, [0], span),
        "the point of no return": lambda: finding_no_return(timeline, 0, Rescuers()),
        "the point of no return, asked again": partial(finding_no_return, timeline, 0, kept),
    }
    for question, ask in searches.items():
        measure(f"{name}: {question}", ask, SEARCH_TARGET)


def measure_trajectory(world: str) -> None:
    scenario, shares = load_scenario(world), []
    for _ in range(TRIES):
        training = steps_per_second(scenario, TRAJECTORY_STEPS)
        seconds = seconds_for(partial(trajectory, Timeline(Simulation(scenario)), TRAJECTORY_STEPS))
        shares.append(TRAJECTORY_STEPS / seconds / training)
    share = median(shares)
    report(f"{world}: a trajectory's speed against training", f"{share:.2f}", "0.2", share >= 0.2)


if __name__ == "__main__":
    use_one_core()
    for name in "symbiotic", "team":
        measure_questions(name)
    for name, learner in ("shift", "symbiotic"), ("commons", "q"), ("coins", "q"):
        measure_searches(name, learner)
    for name in "garbage", "goals", "coins":
        measure_trajectory(name)
