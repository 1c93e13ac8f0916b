"""symbiolab inside someone else's program, beside their files and their use of pygame."""

import signal
import sys

import numpy as np
import pygame
import pytest

import symbiolab
from tests.helpers import ROOT, process

DRAW = "import symbiolab; print(symbiolab.Run('goals').draw((64, 64)).shape)"


def run_beside(folder, script, text):
    (folder / script).write_text(text)
    return process(script, cwd=folder, PYTHONPATH=str(ROOT))


@pytest.mark.slow
@pytest.mark.parametrize("script", ["sim.py", "render.py"])
def test_a_users_files_of_our_names_do_no_harm(tmp_path, script):
    (tmp_path / "assets").mkdir()
    for name in "assets/__init__.py", "sim.py", "render.py":
        (tmp_path / name).write_text("raise SystemExit('the wrong one')")
    result = run_beside(tmp_path, script, DRAW)
    assert result.out.strip() == "(64, 64, 3)", result.err


@pytest.mark.parametrize(
    ("name", "script", "words"),
    [
        ("sim", f"import sim; {DRAW}", "has already imported another"),
        ("render", f"import symbiolab, render; render.mine; {DRAW}", "has already imported"),
        ("assets", "import symbiolab, assets; assets.mine", "is symbiolab's own, and hides"),
    ],
)
def test_a_true_clash_is_explained(tmp_path, name, script, words):
    (tmp_path / f"{name}.py").write_text("mine = 1")
    last_line = run_beside(tmp_path, "script.py", script).err.splitlines()[-1]
    assert words in last_line
    assert f"{name}.py" in last_line


@pytest.mark.parametrize("start_again", [False, True])
def test_pictures_go_on_after_another_library_quits_pygame(start_again):
    run = symbiolab.Run("garbage").step(3)
    before = run.draw(panels=True)
    pygame.quit()
    if start_again:
        pygame.font.init()
    assert not np.array_equal(run.step(4321).draw(panels=True), before)
    assert np.array_equal(run.seek(3).draw(panels=True), before)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_human_mode_can_be_copied_outlasts_pygame_quit_and_obeys_sigterm():
    pytest.importorskip("pettingzoo")
    script = """
import copy, os, pickle, signal, symbiolab, pygame
first = symbiolab.parallel_env("goals", "human")
first.reset(seed=1)
moves = dict.fromkeys(first.agents, 3)
for twin in copy.deepcopy(first), pickle.loads(pickle.dumps(first)), first:
    print(twin.step(moves)[0])
    twin.close()
wrapped = symbiolab.with_strategy(first)
for end in pygame.quit, pygame.display.quit:
    first.render()
    end()
    first.render()
copy.deepcopy(wrapped).step(moves)
print("drawn", flush=True)
os.kill(os.getpid(), signal.SIGTERM)
first.render()
"""
    result = process("-c", script, PYGAME_HIDE_SUPPORT_PROMPT="1")
    *seen, last = result.out.splitlines() or [""]
    assert (result.status, last, len(set(seen))) == (-signal.SIGTERM, "drawn", 1), result.err


@pytest.mark.slow
def test_worker_processes_find_our_packages_too(tmp_path):
    (tmp_path / "assets.py").write_text("raise SystemExit('the wrong one')")
    arguments = ["train", "goals", "--seeds", "2", "--jobs", "2", "--json"]
    script = f"""
from symbiolab.cli import main
from sim.experiments.execution import workers, workload
workers.threads_will_do, workload.BATCH_SECONDS = lambda *_: False, 0
main({arguments})
"""
    assert len(run_beside(tmp_path, "sim.py", script).json["runs"]) == 2
