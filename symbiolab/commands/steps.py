"""These commands go through the steps of a run, to check them or to write them down."""

from pathlib import Path

import typer

from sim.history.timeline import Timeline
from sim.inspection.logs.step_log import writing_step_log
from sim.support.files import check_output
from symbiolab.commands import options
from symbiolab.commands.options import LAST_STEP, SetUp, argument, option, output_file
from symbiolab.terminal import notify, print_json, run_job, warn

_SLICE_SECONDS = 0.03  # Longer slices are quicker, and no window needs to draw between them.


def replay(
    run: Path = argument("RUN", "A saved run."),
    to_step: int | None = option(
        "N", "Where to stop; by default, where it was saved.", min=0, max=LAST_STEP
    ),
    learner: str | None = option("FILE.py:Class", "The Python learners that the run uses."),
    strategy: str | None = option("FILE.py:Class", "The Python strategies that the run uses."),
    world: str | None = options.SET_UP.world,
    json: bool = options.JSON,
) -> None:
    """Replay a saved run from its start, and print the digest that it comes to."""
    given = SetUp(world=world, learner=learner, strategy=strategy)
    saved, notice = options.saved_run_from(run, given, check=False).as_one_run()
    if to_step not in (None, saved.step):  # A replay to the saved step is itself the check.
        saved, notice = options.saved_run_from(run, given).as_one_run()
    warn(notice)
    step = saved.step if to_step is None else to_step
    options.check_reachable(saved, step, "--to-step")
    # Use a new timeline. The saved one would skip ahead to the states that the file holds.
    origin = saved.origin.playhead.copy()
    timeline = Timeline(origin.simulation, saved.log, origin.applied)
    run_job("Replaying", timeline.seeking(step))
    digest = timeline.simulation.digest()
    matches = digest == saved.simulation.digest() if step == saved.step else None
    if json:
        print_json({"steps": step, "digest": digest, "matches_saved": matches})
    else:
        verdict = {None: "", True: ", as saved", False: ", which is NOT the saved state's"}[matches]
        print(f"{step:,} steps and {timeline.simulation.episodes:,} episodes")
        print(f"digest {digest}{verdict}")
    if matches is False:
        raise typer.Exit(1)


def log(
    source: str = options.SOURCE,
    output: Path = output_file("FILE.csv"),
    from_step: int | None = option(
        "N",
        "Where to start. By default, the log ends at the run's latest step, or starts a new run.",
        min=0,
        max=LAST_STEP,
    ),
    steps: int = option("N", "How many steps to write.", default=1000, min=1),
    train: int = options.TRAIN,
    given: SetUp = options.SET_UP,
    force: bool = options.FORCE,
) -> None:
    """Write what each agent saw, chose and learned in a stretch of steps, as CSV."""
    timeline = options.timeline_from(source, given)
    check_output(output, force)
    if train:
        run_job("Training", timeline.training(train))
    if from_step is not None:
        options.check_reachable(timeline, from_step, "--from-step")
    first = max(timeline.step - steps + 1 if from_step is None else from_step, timeline.start + 1)
    last = first + steps - 1
    if from_step is None and timeline.step >= first:
        last = timeline.step
    run_job("Writing", writing_step_log(timeline, first, last, output, _SLICE_SECONDS))
    notify(f"Wrote steps {first:,} to {last:,} to {output}")
