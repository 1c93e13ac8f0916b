"""This command opens the window. It runs when no other command is named."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_documents_path, user_state_path

from sim.plugins.loading import load_listed
from sim.running.outcomes import latest_result
from sim.scenarios.reading import DEFAULT_SCENARIO
from sim.strategies.weights import SELFISH
from sim.support.errors import UserError, known_name
from sim.support.files import check_output
from symbiolab.commands import graphics, options
from symbiolab.commands.options import SetUp, argument, flag, option
from symbiolab.terminal import NOTICES, notify, print_json

if TYPE_CHECKING:
    from render.window.app import App


def window(
    source: str | None = argument("[SOURCE]", "A scenario, a saved run or a storyboard.", None),
    train: int = options.TRAIN,
    given: SetUp = options.SET_UP,
    versus: list[str] | None = graphics.VERSUS,
    size: str | None = option("WxH", graphics.SIZE_HELP),
    theme: str | None = graphics.THEME,
    layout: str | None = option("NAME", "watch, compare or debug."),
    fullscreen: bool = flag("--fullscreen", "Fill the screen."),
    folder: Path | None = option("DIR", "Where to save; by default, symbiolab in your documents."),
    frames: int | None = option("N", "Quit after N frames.", min=1),
    screenshot: Path | None = option("FILE.png", "Save the last frame."),
    force: bool = options.FORCE,
    json: bool = options.JSON,
) -> None:
    """Open the window. After --train, or on a saved run, it starts paused."""
    graphics.require_pygame_ce()
    # First, as it keeps pygame from greeting on standard output.
    from render.drawing.theme import THEMES
    from render.editor.drawings import read_drawing
    from render.state import view as views
    from render.video.export import save_picture
    from render.video.storyboard import is_storyboard
    from render.window.app import App
    from render.window.files.preferences import Preferences
    from render.window.loop import SMALLEST, Loop, has_room_for_a_frame, open_window
    from render.window.warm_up import warming_up

    unasked = given.seed is None and not any([source, train, versus, *given])
    if unasked:  # The problem comes before its cure, which is M.
        given = given._replace(strategy=SELFISH)
    source = DEFAULT_SCENARIO if source is None else source
    if screenshot:
        if screenshot.suffix.lower() != ".png":
            raise UserError(f"{screenshot}: a screenshot is a PNG. End its name with .png.")
        check_output(screenshot, force)
    worlds = load_listed("world", given.world or "")[1]
    versus, rivals = graphics.load_versus(versus)
    drawing, storyboard = read_drawing(Path(source), worlds), None
    if is_storyboard(source):
        refused = {"--train": train or None, **graphics.new_run_options(given)}
        storyboard = graphics.open_storyboard(source, given, refused | {"--versus": versus or None})
        run, notice = storyboard.new_session().run, ""
        theme = theme or storyboard.theme
    else:
        scenario = drawing.world.argument if drawing else source
        run, notice = options.comparison_from(scenario, given, rivals)
    state = user_state_path("symbiolab", appauthor=False)
    preferences = Preferences.load(state)
    saved = (folder or user_documents_path() / "symbiolab").absolute()
    app = App(run, saved, state / "recovery", preferences.view())
    session, app.fullscreen = app.session, fullscreen
    graphics.add_boards(session, versus)
    if layout is not None:
        session.view.layout = known_name("layout", layout, views.WINDOW_LAYOUTS)
    elif session.view.is_presentation and run.forked:
        session.view.layout = views.COMPARE
    session.player.playing = not (train or storyboard or options.is_saved_run(source))
    if theme:
        session.view.theme = THEMES[known_name("theme", theme, THEMES)]
    notice = " ".join([notice, *NOTICES]).strip()  # such as that a setting has no effect
    if screenshot:
        session.notices.clear()  # A screenshot leaves out the offer to restore the last run.
    if notice:
        session.notices.say(notice, seconds=20)

    pixels = graphics.parse_size(size, SMALLEST) if size else None
    loop = Loop(app, open_window(app.title, pixels, preferences.size))
    app.fullscreen |= not (pixels or frames or screenshot or has_room_for_a_frame())
    with _finishing(app, loop.window.destroy), loop.responsive(), ExitStack() as stack:
        loop.wait_for_engine()
        if loop.quit_while_compiling:
            os._exit(0)  # nothing has run yet, and the compiler cannot be stopped any other way
        if frames is None and app.running:
            others = sorted(app.runs.worlds.values(), key=lambda each: each.name != app.runs.world)
            stack.enter_context(warming_up(others, app.runs.loaded))
        if storyboard:
            app.start_lesson(storyboard)
        if train:
            with app.reporting():
                session.player.jump("Training", run.training(train))
            while app.running and session.player.job:
                loop.tick()
            loop.frames = 0
        if drawing:
            app.open_drawing(drawing)
        if unasked:
            app.introduce()
        loop.run(frames)
        if frames is None:  # a script's window is not the person's
            Preferences.of(app.runs.current.view, loop.windowed_size).save(state)
        if screenshot:
            save_picture(loop.window.get_surface(), screenshot)
    if json:
        shown = app.session
        runs = (board.simulation for board in shown.run.boards)
        boards = [
            {
                "name": name.title,
                "seed": run.seed,
                "steps": run.step,
                "episodes": run.episodes,
                "result": latest_result(run) if run.episodes else None,
            }
            for name, run in zip(shown.verdicts.board_names(), runs, strict=True)
        ]
        print_json(
            {"steps": shown.timeline.step, "digest": shown.simulation.digest(), "boards": boards}
        )


@contextmanager
def _finishing(app: "App", close_window: Callable[[], None]) -> Iterator[None]:
    """Write the recovery copies however the block ends, a closed terminal included."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {each: signal.getsignal(each) for each in endings}
    for each in endings:
        if before[each] != signal.SIG_IGN:
            signal.signal(each, lambda *_: setattr(app, "running", False))
    try:
        yield
    finally:
        close_window()  # first, as finishing the files can take a while
        failure = app.close()
        for each, handler in before.items():
            signal.signal(each, handler or signal.SIG_DFL)
        if failure:
            notify(f"No recovery copy could be kept. {failure}")
