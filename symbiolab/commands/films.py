"""These commands make clips, pictures and storyboards, without a window."""

from dataclasses import replace
from pathlib import Path

from sim.storage.saved_runs import save_run
from sim.support.errors import UserError, known_name
from sim.support.files import RUN_SUFFIX, check_output
from symbiolab.commands import graphics, options
from symbiolab.commands.options import LAST_STEP, SetUp, argument, flag, option, output_file
from symbiolab.terminal import notify, run_job

_USUAL_SIZE, _SMALLEST = "1280x720", (160, 90)
_USUAL_STEPS = 100
_FASTEST_GIF = 50  # frames a second: browsers slow down any faster one


def record(
    source: str = argument("SOURCE", "A scenario, a saved run or a storyboard."),
    output: Path = output_file("FILE", ".mp4, .gif or .png; .svg or .pdf for the curve."),
    film: bool = flag("--film", "The whole run, as a short captioned film."),
    train: int = options.TRAIN,
    from_step: int | None = option("N", "Else, where the run stands.", min=0, max=LAST_STEP),
    steps: int | None = option("N", f"Else, {_USUAL_STEPS}.", min=0, max=LAST_STEP),
    speed: float | None = option("STEPS_PER_SECOND"),
    size: str | None = option("WxH", graphics.SIZE_HELP, default=_USUAL_SIZE),
    fps: int | None = option("N", "Else, 30; for a GIF, 25.", min=1, max=60),
    layout: str | None = option("NAME", "watch, compare, debug, board or side-by-side."),
    only: str | None = option("PART", "board, curve, or layout without its controls."),
    versus: list[str] | None = graphics.VERSUS,
    overlay: str | None = option("NAME", "values, routes or senses."),
    theme: str | None = graphics.THEME,
    given: SetUp = options.SET_UP,
    force: bool = options.FORCE,
) -> None:
    """Draw a clip, a picture or a figure without a window. A still shows the last state."""
    graphics.require_pygame_ce()
    from render.drawing.theme import THEMES
    from render.session import Session
    from render.state import view as views
    from render.video.captions import unreadable_scenes
    from render.video.draft import FilmDraft
    from render.video.encoding.subtitles import subtitles_of
    from render.video.export import FRAME_RATES, STILLS, writing_clip
    from render.video.film import film_of
    from render.video.scenes import SPEED, Scene
    from render.video.storyboard import is_storyboard

    ending = output.suffix.lower()
    if ending not in (endings := [*FRAME_RATES, *STILLS]):
        raise UserError(f"{output}: the name must end with {', '.join(endings)}.")
    if ending == ".gif" and (fps or 0) > _FASTEST_GIF:
        raise UserError(f"--fps: a GIF takes at most {_FASTEST_GIF}.")
    pixels = graphics.parse_size(size or _USUAL_SIZE, _SMALLEST)
    if film and (from_step, steps, speed) != (None, None, None):
        raise UserError("--film takes the whole run. Leave out --from-step, --steps and --speed.")
    versus, rivals = graphics.load_versus(versus)
    if is_storyboard(source):
        stretch = {"--from-step": from_step, "--steps": steps, "--speed": speed}
        others = {"--train": train or None, **stretch, "--versus": versus or None}
        storyboard = graphics.open_storyboard(
            source, given, others | graphics.new_run_options(given)
        )
        notify(storyboard.start.notice)
        notify(unreadable_scenes(storyboard.scenes))
        film = False  # it is one already
        session, scenes = storyboard.new_session(), list(storyboard.scenes)
    else:
        run, notice = options.comparison_from(source, given, rivals)
        notify(notice)
        if steps is None:
            steps = _USUAL_STEPS if ending in (*FRAME_RATES, ".png") else 0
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
    graphics.add_boards(session, versus)
    if train:
        run_job("Training", session.run.training(train))
    if from_step is not None and from_step != session.timeline.step:
        run_job("Seeking", session.run.seeking(from_step))
    if film:
        planned = run_job("Planning", film_of(session.run, view.theme.name))
        made = FilmDraft(planned, session.run).result()
        scenes, view.layout = list(made.scenes), view.layout if layout else made.layout
        if layout:  # The film's only changes are of its layout.
            scenes = [replace(each, changes={}) for each in scenes]
    run_job("Recording", writing_clip(session, scenes, output, pixels, fps))
    for failure in session.slide.failed_claims:
        notify(f"{source}: {failure}")
    notify(f"Saved {output}")


def storyboard(
    source: str = argument("RUN", "A saved run, or a scenario to train."),
    output: Path = output_file("FILE.toml"),
    train: int = options.TRAIN,
    versus: list[str] | None = graphics.VERSUS,
    theme: str | None = graphics.THEME,
    given: SetUp = options.SET_UP,
    force: bool = options.FORCE,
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
    versus, rivals = graphics.load_versus(versus)
    run, notice = options.comparison_from(source, given, rivals)
    notify(notice)
    is_new = bool(train or versus) or not options.is_saved_run(source)
    saved = output.with_suffix(RUN_SUFFIX) if is_new else Path(source)
    for path in [output, saved] if is_new else [output]:
        check_output(path, force)
    graphics.add_boards(Session(run), versus)
    if train:
        run_job("Training", run.training(train))
    made = FilmDraft(run_job("Planning", film_of(run, theme)), run).result()
    if is_new:
        save_run(run, saved)
    save_storyboard(replace(made, source={"scenario": saved}), output)
    notify(f"Saved {output} and {saved}" if is_new else f"Saved {output}")
