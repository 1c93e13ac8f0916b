import os
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_documents_path, user_state_path

from sim.scenarios.scenario import DEFAULT_SCENARIO
from sim.storage.run_file import OpenedRun
from sim.support.errors import UserError, known_name
from sim.support.files import check_output
from symbiolab.commands import graphics, options
from symbiolab.commands.output import print_json


def window(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A scenario, a saved run or a storyboard.")
    ] = DEFAULT_SCENARIO,
    train: options.Train = 0,
    seed: options.Seed = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    size: graphics.Size = None,
    theme: graphics.Theme = None,
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For what you save; else, symbiolab in your documents."),
    ] = None,
    frames: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Quit after N frames.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Save the last frame.")
    ] = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Open the window. After --train, or on a saved run, it starts paused."""
    graphics.require_pygame_ce()
    # First, as it keeps pygame from greeting on standard output.
    from render.drawing.theme import THEMES
    from render.session.session import Notice
    from render.video.performance import save_picture
    from render.video.storyboard import is_storyboard, load_storyboard
    from render.window.app import App
    from render.window.loop import SMALLEST, Loop, open_window

    if screenshot:
        if screenshot.suffix.lower() != ".png":
            raise UserError(f"{screenshot}: a screenshot is a PNG. End its name with .png.")
        check_output(screenshot, force)
    storyboard = load_storyboard(source) if is_storyboard(source) else None
    if storyboard:
        graphics.check_storyboard_options(
            source,
            train=train or None,
            seed=seed,
            learner=learner,
            strategy=strategy,
            set=assignments or None,
        )
        timeline, notice = OpenedRun(storyboard.new_session().timeline, "")
        theme = theme or storyboard.theme
    else:
        timeline, notice = options.run_from(source, seed, learner, strategy, assignments)
    recovery = user_state_path("symbiolab", appauthor=False) / "recovery"
    app = App(timeline, (folder or user_documents_path() / "symbiolab").absolute(), recovery)
    session = app.session
    session.player.playing = not (train or storyboard or options.is_saved_run(source))
    if theme:
        session.view.theme = THEMES[known_name("theme", theme, THEMES)]
    if notice or screenshot:
        session.notice = Notice(notice, seconds=20) if notice else None

    loop = Loop(app, open_window(app.title, graphics.parse_size(size, SMALLEST) if size else None))
    try:
        loop.wait_for_engine()
        if loop.compiling:
            os._exit(0)  # nothing has run yet, and the compiler cannot be stopped any other way
        if storyboard:
            app.start_tour(storyboard)
        if train:
            with app.reporting():
                session.jump("Training", timeline.training(train))
            while app.running and session.job:
                loop.tick()
            loop.frames = 0
        loop.run(frames)
        if screenshot:
            save_picture(loop.window.get_surface(), screenshot)
    finally:
        loop.window.destroy()  # first, as finishing the files can take a while
        app.close()
    if json:
        print_json({"steps": app.session.timeline.step, "digest": app.session.simulation.digest()})
