"""Real processes: cores, kills, and a Dask cluster on loopback."""

import logging
import os
import socket
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from sim.experiments.design.conditions import Schedule
from sim.experiments.execution import workers, workload
from sim.experiments.execution.cluster import open_cluster
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from tests.helpers import ROOT, command, process, survivors
from tests.symbiolab.experiments.helpers import query

pytestmark = pytest.mark.usefixtures("no_figures")
SWEEP = (
    "sweep",
    "garbage",
    "--vary",
    "learner=q,symbiotic",
    "--episodes",
    30,
    "--seeds",
    6,
    "--json",
)
# This learner kills its process, once, when that process begins its `fatal_run`.
SABOTEUR = """
import os, pathlib, signal, sys
import symbiolab

class Saboteur(symbiolab.Learner):
    def end_episode(self, step):
        trigger = pathlib.Path(__file__).with_name("trigger")
        if os.getpid() != {spared} and step.agent == 0 and step.episodes == 0:
            sys.runs_begun = getattr(sys, "runs_begun", 0) + 1
            if sys.runs_begun == {fatal_run} and trigger.exists():
                trigger.unlink(missing_ok=True)
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
"""
# In a worker, this learner prints the parent's process id and then stays busy.
SLEEPER = """
import os, time
import symbiolab

class Sleeper(symbiolab.Learner):
    def end_episode(self, step):
        if os.getpid() != int(os.environ["PARENT"]):
            os.write(1, os.environ["PARENT"].encode() + b"\\n")
            time.sleep(600)
"""


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(workload, "BATCH_SECONDS", 0)


def results(done):
    """A process says only once that a learner runs in plain Python."""
    notices = [each for each in done.json["notices"] if "plain Python" not in each]
    return done.json | {"notices": notices}


def sabotaged(folder, spared, fatal_run):
    (folder / "saboteur.py").write_text(SABOTEUR.format(spared=spared, fatal_run=fatal_run))
    (folder / "trigger").touch()
    short = "--episodes", 1, "--set", "max_steps=5", "--seeds", 12, "--json"
    return "train", "goals", "--learner", f"{folder / 'saboteur.py'}:Saboteur", *short


@pytest.mark.parametrize("threads", [False, True], ids=["processes", "threads"])
def test_the_number_of_workers_changes_nothing(capsys, monkeypatch, threads):
    monkeypatch.setattr(workers, "threads_will_do", lambda *_: threads)
    assert command(capsys, *SWEEP, "--jobs", 2).json == command(capsys, *SWEEP, "--jobs", 1).json


def test_after_a_lost_worker_the_same_command_does_the_rest(capsys, tmp_path):
    train, out = sabotaged(tmp_path, os.getpid(), fatal_run=5), tmp_path / "out"
    lost = command(capsys, *train, "--jobs", 2, "--out", out)
    assert lost.status == 2
    assert "a worker was lost" in lost.err
    stored = len(query(out, "SELECT seed FROM runs"))
    resumed = command(capsys, *train, "--jobs", 1, "--out", out)
    assert f"stored already; {12 - stored} to do" in resumed.err
    assert results(resumed) == results(command(capsys, *train, "--jobs", 1))


@pytest.mark.slow
def test_after_a_kill_the_same_command_does_the_rest(capsys, tmp_path):
    train, out = sabotaged(tmp_path, os.getpid(), fatal_run=4), tmp_path / "out"
    # With no trials, each batch is one run and the only episodes are the runs' own.
    script = (
        "from sim.experiments.execution import workload; from symbiolab.cli import main\n"
        "from sim.running import simulation; simulation.check_repeatable = lambda *_: None\n"
        "workload.brief_trial = lambda *_: workload.RunTime(1, 1); main()"
    )
    assert process("-c", script, *train, "--jobs", 1, "--out", out).status not in (0, 1, 2)
    resumed = command(capsys, *train, "--jobs", 1, "--out", out)
    assert "3 runs are stored already; 9 to do" in resumed.err
    assert results(resumed) == results(command(capsys, *train, "--jobs", 1))


@pytest.mark.slow
def test_workers_end_with_a_parent_that_is_killed(tmp_path):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    script = (
        "import os; from sim.experiments.execution import workload\n"
        "from symbiolab.cli import main\n"
        "os.environ['PARENT'] = str(os.getpid()); workload.BATCH_SECONDS = 0; main()"
    )
    short = "--episodes", "1", "--set", "max_steps=5", "--seeds", "2", "--jobs", "2"
    learner = "--learner", f"{tmp_path / 'sleeper.py'}:Sleeper"
    arguments = sys.executable, "-c", script, "train", "goals", *learner, *short
    with subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.PIPE) as running:
        parent = psutil.Process(int(running.stdout.readline()))
        helpers = parent.children(recursive=True)
        parent.kill()
    assert len(helpers) >= 2
    assert survivors(helpers) == []


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(UserError, match="Install the same on all"):
        workers.train_batch(0, load_scenario("goals"), Schedule(), [0], "0.0.1")


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as started:
        yield started


@pytest.mark.slow
def test_a_cluster_gives_the_same_results_even_if_it_loses_a_worker(capsys, tmp_path, cluster):
    there = "--cluster", cluster.scheduler_address
    assert command(capsys, *SWEEP, *there).json == command(capsys, *SWEEP, "--jobs", 1).json
    train = sabotaged(tmp_path, os.getpid(), fatal_run=3)
    assert results(command(capsys, *train, *there)) == results(command(capsys, *train, "--jobs", 1))
    assert not (tmp_path / "trigger").exists()


@pytest.mark.slow
def test_a_run_that_the_cluster_gives_up_on_ends_the_command(capsys, tmp_path, cluster):
    cluster.scheduler.allowed_failures = 0
    train = sabotaged(tmp_path, os.getpid(), fatal_run=1)
    found = command(capsys, *train, "--cluster", cluster.scheduler_address)
    assert found.status == 2
    assert "its workers keep dying" in found.err


@pytest.mark.slow
def test_a_cluster_that_loses_every_worker_says_so_and_waits(cluster):
    told = []

    def notify(message):
        told.append(message)
        cluster.scale(1)

    with open_cluster(cluster.scheduler_address, "sim", notify) as opened:
        cluster.scale(0)
        while opened.thread_count():
            time.sleep(0.05)
        assert sorted(opened.share([partial(pow, 2, 3), partial(pow, 3, 2)])) == [8, 9]
    assert told[0].startswith("Waiting for workers")


def test_a_cluster_that_does_not_answer_is_reported(capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("sim.experiments.execution.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        found = command(capsys, "train", "goals", "--cluster", address)
    assert found.status == 2
    assert "no Dask scheduler answers" in found.err
