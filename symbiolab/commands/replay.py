"""The `replay` command."""

from pathlib import Path
from typing import Annotated

import typer

from sim.history.timeline import Timeline
from symbiolab.commands import options
from symbiolab.terminal.output import print_json, run_job, warn


def replay(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A saved run.")],
    to_step: Annotated[
        int | None,
        typer.Option(min=0, max=options.LAST_STEP, metavar="N", help="Else, where it was saved."),
    ] = None,
    learner: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:Class", help="The Python learners that the run uses."),
    ] = None,
    strategy: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:Class", help="The Python strategies that the run uses."),
    ] = None,
    world: options.World = None,
    json: options.Json = False,
) -> None:
    """Replay a saved run from its start, and print the digest that it comes to."""
    given = options.SetUp(world, learner, strategy)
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
