"""What was stored before a world was mended stays whole, and never mixes with today's runs."""

import pickle
import sqlite3
from contextlib import closing

import pytest

from sim.plugins.loading import load_plugin
from sim.scenarios.reading import default_scenario
from sim.storage.migrations.earlier_rules import rules_in_play
from symbiolab import Run
from tests.helpers import DATA, command, example

PASTURE = f"{DATA / 'pasture.py'}:Pasture"
TRAIN = "train", "commons", "--episodes", 2, "--jobs", 1, "--json"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Return two runs of the first commons, as the second release stored them."""
    monkeypatch.setattr("sim.experiments.report.writing.write_report", lambda *_: None)
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript((DATA / "results" / "commons.sql").read_text("utf-8"))
    return tmp_path


def digests(result):
    return [run["digest"] for run in result.json["runs"]]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("name", "world", "digest"),
    [("pasture", PASTURE, "bf41ac78fa78b427"), ("first-commons", None, "9ff4472b4ace6e6d")],
    ids=["no senses", "commons"],
)
def test_a_run_with_a_new_seed_and_a_new_map_replays_and_goes_on(tmp_path, name, world, digest):
    """The digests are those that the second release came to, 300 steps on."""
    Run.open(DATA / f"{name}.symbio", world=world).save(tmp_path / "again.symbio")
    run = Run.open(tmp_path / "again.symbio", world=world)
    assert run.seek(0).step(600).digest().startswith(digest)
    in_a_worker = pickle.loads(pickle.dumps(run._simulation))
    in_a_worker.advance(200)
    assert in_a_worker.digest() == run.step(200).digest()


def test_a_finished_folder_opens_with_a_notice_and_takes_no_new_runs(capsys, folder):
    found = command(capsys, *TRAIN, "--seeds", 2, "--out", folder)
    assert "made under other rules" in found.err
    assert set(digests(found)).isdisjoint(digests(command(capsys, *TRAIN, "--seeds", 2)))
    assert command(capsys, *TRAIN, "--seeds", 3, "--out", folder).status == 2


@pytest.mark.parametrize(
    "meanwhile", [(), ("--seed", 5), ("--learner", "team")], ids=["nothing", "seeds", "learner"]
)
def test_force_never_takes_an_old_run_for_a_new_one(capsys, folder, meanwhile):
    if meanwhile:
        assert command(capsys, *TRAIN, *meanwhile, "--out", folder, "--force").json
    forced = command(capsys, *TRAIN, "--seeds", 6, "--out", folder, "--force")
    assert digests(forced) == digests(command(capsys, *TRAIN, "--seeds", 6))


@pytest.mark.parametrize(
    ("world", "settings", "version"),
    [(example("StagHunt"), [], 2), (PASTURE, [], 2), (PASTURE, ["view=own"], 1)],
    ids=["nearest", "no senses", "view given"],
)
def test_results_of_a_users_world_are_of_other_rules_only_where_it_was_mended(
    world, settings, version
):
    scenario = default_scenario(load_plugin("world", world)).with_assignments(settings)
    assert rules_in_play(scenario)["own worlds"] == version
