"""The window stays alive while code compiles, and reloads the user's code when it is saved."""

import os
import shutil
import subprocess
import sys
from threading import Event

import psutil
import pygame
import pytest

from render.window import chrome, waiting, warm_up
from sim.compiling import cache
from sim.engine import tables
from sim.engine.tables import visited_rows
from sim.plugins.built_in import WORLDS
from sim.plugins.loading import load_plugin
from sim.scenarios.reading import load_scenario
from tests.helpers import ROOT, process, survivors
from tests.render.driver import key_event
from tests.render.test_layout import STAG_HUNT, check_legible

LEARNER = """import symbiolab
import rates

class Mine(symbiolab.Learner):
    def learn(self, step):
        step.update(rate=rates.RATE)
"""


def save(path, text):
    """Write a file with a time of its own, however coarse the file system's clock is."""
    before = path.stat().st_mtime if path.exists() else 0
    path.write_text(text, encoding="utf-8")
    os.utime(path, (before + 2, before + 2))


@pytest.fixture
def mine(start, tmp_path):
    save(tmp_path / "mine.py", LEARNER)
    save(tmp_path / "rates.py", "RATE = 0.5")
    loaded = [load_plugin("learner", f"{tmp_path / 'mine.py'}:Mine")]
    yield start(load_scenario("coins", loaded).with_learners("Mine"))
    sys.modules.pop("rates", None)


@pytest.fixture
def slow_compiler(monkeypatch):
    """Make the next compile last for three frames, in each of which the user presses ↑."""
    shown, done, usual, draw = [], Event(), cache.load, chrome.draw_wait

    def drawn(canvas, words, *others, **options):
        draw(canvas, words, *others, **options)
        if not done.is_set():
            shown.append(words)
            pygame.event.post(key_event("Up"))
        if len(shown) == 3:
            done.set()

    monkeypatch.setattr(cache, "load", lambda each: done.wait(20) and usual(each))
    monkeypatch.setattr(waiting, "is_compiling", lambda: True)
    monkeypatch.setattr(chrome, "draw_wait", drawn)
    return shown


@pytest.mark.slow
@pytest.mark.parametrize("key", ["Right", "Shift+Right", "T"])
def test_the_window_draws_and_keeps_keys_while_it_compiles(mine, slow_compiler, key):
    mine.press(key)
    mine.loop.tick()
    mine.settle()
    assert (slow_compiler, mine.session.player.speed) == (["Compiling…"] * 3, 60)


def test_the_window_draws_while_large_tables_are_cleared_and_then_takes_its_keys(
    start, monkeypatch
):
    window, shown, drawn, usual = start("garbage"), [], Event(), tables.words_of
    window.press("Right")

    def draw(canvas, words, *_, **__):
        if not drawn.is_set():
            shown.append(words)
            pygame.event.post(key_event("Up"))
        drawn.set()

    monkeypatch.setattr(tables, "LARGE", 0)
    monkeypatch.setattr(tables, "words_of", lambda *given: drawn.wait(20) and usual(*given))
    monkeypatch.setattr(chrome, "draw_wait", draw)
    window.press("Backspace")
    window.loop.tick()
    assert (shown, window.session.player.speed) == (["Clearing the tables…"], 10)
    assert len(visited_rows(window.session.simulation.state.tables)) == 0


def test_the_start_says_that_it_compiles_and_keeps_keys(mine, slow_compiler):
    mine.loop.wait_for_engine()
    mine.settle()
    assert all("first time only" in each for each in slow_compiler)
    assert (mine.session.player.speed, mine.simulation.is_prepared) == (60, True)


def test_a_start_that_only_loads_does_not_mention_compiling(window, monkeypatch):
    window.press("Right")
    frames, enough = [], Event()

    def flip():
        frames.append(pygame.image.tobytes(window.surface, "RGB"))
        if len(frames) == 4:
            enough.set()

    monkeypatch.setattr(type(window.simulation), "advance", lambda *_: enough.wait(20))
    monkeypatch.setattr(pygame.event, "get", lambda: flip() or [])
    window.loop.wait_for_engine()
    assert (len(frames) >= 4, len(set(frames))) == (True, 1)


