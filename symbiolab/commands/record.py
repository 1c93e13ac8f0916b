from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim.engine.layout import AGENT_NAMES
from sim.running.simulation import FOREVER
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.files import check_output
from symbiolab.commands import graphics, options
from symbiolab.commands.output import notify, run_job

if TYPE_CHECKING:
    from render.session.session import Session

_USUAL_SIZE, _SMALLEST = "1280x720", (160, 90)
_USUAL_STEPS = 100
_FASTEST_GIF = 50  # frames a second: browsers slow down any faster one


def record(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A scenario, a saved run or a storyboard.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help=".mp4, .gif or .png")
    ],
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
        str | None, typer.Option(metavar="NAME", help="everything, board or side-by-side.")
    ] = None,
    versus: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="Fork first, and change the right side's learner, strategy or a setting.",
        ),
    ] = None,
    overlay: Annotated[
        str | None, typer.Option(metavar="NAME", help="values, visits or senses.")
    ] = None,
    theme: graphics.Theme = None,
    seed: options.Seed = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    force: options.Force = False,
) -> None:
    """Draw a clip or a picture without a window. A PNG shows the last state."""
    graphics.require_pygame_ce()
    from render.drawing.theme import THEMES
    from render.session import view as views
    from render.session.session import Session
    from render.video.performance import FRAME_RATES, filming
    from render.video.storyboard import SPEED, Scene, is_storyboard, load_storyboard

    ending = output.suffix.lower()
    if ending not in FRAME_RATES:
        raise UserError(f"{output}: the name must end with {', '.join(FRAME_RATES)}.")
    if ending == ".gif" and (fps or 0) > _FASTEST_GIF:
        raise UserError(f"--fps: a GIF takes at most {_FASTEST_GIF}.")
    pixels = graphics.parse_size(size or _USUAL_SIZE, _SMALLEST)
    if is_storyboard(source):
        graphics.check_storyboard_options(
            source,
            train=train or None,
            from_step=from_step,
            steps=steps,
            speed=speed,
            versus=versus or None,
        )
        graphics.check_storyboard_options(
            source, seed=seed, learner=learner, strategy=strategy, set=assignments or None
        )
        storyboard = load_storyboard(source)
        session, scenes = storyboard.new_session(), list(storyboard.scenes)
    else:
        timeline, notice = options.run_from(source, seed, learner, strategy, assignments)
        notify(notice)
        steps = _USUAL_STEPS if steps is None else steps
        pace = float(SPEED.parse(SPEED.default if speed is None else speed))
        scenes = [Scene(0, play=steps) if ending == ".png" else Scene.playing(steps, pace)]
        session = Session(
            timeline, views.View(layout=views.SIDE_BY_SIDE if versus else views.EVERYTHING)
        )
        options.check_reachable(
            timeline, timeline.step if from_step is None else from_step, "--from-step"
        )
    view = session.view
    view.layout = known_name("layout", layout or view.layout, views.LAYOUTS)
    view.overlay = known_name("overlay", overlay or view.overlay, views.OVERLAYS)
    view.theme = THEMES[known_name("theme", theme or view.theme.name, THEMES)]
    check_output(output, force)

    if from_step is not None and from_step < session.timeline.step:
        run_job("Seeking", session.run.seeking(from_step))
    with within("--versus"):
        _fork(session, versus or [])
    if train:
        run_job("Training", session.run.seeking(FOREVER, session.simulation.episodes + train))
    if from_step is not None and from_step != session.timeline.step:
        run_job("Seeking", session.run.seeking(from_step))
    run_job("Recording", filming(session, scenes, output, pixels, fps))
    notify(f"Saved {output}")


def _fork(session: "Session", assignments: list[str]) -> None:
    from render.video.storyboard import Scene

    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"{quoted(assignment)} has no value. Write NAME=VALUE.")
        scenario = session.simulation.scenario
        agent, name = scenario.split_agent(name)
        name = known_name("setting", name, ["learner", "strategy", *scenario.catalog])
        changes: dict[str, object] = (
            {"set": {name: value}} if name in scenario.catalog else {name: value}
        )
        whom = {} if agent is None else {"agent": AGENT_NAMES[agent]}
        Scene(0, changes={"fork": True, **whom, **changes}).make_changes(session)
