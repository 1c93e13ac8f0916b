"""Finished seeds are kept on disk, and a kept seed is never a stale one."""

import os
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from sim.compiling import cache
from sim.experiments.kept import runs
from sim.experiments.kept.keys import key_of
from sim.experiments.samples import Sample
from sim.history.playhead import LogEntry
from sim.plugins.loading import load_plugin
from sim.running.edits import ChangeSetting
from sim.running.simulation import Simulation
from sim.running.transfer import started_from, with_map
from sim.scenarios.reading import load_scenario, scenario_or_world
from sim.support import cache_files
from sim.worlds.contract.maps import Map
from tests.helpers import example

pytestmark = pytest.mark.usefixtures("keeping_seeds")

COINS = load_scenario("coins").with_assignments({"episodes": 3, "max_steps": 30})
LEARNER = """
import math, os, pathlib
import numpy as np
import symbiolab

HERE = __file__
{top}

class Mine(symbiolab.Learner):
    compiles = False

    def learn(self, step):
        step.update(rate={rate})
"""


def trained(scenario=COINS, seeds=(0,), **options):
    sample = Sample(scenario, scenario.episodes, **options)
    for seed in seeds:
        sample.train(seed)
    return sample


def kept(scenario=COINS, **options):
    sample = Sample(scenario, scenario.episodes, **options)
    sample.read_kept()
    return sample.runs


def files():
    return sorted(runs.folder().glob("*/*"))


@pytest.fixture
def mine(tmp_path):
    """Returns Coins with a learner whose rate is some expression."""
    (tmp_path / "rate.txt").write_text("0.5")

    def mine(rate, top=""):
        (path := tmp_path / "mine.py").write_text(LEARNER.format(rate=rate, top=top))
        return COINS.with_loaded([load_plugin("learner", f"{path}:Mine")]).with_learners("Mine")

    return mine


def globals_of(scenario):
    return vars(sys.modules[scenario.loaded[0].code.__module__])


def test_a_kept_seed_is_exactly_the_trained_one():
    (run,), (again,) = trained(seeds=[4]).runs, kept(replace(COINS, name="renamed"))
    np.testing.assert_equal(again._replace(curve=None), run._replace(curve=None))
    np.testing.assert_equal(vars(again.curve), vars(run.curve))


def test_a_seed_that_was_given_up_is_not_kept():
    Sample(COINS, 3).train(0, lambda: False)
    assert files() == []


def test_everything_that_can_change_a_run_changes_its_key():
    def warm(seed):
        return started_from(COINS, Simulation(COINS, seed).train(), [0], "same-name.symbio")

    start = warm(0).agents[0].start
    set_ups = [
        COINS,
        COINS.with_learners("symbiotic").with_strategies("selfish"),
        COINS.with_strategies("mutualism"),
        COINS.with_strategies("reciprocity"),
        COINS.with_strategies("1:0.001"),
        COINS.with_setting("b.alpha", 0.1000001),
        COINS.with_setting("owner_reward", -1),
        COINS.with_setting("outcome_episodes", 2),
        with_map(COINS, Map(("a...b",))),
        warm(0),
        warm(1),
        warm(0).with_plan(0, start=replace(start, leaning=start.leaning + 1)),
    ]
    keys = [key_of(each, 3) for each in set_ups] + [key_of(COINS, 4)]
    keys += [key_of(COINS, 3, [(at, ChangeSetting((0,), "alpha", 0.5))]) for at in (1, 2)]
    assert None not in keys
    assert len(set(keys)) == len(keys)
    assert key_of(warm(1), 3) in keys


def test_edits_are_kept_apart_from_plain_seeds():
    log = (LogEntry(30, 1, ChangeSetting((0,), "alpha", 0.5)),)
    trained(log=log)
    assert (len(kept()), len(kept(log=log))) == (0, 1)


def test_other_sources_or_rules_share_no_seed(monkeypatch, tmp_path):
    trained()
    assert key_of(replace(COINS, earlier_world=lambda code: code), 3) is None
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "another-release")
    assert kept() == []


def test_the_examples_are_kept_but_not_an_outside_policy():
    assert key_of(scenario_or_world(example("StagHunt")), 3)
    policy = load_plugin("learner", example("Linear"))
    assert key_of(COINS.with_loaded([policy]).with_learners("Linear"), 3) is None