@pytest.mark.slow
def test_the_second_process_fills_the_cache_and_is_not_started_again(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "folder", cache.folder.__wrapped__)
    others = set(psutil.Process().children())
    with warm_up.warming_up([], ()):
        (child,) = set(psutil.Process().children()) - others
        assert child.wait() == 0
    with warm_up.warming_up([], ()):
        assert set(psutil.Process().children()) == others
    program = (
        "import os; from sim.compiling import cache; cache.store = lambda *_: os._exit(1)\n"
        "from sim.inspection.present.survey import survey; from tests.helpers import simulation\n"
        "survey(simulation('garbage', 'a*1'), 0)"
    )
    assert process("-c", program).status == 0


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"], ids=["closed", "killed"])
def test_the_second_process_ends_with_the_window(tmp_path, ending):
    program = (
        "import os, psutil, time; from render.window import warm_up\n"
        "from sim.plugins.built_in import WORLDS\n"
        "with warm_up.warming_up(list(WORLDS.values()), ()):\n"
        "    print(psutil.Process().children()[0].pid, flush=True); input()\n"
        f"    {ending}"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=ROOT, env=environment, **pipes
    ) as window:
        child = psutil.Process(int(window.stdout.readline()))
        window.communicate(b"\n")
    assert survivors([child]) == []
    assert not list(tmp_path.rglob("warm-*"))


def test_a_bundled_program_starts_no_second_process(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(cache, "load", lambda key: None)
    others = set(psutil.Process().children())
    with warm_up.warming_up(list(WORLDS.values()), ()):
        assert set(psutil.Process().children()) == others


def test_code_that_runs_in_plain_python_is_explained_once_and_in_full(start, tmp_path):
    # A copy, as other tests may have loaded the file and had its notice already.
    copy = shutil.copy(ROOT / "tests/data/learners/researchers.py", tmp_path)
    plugin = load_plugin("learner", f"{copy}:WoLF")
    window = start(load_scenario("goals", [plugin]), (1024, 600))
    window.press("6", "Right")
    assert plugin.discoveries.notice in window.text
    check_legible(window.canvas)
    window.press("Esc", "Right", "N", "Right")
    assert "plain Python" not in window.text


@pytest.mark.slow
def test_a_saved_module_is_offered_and_reloaded_with_the_tables_kept(mine, tmp_path):
    mine.press("Shift+Right", "F", "Right", "O")
    before, rows = mine.simulation.digest(), visited_rows(mine.simulation.state.tables)
    mine.wait(1)
    assert "has been saved" not in mine.text
    save(tmp_path / "rates.py", "RATE = 0.25")
    mine.wait(1)
    mine.click("Reload")
    assert "Reloaded Mine. Every table is kept." in mine.text
    assert (visited_rows(mine.simulation.state.tables) == rows).all()
    assert (len(mine.session.run.boards), mine.session.view.overlay) == (2, "values")
    mine.press("Right")
    assert "+ 0.25×(" in mine.text
    mine.press("Ctrl+R")
    assert mine.simulation.digest() == before
    mine.press("Right")
    assert "+ 0.5×(" in mine.text


@pytest.mark.slow
def test_reloading_says_what_was_lost_and_reaches_the_other_worlds(mine, tmp_path):
    mine.press("W", "Space", "W", "Space", "W", "W", "Shift+Right")
    save(tmp_path / "mine.py", LEARNER + '    tables = "tasks"\n')
    mine.press("F5")
    assert "2 learned tables no longer fitted" in mine.text
    mine.press("W")
    assert "This run has an earlier version of Mine." in mine.text
    mine.click("Reload")
    assert mine.simulation.learners["Mine"].code.tables == "tasks"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [("rates.RATE(", "SyntaxError"), ("rates.RAET", 'mine.py", line 6')],
)
def test_a_file_with_an_error_shows_it_and_changes_nothing(mine, tmp_path, mistake, cause):
    mine.press("Right")
    session, loaded = mine.session, mine.app.runs.loaded
    save(tmp_path / "mine.py", LEARNER.replace("rates.RATE", mistake))
    mine.press("F5")
    assert "Nothing was reloaded" in mine.text
    assert cause in mine.app.dialog.error.traceback
    assert (mine.session, mine.app.runs.loaded) == (session, loaded)
    mine.press("Esc", "Right")
    assert (mine.simulation.step, mine.app.dialog) == (2, None)


@pytest.mark.slow
def test_a_world_is_reloaded_with_its_new_rules(start, tmp_path):
    file, _, name = STAG_HUNT.rpartition(":")
    source, path = (ROOT / file).read_text(encoding="utf-8"), tmp_path / "hunt.py"
    save(path, source)
    window = start(f"{path}:{name}")
    window.press("Shift+Right")
    save(path, source.replace('"pay for a hare", 1.0', '"pay for a hare", 3.0'))
    window.press("F5")
    assert (window.simulation.value("hare_reward"), window.simulation.episodes) == (3, 1)
    assert "Every table is kept" in window.text
    reloaded = window.session
    window.perform("compare-strategies")
    assert (len(window.session.run.boards), window.app.runs.replaced) == (2, reloaded)
    assert window.simulation.value("hare_reward") == 3
