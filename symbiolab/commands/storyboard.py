from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from sim.storage.saving import save_run
from sim.support.errors import UserError, known_name
from sim.support.input_files import RUN_SUFFIX
from sim.support.output_files import check_output
from symbiolab.commands import graphics, options
from symbiolab.commands.versus import Versus, add_boards
from symbiolab.terminal.output import notify, run_job


def storyboard(
    source: Annotated[
        str, typer.Argument(metavar="RUN", help="A saved run, or a scenario to train.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.toml")],
    train: options.Train = 0,
    versus: Versus = None,
    theme: graphics.Theme = None,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    force: options.Force = False,
) -> None:
    """Write a run's film as a storyboard to edit. A run that no file holds is saved beside it."""
    graphics.require_pygame_ce()
    from render.drawing.theme import DEFAULT_THEME, THEMES
    from render.session import Session
    from render.video.draft import FilmDraft
    from render.video.film import film_of
    from render.video.storyboard import save_storyboard

    if output.suffix.lower() != ".toml":
        raise UserError(f"{output}: a storyboard is a TOML file. End its name with .toml.")
    theme = known_name("theme", theme or DEFAULT_THEME.name, THEMES)
    run, notice = options.comparison_from(
        source, seed, options.SetUp(world, learner, strategy, assignments, starts)
    )
    notify(notice)
    is_new = bool(train or versus) or not options.is_saved_run(source)
    saved = output.with_suffix(RUN_SUFFIX) if is_new else Path(source)
    for path in [output, saved] if is_new else [output]:
        check_output(path, force)
    add_boards(Session(run), versus)
    if train:
        run_job("Training", run.training(train))
    made = FilmDraft(run_job("Planning", film_of(run, theme)), run).result()
    if is_new:
        save_run(run, saved)
    save_storyboard(replace(made, source={"scenario": saved}), output)
    notify(f"Saved {output} and {saved}" if is_new else f"Saved {output}")
