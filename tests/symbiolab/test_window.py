"""The program as users start it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib import metadata

import pytest
from PIL import Image, ImageGrab

from render.window.loop import Loop
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_comparison, open_run
from symbiolab import Run
from tests.helpers import ROOT, command, example, process


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")) and not os.environ.get("CI"):
        pytest.skip("needs Xvfb and xdotool")
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def eventually(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


@pytest.mark.slow
def test_real_keys_drive_the_real_window(display, tmp_path):
    environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}

    def xdotool(*arguments):
        return subprocess.check_output(
            ["xdotool", *map(str, arguments)], env=environment, text=True, timeout=120
        ).strip()

    def saved(number):
        xdotool("key", "ctrl+s")
        path = tmp_path / f"garbage-{number:03}.symbio"
        eventually(path.exists)
        return open_run(path).timeline

    arguments = [sys.executable, "main.py", "garbage", "--folder", tmp_path, "--json"]
    with subprocess.Popen(arguments, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as running:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--pid", running.pid).split()[0]
            assert xdotool("getwindowname", window) == "symbiolab - garbage - symbiotic"
            place = dict(
                line.split("=") for line in xdotool("getwindowgeometry", "--shell", window).split()
            )
            assert int(place["WIDTH"]) <= 1366
            assert int(place["HEIGHT"]) <= 768
            xdotool("windowfocus", "--sync", window)
            xdotool("key", "space", "2", "m", "t")
            eventually(lambda: xdotool("getwindowname", window).endswith("sociality"))
            numbers = iter(range(1, 999))
            eventually(lambda: saved(next(numbers)).simulation.episodes == 5000)

            xdotool("windowsize", "--sync", window, 1100, 640)
            xdotool("key", "KP_Left")
            eventually(lambda: saved(next(numbers)).step == 499_999)
            xdotool("key", "1")
            eventually(lambda: xdotool("getwindowname", window).endswith("- q"))
            assert "1100x640" in xdotool("getwindowgeometry", window)
            eventually(
                lambda: (
                    (240, 160, 48)
                    in {color for _, color in ImageGrab.grab(xdisplay=display).getcolors(10**6)}
                )
            )
            timeline = saved(next(numbers))
            xdotool("key", "ctrl+q")
            printed = json.loads(running.communicate(timeout=120)[0])
        finally:
            running.kill()
    assert [entry.edit.kind for entry in timeline.log] == ["learner", "strategy", "learner"]
    board = {"name": "Q-learning", "seed": 0, "steps": 499_999, "episodes": 4999}
    board["result"] = timeline.simulation.state.recent_episodes().delivered.sum() / 100
    assert printed == {"steps": 499_999, "digest": timeline.simulation.digest(), "boards": [board]}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM"])
def test_a_closed_terminal_leaves_a_recovery_copy_of_every_board(
    tmp_path, monkeypatch, capsys, request, ending
):
    # Under nohup the signal would be ignored, and rightly stay so.
    tick, before = Loop.tick, signal.SIG_DFL
    inherited = signal.signal(signal.Signals[ending], before)
    request.addfinalizer(lambda: signal.signal(signal.Signals[ending], inherited))

    def interrupted(loop, **options):
        tick(loop, **options)
        if loop.app.session.simulation.episodes >= 3:
            assert signal.getsignal(signal.Signals[ending]) != before
            signal.raise_signal(signal.Signals[ending])

    monkeypatch.setattr(Loop, "tick", interrupted)
    boards = "--versus", "learner=q", "--versus", "learner=team"
    assert command(capsys, "garbage", *boards, "--train", 3).status == 0
    run = open_comparison(next(tmp_path.rglob("*.symbio"))).comparison
    found = [(each.simulation.learner(0).name, each.step) for each in run.boards]
    assert found == [("symbiotic", 300), ("q", 300), ("team", 300)]


def test_after_training_it_opens_on_the_same_digest_and_saves_a_screenshot(tmp_path):
    options = "--seed", 4, "--learner", "q", "--train", 300, "--size", "1024x600"
    result = process(
        "main.py", "goals", *options, "--frames", 3, "--screenshot", tmp_path / "last.png", "--json"
    )
    assert (
        result.json["digest"]
        == Simulation(load_scenario("goals").with_learners("q"), 4).train(300).digest()
    )
    with Image.open(tmp_path / "last.png") as picture:
        assert picture.size == (1024, 600)


def test_a_users_world_opens_and_its_saved_run_needs_the_world_option(tmp_path, capsys):
    world, options = example("StagHunt"), ("--frames", 2, "--json")
    first = command(capsys, world, "--train", 3, *options).json
    saved = next(tmp_path.rglob("*.symbio"))
    assert "add --world" in command(capsys, saved, *options).err
    assert command(capsys, saved, "--world", world, *options).json == first


def test_an_option_that_has_no_effect_is_named_in_the_window(capsys, monkeypatch):
    tick, texts = Loop.tick, []

    def noted(loop, **options):
        tick(loop, **options)
        texts.extend(words for words, _ in loop.screen.canvas.texts)

    monkeypatch.setattr(Loop, "tick", noted)
    assert command(capsys, "goals", "--set", "view=own", "--frames", 1).status == 0
    assert any("Nothing in play uses view" in each for each in texts)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_names_the_commands_that_need_none():
    result = process(
        "main.py", DISPLAY=None, WAYLAND_DISPLAY=None, XDG_RUNTIME_DIR=None, SDL_VIDEODRIVER=None
    )
    assert result.status == 2
    assert "no display" in result.err
    assert "train, reproduce, record" in result.err


def test_plain_pygame_gets_the_repair_command(capsys, monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda name: "2.6.1")
    result = command(capsys)
    assert (result.status, "pip uninstall -y pygame pygame-ce" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trian", "goals"], "Did you mean 'train'"),
        (["garbge"], "Did you mean 'garbage'"),
        (["gone.symbio"], "gone.symbio: No such file"),
        (["--set", "alpha=2"], "--set: alpha must be a number from 0 to 1"),
        (["--size", "800x600"], "from 1024x600"),
        (["--screenshot", "main.py"], "End its name with .png"),
        (["mutualism", "--seed", "1"], "a storyboard takes no --seed"),
    ],
)
def test_a_mistake_is_named_before_the_window_opens(capsys, arguments, cause):
    result = command(capsys, *arguments)
    assert (result.status, cause in result.err) == (2, True), result.err


@pytest.mark.slow
def test_versus_loads_a_learner_of_the_users(tmp_path, capsys):
    world, sarsa = example("CliffWalking"), example("Sarsa")
    versus = "--versus", f"learner={sarsa},epsilon=0.2"
    options = "--train", 3, "--frames", 1, "--folder", tmp_path, "--json"
    boards = command(capsys, world, *versus, *options).json["boards"]
    assert boards[1]["steps"] == Run(world, learner=sarsa, settings={"epsilon": 0.2}).train(3).steps
    Run(world).save(saved := tmp_path / "q.symbio")
    assert "began without Sarsa" in command(capsys, saved, "--world", world, *versus).err
