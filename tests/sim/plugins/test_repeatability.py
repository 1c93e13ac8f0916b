"""A result follows from what is recorded: the seed, the settings, and all of the user's code."""

import pytest

from sim.experiments.execution import workers, workload
from sim.plugins.loading import load_plugin
from symbiolab import Run, UserError
from tests.helpers import DATA, command

LEARNER = """
import symbiolab
import rates_of_mine

class Mine(symbiolab.Learner):
    def learn(self, step):
        step.update(rate=rates_of_mine.RATE)
"""
TRAIN = "train", "garbage", "--episodes", 5, "--seeds", 2, "--json"


@pytest.fixture
def learner_at(tmp_path):
    def write(rate):
        (tmp_path / "mine.py").write_text(LEARNER)
        (tmp_path / "rates_of_mine.py").write_text("from numbers_of_mine import RATE")
        (tmp_path / "numbers_of_mine.py").write_text(f"RATE = {rate}")
        return f"{tmp_path / 'mine.py'}:Mine"

    return write


def digests(result):
    return [run["digest"] for run in result.json["runs"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Counting", "gave two different runs from the same state"),
        ("ViaFunction", "explore draws random numbers"),
        ("ViaGenerator", "gave two different runs from the same state"),
    ],
)
def test_an_unrepeatable_learner_is_refused_with_the_cause(capsys, name, cause):
    learner = f"{DATA / 'learners' / 'unrepeatable.py'}:{name}"
    for _ in range(2):
        with pytest.raises(UserError, match=cause):
            Run("garbage", learner=learner).step()
    refused = command(capsys, *TRAIN, "--learner", learner)
    assert (refused.status, cause in refused.err) == (2, True)


def test_the_fingerprint_covers_imported_modules(learner_at):
    found = [load_plugin("learner", learner_at(rate)).fingerprint for rate in (0.1, 0.5, 0.1)]
    assert found[0] == found[2] != found[1]


@pytest.mark.slow
def test_a_changed_module_gives_a_saved_run_a_notice(learner_at, tmp_path):
    Run("garbage", learner=learner_at(0.1)).step(50).save(tmp_path / "run.symbio")
    with pytest.warns(UserWarning, match="The code of Mine has changed"):
        opened = Run.open(tmp_path / "run.symbio", learner=learner_at(0.5))
    assert opened.step().explain("a").tables[0].update.alpha == 0.5


@pytest.mark.slow
def test_force_retrains_after_a_module_changes(capsys, learner_at, tmp_path, monkeypatch):
    monkeypatch.setattr("sim.experiments.report.writing.render_picture", lambda _: {"svg": b""})
    train = *TRAIN, "--jobs", 1, "--out", tmp_path / "out", "--learner"
    old = digests(command(capsys, *train, learner_at(0.1)))
    assert "a different experiment" in command(capsys, *train, learner_at(0.5)).err
    new = digests(command(capsys, *train, learner_at(0.5), "--force"))
    truth = [
        Run("garbage", learner=learner_at(0.5), seed=seed).train(5).digest() for seed in (0, 1)
    ]
    assert old != new == truth


@pytest.mark.slow
def test_workers_get_the_modules_as_they_were_loaded(capsys, learner_at, tmp_path, monkeypatch):
    def once_the_files_are_gone(*_):
        for path in tmp_path.glob("*.py"):
            path.unlink()
        return False

    here = digests(command(capsys, *TRAIN, "--jobs", 1, "--learner", learner_at(0.5)))
    monkeypatch.setattr(workload, "BATCH_SECONDS", 0)
    monkeypatch.setattr(workers, "threads_will_do", once_the_files_are_gone)
    assert digests(command(capsys, *TRAIN, "--jobs", 2, "--learner", learner_at(0.5))) == here
    assert not list(tmp_path.glob("*.py"))
