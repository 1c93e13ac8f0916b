"""This module trains one run of an experiment, from its scenario, seed and schedule."""

from pathlib import Path

from sim.experiments.analysis.records import Failure, RunRecord
from sim.experiments.design.conditions import PLAIN_TRAINING, Condition, Schedule
from sim.experiments.design.schedules import edit_for
from sim.experiments.execution.plan import Listener, ShowProgress
from sim.history.timeline import Timeline
from sim.running.edits import apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.storage.saving import save_run
from sim.support.errors import UserError
from sim.support.slicing import SliceSizer


def train_run(
    scenario: Scenario,
    seed: int,
    show_progress: ShowProgress = lambda _: None,
    schedule: Schedule = PLAIN_TRAINING,
) -> RunRecord:
    """Train one run and return its record. The progress goes from 0 to 1."""
    simulation = Simulation(scenario, seed)
    follow_schedule(simulation, schedule, show_progress)
    return RunRecord.of(simulation)


def follow_schedule(
    simulation: Simulation, schedule: Schedule, show_progress: ShowProgress
) -> None:
    """Take a new simulation through its scenario's episodes, making each change on time."""
    scenario = simulation.scenario
    if not schedule.learning:
        simulation.prepare().engine.frozen = True
        simulation.world.evaluating = not schedule.exploring

    def train_until(episodes: int) -> None:
        for _ in simulation.training(episodes - simulation.episodes):
            show_progress(simulation.episodes / scenario.episodes)

    for change in schedule.changes:
        train_until(change.after)
        apply_edit(simulation, edit_for(change, simulation))
    train_until(scenario.episodes)


def train_and_save(
    condition: Condition, path: Path, listener: Listener
) -> tuple[list[RunRecord], list[Failure]]:
    """Train one run with its history and save it, even if an error stops it early."""
    seed, episodes = condition.seeds[0], condition.scenario.episodes
    timeline, sizer = Timeline(Simulation(condition.scenario, seed)), SliceSizer()
    runs, failures = [], []

    def train_until(last: int, show_progress: ShowProgress) -> None:
        while timeline.simulation.episodes < last:
            with sizer.slice() as steps:
                timeline.advance(steps, last)
            show_progress(timeline.simulation.episodes)

    try:
        with listener.progress("Training", episodes) as show_progress:
            for change in condition.schedule.changes:
                train_until(change.after, show_progress)
                timeline.edit(edit_for(change, timeline.simulation))
            train_until(episodes, show_progress)
        runs.append(RunRecord.of(timeline.simulation))
    except UserError as error:
        failures.append(Failure.of(seed, error))
    if timeline.step:
        save_run(timeline, path)
        ended = timeline.simulation.episodes
        part = f", as far as it came: {ended:,} of {episodes:,} episodes" if failures else ""
        listener.notify(f"Saved the run to {path}{part}")
    return runs, failures
