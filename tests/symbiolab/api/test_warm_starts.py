"""Agents start from what they learned in other runs, and such a run is like any other."""

import pickle
import shutil
import zipfile

import numpy as np
import pytest

from render.seeds.progress import is_untrained
from sim.engine.tables import table_parts, visited_rows
from sim.experiments.samples import Sample
from sim.history.set_ups import branch_of, set_up_names
from sim.history.timeline import Timeline
from sim.inspection.questions.provenance import ValueOrigin
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.maps.random_maps import random_scenario
from sim.support.slicing import finish
from symbiolab import Learner, Run, UserError, sweep
from tests.helpers import DATA, command
from tests.symbiolab.experiments.helpers import digest_opened_by


@pytest.fixture(scope="module")
def donor():
    return Run("garbage", learner="team", seed=3, settings={"b.alpha": 0.3}).train(150)


@pytest.fixture
def saved(donor, tmp_path):
    donor.save(tmp_path / "donor.symbio")
    return tmp_path / "donor.symbio"


def learned(run, agent):
    rows = visited_rows(run._simulation.state.tables)
    own = rows[table_parts(rows["table"])[1] == agent]
    return own["key"].tolist(), own["values"].tolist()


@pytest.mark.parametrize("learner", ["q", "symbiotic", "sociality", "team"])
@pytest.mark.parametrize("world", ["goals", "garbage"])
def test_every_learner_plays_as_it_did(world, learner):
    first = Run(world, learner=learner).train(200)
    second = Run(world, start_from=first, seed=1)
    assert (second.steps, second.agents[1].learner) == (0, learner)
    assert learned(second, 1) == learned(first, 1) != ([], [])
    assert second.setting("epsilon") == first.setting("epsilon")


@pytest.mark.parametrize("learner", ["sociality", "team"])
def test_the_goal_that_an_agent_prefers_travels(learner):
    first = Run("goals", learner=learner).train()
    outcomes = [Run("goals", start_from=first, seed=seed).outcome() for seed in range(5)]
    assert outcomes == [first.outcome()] * 5


def test_one_agent_starts_from_a_run_and_what_is_given_wins(donor):
    run = Run("garbage", start_from={"b": donor})
    assert [each.learner for each in run.agents] == ["symbiotic", "team"]
    assert (learned(run, 0), learned(run, 1)) == (([], []), learned(donor, 1))
    assert (run.setting("a.alpha"), run.setting("b.alpha")) == (0.1, 0.3)
    run = Run("garbage", start_from=donor, settings={"epsilon": 0.5}, strategy="harm")
    assert (run.setting("b.epsilon"), run.agents[1].strategy) == (0.5, "harm")


def test_training_leaves_the_start_and_its_run_alone(donor):
    before, run = donor.digest(), Run("garbage", start_from=donor)
    first = run.digest()
    assert run.train(5).seek(0).digest() == first == Simulation(run.scenario).digest()
    assert Simulation(pickle.loads(pickle.dumps(run.scenario))).digest() == first
    assert donor.digest() == before


def test_a_saved_run_needs_no_other_file_and_replays_from_its_start(capsys, saved, tmp_path):
    other = random_scenario("garbage", 1, rows=12)
    run = Run(other, start_from=saved).train(5).swap("q", "a").forget().train(5)
    run.swap("team").train(5).save(path := tmp_path / "second.symbio")
    saved.unlink()
    opened = Run.open(path)
    assert opened.scenario == run.scenario
    assert list(opened.scenario.starts) == [0]
    assert opened._simulation.first_scenario == run._simulation.first_scenario
    assert command(capsys, "replay", path, "--json").json["digest"] == run.digest()
    assert opened.seek(3).digest() == run.seek(3).digest()

    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(saved, "w") as cut:
        for name in set(whole.namelist()) - {"starts/1/rows.npy"}:
            cut.writestr(name, whole.read(name))
    with pytest.raises(UserError, match="not a whole saved run"):
        Run.open(saved)


@pytest.mark.parametrize("forgotten", [False, True])
def test_the_windows_other_seeds_are_those_of_the_set_up_on_show(saved, forgotten):
    run = Run("garbage", start_from=saved).train(2)
    set_up = current_scenario((run.forget() if forgotten else run)._simulation)
    assert ("from donor" in set_up_names([set_up])[0].title) != forgotten
    (sample := Sample(set_up, 10)).train(7)
    board = Timeline(Simulation(first := run._simulation.first_scenario))
    steps = sample.runs[0].steps
    finish(board.switching(branch_of(first, set_up, 7, steps), steps))
    blank = {"learner": "team", "settings": {"b.alpha": 0.3}}
    alone = Run("garbage", seed=7, **(blank if forgotten else {"start_from": saved})).train(10)
    assert board.simulation.digest() == alone.digest()
    assert np.array_equal(sample.runs[0].curve.score, alone.curve().score)


def test_a_value_that_was_brought_is_not_called_the_initial_one():
    run = Run("goals", start_from=Run("goals", learner="q").train()).step()
    assert run.follow_value("a").origin is ValueOrigin.BROUGHT


