from pathlib import Path
from typing import Annotated

import typer

from sim.support.errors import UserError, known_name
from sim.support.output_files import check_output
from symbiolab.commands import graphics, options
from symbiolab.commands.versus import Versus, add_boards
from symbiolab.terminal.output import notify, run_job

_USUAL_SIZE, _SMALLEST = "1280x720", (160, 90)
_USUAL_STEPS = 100
_FASTEST_GIF = 50  # frames a second: browsers slow down any faster one


def record(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A scenario, a saved run or a storyboard.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="FILE", help=".mp4, .gif or .png; .svg or .pdf for the curve."
        ),
    ],
    film: Annotated[
        bool, typer.Option("--film", help="The whole run, as a short captioned film.")
    ] = False,
    train: options.Train = 0,
    from_step: Annotated[
        int | None,
        typer.Option(min=0, max=options.LAST_STEP, metavar="N", help="Else, where the run stands."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=0, max=options.LAST_STEP, metavar="N", help=f"Else, {_USUAL_STEPS}."),
    ] = None,
    speed: Annotated[float | None, typer.Option(metavar="STEPS_PER_SECOND")] = None,
    size: graphics.Size = _USUAL_SIZE,
    fps: Annotated[
        int | None, typer.Option(min=1, max=60, metavar="N", help="Else, 30; for a GIF, 25.")
    ] = None,
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="watch, compare, debug, board or side-by-side."),
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="PART", help="board, curve, or layout without its controls."),
    ] = None,
    versus: Versus = None,
    overlay: Annotated[
        str | None, typer.Option(metavar="NAME", help="values, routes or senses.")
    ] = None,
    theme: graphics.Theme = None,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    force: options.Force = False,
) -> None:
    """Draw a clip, a picture or a figure without a window. A still shows the last state."""
    graphics.require_pygame_ce()
    from render.drawing.theme import THEMES
    from render.session import Session
    from render.state import view as views
    from render.video.captions import unreadable_scenes
    from render.video.draft import FilmDraft
    from render.video.film import film_of
    from render.video.performance import FRAME_RATES, STILLS, filming
    from render.video.scenes import SPEED, Scene
    from render.video.storyboard import is_storyboard, load_storyboard
    from render.video.subtitles import subtitles_of

    ending = output.suffix.lower()
    if ending not in (endings := [*FRAME_RATES, *STILLS]):
        raise UserError(f"{output}: the name must end with {', '.join(endings)}.")
    if ending == ".gif" and (fps or 0) > _FASTEST_GIF:
        raise UserError(f"--fps: a GIF takes at most {_FASTEST_GIF}.")
    pixels = graphics.parse_size(size or _USUAL_SIZE, _SMALLEST)
    if film and (from_step, steps, speed) != (None, None, None):
        raise UserError("--film takes the whole run. Leave out --from-step, --steps and --speed.")
    if is_storyboard(source):
        graphics.check_storyboard_options(
            source,
            train=train or None,
            from_step=from_step,
            steps=steps,
            speed=speed,
            versus=versus or None,
            seed=seed,
            set=assignments or None,
            **{"from": starts or None},
        )
        code = graphics.storyboard_code(source, world=world, learner=learner, strategy=strategy)
        storyboard = load_storyboard(source, code)
        notify(storyboard.start.notice)
        notify(unreadable_scenes(storyboard.scenes))
        film = False  # it is one already
        session, scenes = storyboard.new_session(), list(storyboard.scenes)
    else:
        run, notice = options.comparison_from(
            source, seed, options.SetUp(world, learner, strategy, assignments, starts)
        )
        notify(notice)
        steps = (
            (_USUAL_STEPS if ending in (*FRAME_RATES, ".png") else 0) if steps is None else steps
        )
        pace = float(SPEED.parse(SPEED.default if speed is None else speed))
        scenes = [Scene(0, play=steps) if ending in STILLS else Scene.playing(steps, pace)]
        compared = versus or run.forked
        session = Session(run, views.View(layout=views.SIDE_BY_SIDE if compared else views.DEBUG))
        first = run.timeline.step if from_step is None else from_step
        options.check_reachable(run.timeline, first, "--from-step")
    view = session.view
    view.layout = views.layout_named(layout or view.layout)
    view.framing = known_name("part", only or view.framing, views.FRAMINGS)
    view.overlay = views.overlay_named(overlay or view.overlay)
    view.theme = THEMES[known_name("theme", theme or view.theme.name, THEMES)]
    check_output(output, force)
    if ending == ".mp4":  # Even with no captions, as a player would show an earlier clip's.
        check_output(subtitles_of(output), force)

    if from_step is not None and from_step < session.timeline.step:
        run_job("Seeking", session.run.seeking(from_step))
    add_boards(session, versus)
    if train:
        run_job("Training", session.run.training(train))
    if from_step is not None and from_step != session.timeline.step:
        run_job("Seeking", session.run.seeking(from_step))
    if film:
        made = FilmDraft(
            run_job("Planning", film_of(session.run, view.theme.name)), session.run
        ).result()
        scenes, view.layout = list(made.scenes), view.layout if layout else made.layout
    run_job("Recording", filming(session, scenes, output, pixels, fps))
    notify(f"Saved {output}")
