"""The examples in docs/ and examples/ run, and print what the docs say that they print."""

import ast
import json
import re
import runpy
import shutil
import tomllib
from importlib.util import find_spec
from statistics import fmean, median

import matplotlib
import pytest

import symbiolab
from tests.helpers import ROOT, example

BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\nIt prints:\n\n```text\n(.*?)^```)?", re.M | re.S)
PAGES = {path.name: path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*/*.md"))}


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```python" in text])
def test_a_pages_python_runs_from_top_to_bottom(page, capsys):
    names, blocks = {"__name__": "__main__"}, BLOCK.findall(PAGES[page])
    assert len(blocks) == PAGES[page].count("```python")
    for code, promised in blocks:
        if "stable_baselines3" in code and not find_spec("stable_baselines3"):
            continue  # It needs PyTorch, which is too large for the test extra.
        if "parallel_env" in code:
            pytest.importorskip("pettingzoo")
        exec(compile(code, page, "exec"), names)
        printed = capsys.readouterr().out
        assert printed == promised or not promised


def test_the_notebook_runs_and_each_cells_value_shows():
    matplotlib.use("agg")
    cells = json.loads((ROOT / "examples" / "research.ipynb").read_text(encoding="utf-8"))["cells"]
    names, shown = {"__name__": "__main__"}, []
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        *body, last = ast.parse(source).body
        exec(compile(ast.Module(body, []), "cell", "exec"), names)
        value = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
        shown.append(getattr(value, "_repr_html_", value.__repr__)())
    assert "<table" in shown[0]
    assert "data:image/svg" in shown[0]


def test_the_scenario_files_in_the_docs_play():
    blocks = re.findall(
        r"^```toml\n(.*?)^```", PAGES["scenarios.md"] + PAGES["crowds.md"], re.M | re.S
    )
    assert blocks
    for block in blocks:
        assert symbiolab.Run(tomllib.loads(block)).train(1).episodes == 1


def test_on_the_cliff_q_learning_earns_about_minus_50_and_sarsa_about_minus_25():
    """The figures are read from the plot of Sutton and Barto's Example 6.6."""
    for learner, in_the_book in ("q", -50), (example("Sarsa"), -25):
        world = example("CliffWalking")
        runs = [symbiolab.Run(world, learner=learner, seed=seed) for seed in range(40)]
        earned = fmean(run.train().outcome()["reward"][0] for run in runs)
        assert earned == pytest.approx(in_the_book, abs=5)


@pytest.mark.slow
@pytest.mark.parametrize(("gamma", "all_game_long"), [(0.9, 20 * 3), (0, 5 + 19 * 1)])
def test_against_tit_for_tat_only_a_learner_that_looks_ahead_cooperates(gamma, all_game_long):
    world, learners = example("PrisonersDilemma"), f"q,{example('TitForTat')}"
    settings = {"gamma": gamma}
    runs = [symbiolab.Run(world, learner=learners, seed=it, settings=settings) for it in range(9)]
    earned = median(run.train().outcome()["reward"][0] for run in runs)
    assert earned == pytest.approx(all_game_long, rel=0.1)  # Exploring blurs it.


TESTED_ABOVE = "cliff_walking.py", "matrix_game.py"
EXAMPLES = [each for each in sorted(ROOT.glob("examples/*.py")) if each.name not in TESTED_ABOVE]


@pytest.mark.slow
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_runs_and_its_learner_or_world_learns(path):
    runs = []
    for name, value in runpy.run_path(str(path), run_name="__main__").items():
        parents = value.__mro__[1:] if isinstance(value, type) else ()
        if symbiolab.Policy in parents:
            return  # It learns elsewhere, and has a test of its own.
        if symbiolab.Learner in parents:
            runs.append(symbiolab.Run("goals", learner=f"{path}:{name}", settings={"view": "own"}))
        elif symbiolab.World in parents:
            runs.append(symbiolab.Run(f"{path}:{name}"))
    assert runs
    assert all(run.train(50).values("a").max() > 0 for run in runs)
