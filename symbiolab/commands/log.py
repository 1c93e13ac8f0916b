"""The `log` command, which writes a step log."""

from pathlib import Path
from typing import Annotated

import typer

from sim.inspection.logs.step_log import writing_step_log
from sim.support.output_files import check_output
from symbiolab.commands import options
from symbiolab.terminal.output import notify, run_job, warn

_USUAL_STEPS = 1000
_SLICE_SECONDS = 0.03  # Longer slices are quicker, and no window needs to draw between them.


def log(
    source: options.Source,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.csv")],
    from_step: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=options.LAST_STEP,
            metavar="N",
            help="Else, the log ends at the run's latest step, or starts a new run.",
        ),
    ] = None,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="How many.")] = _USUAL_STEPS,
    train: options.Train = 0,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    force: options.Force = False,
) -> None:
    """Write what each agent saw, chose and learned in a stretch of steps, as CSV."""
    timeline, notice = options.run_from(
        source, seed, options.SetUp(world, learner, strategy, assignments, starts)
    )
    warn(notice)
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