@pytest.mark.parametrize(
    ("rate", "top", "change"),
    [
        ("RATE", "RATE = 0.5", "RATE = 0.25"),
        ("math.sqrt(half())", "RATES = [0.5]\ndef half(): return RATES[0] / 2", "RATES[0] = 1"),
        ("float(np.sum(RATES))", "RATES = np.array([0.5])", "RATES[0] = 1"),
        ("Rates.usual", "class Rates: usual = 0.5", "Rates.usual = 1"),
    ],
)
def test_a_value_that_users_code_reads_is_part_of_the_key(mine, rate, top, change):
    scenario = mine(rate, top)
    trained(scenario)
    assert len(kept(scenario)) == 1
    exec(change, globals_of(scenario))
    assert kept(scenario) == []


def test_an_edit_of_users_code_is_part_of_the_key(mine):
    trained(mine("0.5"))
    assert (len(kept(mine("0.5"))), len(kept(mine("0.25")))) == (1, 0)


@pytest.mark.parametrize(
    ("rate", "top"),
    [
        ("float(open(FILE).read())", "FILE = HERE.replace('mine.py', 'rate.txt')"),
        ("float(np.loadtxt(FILE))", "FILE = HERE.replace('mine.py', 'rate.txt')"),
        ("float(FILE.read_text())", "FILE = pathlib.Path(HERE).with_name('rate.txt')"),
        ("float(os.environ.get('RATE', 0.5))", ""),
        ("OPTIONS.rate", "import types\nOPTIONS = types.SimpleNamespace(rate=0.5)"),
        ("Options().rate", "class Options:\n    def __init__(self): self.rate = len(os.sep) / 2"),
        ("rate()", "def rate():\n    import os\n    return len(os.sep) / 2"),
        ("rate.value", "def rate(): pass\nrate.value = 0.5"),
    ],
)
@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_code_that_reads_what_cannot_be_hashed_is_not_kept(mine, rate, top):
    assert len(trained(mine(rate, top)).runs) == 1
    assert files() == []


def test_a_run_during_which_a_global_changed_is_not_kept(mine):
    scenario = mine("RATE", "RATE = 0.5")
    sample = Sample(scenario, 3)
    sample.train(0, lambda: globals_of(scenario).update(RATE=0.25) is None)
    assert (len(sample.runs), files()) == (1, [])


@pytest.mark.parametrize("harm", ["emptied", "cut", "changed", "swapped", "a folder"])
def test_a_damaged_file_is_passed_over(harm):
    trained(seeds=[0, 1])
    first, second = files()
    data = first.read_bytes()
    first.unlink()
    if harm == "a folder":
        first.mkdir()
    else:
        harmed = {"cut": data[:-8], "changed": data[:-1] + b"\1", "swapped": second.read_bytes()}
        first.write_bytes(harmed.get(harm, b""))
    assert [run.seed for run in kept()] == [1]
    assert len(trained().runs) == 1


def test_a_folder_that_cannot_be_written_to_does_no_harm():
    runs.folder().parent.mkdir(parents=True)
    runs.folder().write_text("in the way")
    assert (len(trained().runs), kept()) == (1, [])


def test_the_switch_stops_both_reading_and_writing(monkeypatch):
    trained()
    monkeypatch.setenv(runs.SWITCH, "0")
    trained(seeds=[1])
    assert (kept(), len(files())) == ([], 1)


def test_the_old_and_then_the_least_used_files_are_deleted(tmp_path):
    for name, days in {"a/old": 31, "b/read": 9, "b/unread": 5, "c/new": 1}.items():
        cache_files.write(path := tmp_path / "kept" / name, bytes(968))
        os.utime(path, (time.time() - days * 86_400,) * 2)
    cache_files.read(tmp_path / "kept/b/read")
    cache_files.prune(tmp_path / "kept", 2_500)
    left = sorted(each.name for each in (tmp_path / "kept").rglob("*"))
    assert left == ["b", "c", "new", "read"]


def test_keeping_a_seed_holds_the_folder_to_its_size(monkeypatch):
    trained()
    monkeypatch.setattr(runs, "MOST_BYTES", files()[0].stat().st_size * 2.5)
    monkeypatch.setattr(runs, "_WRITES_BETWEEN_PRUNINGS", 1)
    trained(seeds=range(1, 5))
    assert len(files()) == 2
