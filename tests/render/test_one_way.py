"""State flows one way: drawing a frame changes nothing, starts nothing, and can be repeated."""

import threading
from collections import deque
from types import FunctionType, GeneratorType, MethodType

import numpy as np
import pygame
import pytest

from render.commands.table import COMMANDS
from render.layouts.frame import prepare_frame
from render.panels.pages.registry import PAGES
from render.state.view import OVERLAYS, TABS
from render.window.input.actions import actions
from sim.scenarios.reading import load_scenario

# These only hold what could be worked out again, so drawing may fill them.
CACHES = ("layers", "_sample_cache", "_names_cache", "_losses_cache", "_kept")
DIALOGS = "help find gallery open output breakpoints branches weights caption episodes edit"


def snapshot(value, path="app", seen=None):
    """Return every number and string that the window's objects hold, by the way to it."""
    seen = set() if seen is None else seen
    if isinstance(value, int | float | str | None):
        return {path: repr(value)}
    if id(value) in seen or isinstance(value, FunctionType | MethodType | type):
        return {}
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return {path: value.tobytes()}
    if isinstance(value, GeneratorType):  # a job, which must not have moved on
        return {path: value.gi_frame and value.gi_frame.f_lasti}
    if isinstance(value, dict):
        parts = enumerate(value.values())
    elif isinstance(value, list | tuple | deque):
        parts = enumerate(value)
    elif isinstance(value, set):
        return {path: len(value)}
    elif type(value).__module__.startswith(("render.", "sim.history", "sim.support")):
        parts = (each for each in vars(value).items() if each[0] not in CACHES)
    else:
        return {path: id(value)}
    found = {}
    for name, part in parts:
        found |= snapshot(part, f"{path}.{name}", seen)
    return found


def check_drawing_only_reads(window):
    app, screen = window.app, window.loop.screen
    frame = prepare_frame(app.session)
    app.runs.sampler.wait()

    def state():
        digests = [board.simulation.digest() for board in app.session.run.boards]
        return snapshot(app) | {"digests": digests, "threads": set(threading.enumerate())}

    def picture():
        surface = pygame.Surface(window.surface.size)
        screen.draw_chrome(screen.draw(surface, frame))
        return pygame.image.tobytes(surface, "RGB")

    before = state()
    first, second = picture(), picture()
    after = state()
    assert after.pop("threads") <= before.pop("threads")
    assert [name for name in before | after if before.get(name) != after.get(name)] == []
    assert first == second


@pytest.fixture(params=["garbage", "goals"])
def trained(start, request):
    window = start(load_scenario(request.param).with_setting("episodes", 20))
    window.press("T", "Right", "K", "Left", "M", "Right")
    window.post(pygame.MOUSEMOTION, pos=(300, 300))
    return window


def test_drawing_debug_only_reads(trained):
    view = trained.session.view
    for view.overlay, view.tab in zip(OVERLAYS, TABS, strict=True):
        check_drawing_only_reads(trained)
    for page in PAGES:
        trained.perform(page)
        check_drawing_only_reads(trained)  # with its questions asked, but not yet worked on
        trained.settle()
        check_drawing_only_reads(trained)


def test_drawing_watch_and_compare_only_reads(trained):
    for command in "watch", "play", "learner-1", "outcome", "compare-strategies", "overlay":
        trained.perform(command)
        trained.app.update(0.1, 1)
        check_drawing_only_reads(trained)


@pytest.mark.slow
def test_drawing_a_dialog_or_the_editor_only_reads(trained):
    for command in DIALOGS.split():
        trained.perform(command)
        trained.post(pygame.MOUSEMOTION, pos=(640, 300))
        assert trained.app.dialog or trained.app.editor
        check_drawing_only_reads(trained)
        trained.press("Esc")


def test_a_panel_that_writes_to_the_view_is_caught(window, monkeypatch):
    def writing(canvas, box, run, view, navigator):
        view.scroll.first_row = 7

    monkeypatch.setattr("render.layouts.debug.draw_timeline", writing)
    with pytest.raises(AssertionError, match="first_row"):
        check_drawing_only_reads(window)


def test_every_command_has_an_action(window):
    assert actions(window.app).keys() == COMMANDS.keys()