@pytest.mark.slow
def test_an_experiment_takes_it_to_workers_and_resumes(capsys, saved, tmp_path, worker_processes):
    options = "--episodes", 5, "--seeds", 2, "--jobs", 2, "--out", tmp_path / "out", "--json"
    train = "train", "garbage", "--from", f"b={saved}", "--set", "gamma=0.8", *options
    runs = command(capsys, *train).json["runs"]
    for run in runs:
        alone = Run("garbage", start_from={"b": saved}, seed=run["seed"], settings={"gamma": 0.8})
        assert run["digest"] == alone.train(5).digest() == digest_opened_by(run["command"])
    assert "2 runs are stored already" in command(capsys, *train).err
    Run("garbage", learner="team").train(1).save(saved, force=True)
    assert "holds a different experiment" in command(capsys, *train).err


@pytest.mark.parametrize(
    "arguments",
    [
        "window garbage --frames 2 --layout watch --folder . --json",
        "explain garbage --step 1",
        "log garbage --steps 2 -o log.csv",
        "record garbage --steps 1 --size 320x180 -o still.png",
        "storyboard garbage --train 2 -o film.toml",
        "sweep garbage --vary alpha=0,0.1 --seeds 1 --episodes 1",
        "tournament garbage --strategies harm,altruism --seeds 1 --episodes 1",
    ],
)
def test_every_command_that_takes_a_scenario_reads_it(capsys, saved, monkeypatch, arguments):
    monkeypatch.chdir(saved.parent)
    missing = command(capsys, *arguments.split(), "--from", "none.symbio")
    assert (missing.status, "--from: none.symbio" in missing.err) == (2, True)
    assert command(capsys, *arguments.split(), "--from", saved).status == 0


def test_a_run_of_the_release_and_a_learner_of_ones_own_travel(capsys, tmp_path):
    shutil.copytree(DATA / "released", tmp_path, dirs_exist_ok=True)
    train = "train", "goals", "--from", tmp_path / "goals-python.symbio", "--episodes", 2, "--json"
    assert "a file never loads code" in command(capsys, *train).err
    own = "--learner", f"{tmp_path / 'hysteretic.py'}:Hysteretic"
    (run,) = command(capsys, *train, *own, "--save", tmp_path / "on.symbio").json["runs"]
    assert digest_opened_by(run["command"]) == run["digest"]
    assert command(capsys, "replay", tmp_path / "on.symbio", *own).status == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("train goals --from RUN", "learned in the garbage world"),
        ("train garbage --from RUN --learner q", "learned with team, which q cannot use"),
        ("sweep garbage --from RUN --vary learner=team,q", "which q cannot use"),
        ("train garbage --from c=RUN", "unknown agent"),
        ("train garbage --from RUN --from RUN", "two runs are given for all agents"),
        ("explain RUN --from RUN", "is a saved one"),
        ("record sociality -o x.png --from RUN", "takes no --from"),
    ],
)
def test_a_start_that_cannot_be_is_refused(capsys, saved, arguments, words):
    found = command(capsys, *(each.replace("RUN", str(saved)) for each in arguments.split()))
    assert found.status == 2
    assert words in found.err


def test_an_agent_that_the_run_lacks_is_refused(donor):
    with pytest.raises(UserError, match="it has no agent c"):
        Run(random_scenario("garbage", 0, agents=3), start_from=donor)


def test_the_window_does_not_call_them_untrained(donor):
    run = Run("garbage", start_from={"b": donor})
    assert [is_untrained(Simulation(run.scenario), agent) for agent in (0, 1)] == [True, False]


def test_tables_that_would_go_unread_are_refused():
    first = Run("goals", learner="q").train(5)
    with pytest.raises(UserError, match="no table of a from an unsaved run"):
        Run("goals", start_from=first, settings={"view": "own"})


def test_agents_who_share_their_tables_travel_together():
    class Shared(Learner):
        shared_tables = True

    first, second = (Run("goals", learner=Shared, seed=seed).train(5) for seed in (0, 1))
    assert learned(Run("goals", start_from=first), 0) == learned(first, 0)
    with pytest.raises(UserError, match="share their tables"):
        Run("goals", start_from={"a": first, "b": second})


def test_a_sweep_varies_the_start_on_each_scenario(donor):
    starts, scenarios = [None, "pretrained", donor], ["garbage", "own-backyard"]
    results = sweep(vary={"start_from": starts, "scenario": scenarios}, seeds=1, episodes=3)
    assert [each["start_from"] for each in results.runs[::2]] == ["none", "pretrained", "run"]
    alone = (
        Run(name, start_from=start, settings={"episodes": 3})
        for start in starts
        for name in scenarios
    )
    found = [each["digest"] for each in results.to_json()["runs"]]
    assert found == [each.train().digest() for each in alone]


def test_a_start_of_none_drops_the_network_that_a_scenario_has(capsys):
    arguments = (
        "sweep city --vary from=none,pretrained --population 9 --episodes 1 --seeds 1 --json"
    )
    runs = command(capsys, *arguments.split()).json["runs"]
    assert [each["settings"].get("from") for each in runs] == [None, "pretrained"]
