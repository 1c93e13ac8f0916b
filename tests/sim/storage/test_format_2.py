"""Saved runs name their parts, so each world's and learner's rules can change on their own."""

import io
import json
import warnings

import numpy as np
import pytest

from sim.plugins.built_in import LEARNERS, WORLDS
from sim.scenarios.reading import load_scenario
from sim.storage.migrations.earlier_rules import rules_in_play
from symbiolab import Learner, Run, UserError
from tests.helpers import DATA, command, stored
from tests.sim.storage.files import edited_array, members_of, rewrite, write_members

LEARNER = """
import symbiolab

class Mine(symbiolab.Learner):
    settings = (symbiolab.Setting("beta", "", 0.1, high={high}),)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.symbio"


def opened_without_a_notice(path, **code):
    with warnings.catch_warnings(action="error"):
        return Run.open(path, **code)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("world", WORLDS)
def test_a_round_trip_keeps_everything(path, world, learner):
    run = Run(world, learner=learner, seed=2).train(5).step(3).steer(Run(world).actions[0], "b")
    run.save(path)
    opened = opened_without_a_notice(path)
    assert stored(opened._simulation) == stored(run._simulation)
    assert opened.explain("a") == run.explain("a")
    for step in run.steps + 250, 17:
        assert opened.seek(step).digest() == run.seek(step).digest()


def test_fields_and_tables_go_by_name_and_numpy_reads_them(path):
    run = Run("garbage").step(50)
    run.save(path)
    members = members_of(path)
    manifest = json.loads(members["run.json"])
    present = manifest["boards"][0]["present"]
    robots = np.load(io.BytesIO(members[f"{present}/agents.npy"]))
    assert (manifest["format"], robots["energy"].tolist()) == (
        2,
        [each.energy for each in run.agents],
    )
    assert {table["view"] for table in manifest["checkpoints"][present]["state"]["tables"]} == {
        "for A's benefit",
        "for B's benefit",
        "charging",
    }


@pytest.mark.parametrize(
    ("mended", "matters"),
    [("team", False), ("coins", False), ("symbiotic", True), ("q", True), ("garbage", True)],
)
def test_mending_one_rule_stops_only_the_runs_that_used_it_from_rewinding(
    path, monkeypatch, mended, matters
):
    run = Run("garbage").step(50).swap("q", "b").step(50).swap("symbiotic").step(50)
    run.save(path)
    code = (WORLDS | LEARNERS)[mended].code
    monkeypatch.setattr(code, "rules_version", code.rules_version + 1, raising=False)
    if matters:
        with pytest.warns(UserWarning, match=f"A rule of {mended} has been mended"):
            opened = Run.open(path)
        assert opened.digest() == run.digest()
        with pytest.raises(UserError, match="history starts at step 150"):
            opened.seek(70)
    else:
        assert opened_without_a_notice(path).seek(70).digest() == run.seek(70).digest()


def test_a_changed_learner_that_was_never_used_does_not_stop_rewinding(path, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(LEARNER.format(high=1))
    run = Run("goals", spare_learners=f"{file}:Mine").step(50)
    run.save(path)
    file.write_text(LEARNER.format(high=2))
    assert (
        opened_without_a_notice(path, learner=f"{file}:Mine").seek(9).digest()
        == run.seek(9).digest()
    )


@pytest.mark.parametrize("edited", [False, True], ids=["in the scenario", "by an edit"])
def test_a_narrowed_setting_is_named_as_the_cause(path, tmp_path, edited):
    file = tmp_path / "mine.py"
    file.write_text(LEARNER.format(high=1))
    run = Run("goals", learner=f"{file}:Mine", settings={} if edited else {"beta": 0.9})
    (run.set("beta", 0.9) if edited else run).save(path)
    file.write_text(LEARNER.format(high=0.5))
    with pytest.raises(
        UserError, match=r"Mine has changed.*beta must be a number from 0 to 0\.5"
    ) as caught:
        Run.open(path, learner=f"{file}:Mine")
    assert "damaged" not in str(caught.value).replace(str(path), "")


def test_the_largest_map_with_eight_agents(path):
    rows = ["abcdefgh".ljust(512, "*"), *["." * 511 + "#"] * 510, "12345678+".rjust(512, "*")]
    run = Run({"world": "garbage", "map": "\n".join(rows)}).step(260)
    run.save(path)
    opened = opened_without_a_notice(path)
    assert len(opened._simulation.world.lying("trash")) < 504 + 503
    for step in 260, 450, 30:
        assert opened.seek(step).digest() == run.seek(step).digest()


def present_members(path):
    members = members_of(path)
    present = json.loads(members["run.json"])["boards"][0]["present"]
    return members, [name for name in members if name.startswith(f"{present}/")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-8],
        lambda data: data + data[-8:],
        lambda data: data[::-1],
        None,
    ],
    ids=["empty", "cut", "longer", "no array", "missing"],
)
def test_any_damaged_member_is_refused(path, damage):
    Run("garbage", learner=["team", "sociality"]).step(150).save(path)
    members, names = present_members(path)
    opened = []
    for name in names:
        others = {each: data for each, data in members.items() if each != name}
        write_members(path, others | ({name: damage(members[name])} if damage else {}))
        try:
            Run.open(path)
        except UserError:
            continue
        opened.append(name)
    assert len(names) > 10
    assert opened == []


def test_a_run_saved_under_teams_first_rules_replays_and_goes_on_under_them(path):
    """B was swapped to team, trained, and made to forget. The figures are that version's."""

    def report(run):
        cells = [each.position for each in run.agents]
        return run.steps, cells, round(run.curve().score.sum(), 6)

    Run.open(DATA / "first-team.symbio").save(path)
    for run in Run.open(DATA / "first-team.symbio"), Run.open(path):
        digest = run.digest()
        assert report(run.seek(0).step(9011)) == (9011, [(0, 6), (1, 4), (0, 0), (1, 6)], 5872.2)
        assert run.digest() == digest
        assert report(run.step(2000)) == (11011, [(1, 4), (0, 6), (0, 1), (1, 6)], 8422.2)


def test_an_old_run_that_never_used_team_gets_todays(path):
    Run("garbage").step().save(path)
    rewrite(path, lambda manifest: manifest["rules"].update(team=1))
    run = Run.open(path).swap("team").step()
    assert run.explain("a").tables[0].name == "own condition"


@pytest.mark.slow
def test_a_users_learner_can_name_the_settings_that_bring_its_earlier_rules_back(path, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(LEARNER.format(high=1))
    Run("goals", learner=f"{file}:Mine").step(50).save(path)
    second = "    rules_version = 2\n    earlier_rules = {1: {'beta': 0.1}}\n"
    file.write_text(LEARNER.format(high=1).replace("0.1", "0.7") + second)
    opened = opened_without_a_notice(path, learner=f"{file}:Mine")
    assert opened.seek(0).setting("beta") == 0.1


@pytest.mark.parametrize(
    ("world", "settings", "version"),
    [
        ("goals", [], 1),
        ("garbage", [], 2),
        ("garbage", ["own_condition=false", "stranding_ends=false"], 1),
    ],
)
def test_stored_results_count_as_of_other_rules_only_where_team_has_changed(
    world, settings, version
):
    scenario = load_scenario(world).with_learners("team").with_assignments(settings)
    assert rules_in_play(scenario)["team"] == version


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:This run's history does not lead")
@pytest.mark.parametrize("world", WORLDS)
def test_any_edited_field_is_refused_or_the_run_goes_on(path, world):
    Run(world, learner="sociality").swap("team", "a").step(150).save(path)
    members, names = present_members(path)
    outcomes = []
    for name in (each for each in names if "/q." not in each and "symbiotic" not in each):
        table = np.load(io.BytesIO(members[name]))
        for field in (each for each in table.dtype.names if table[each].dtype == np.int64):
            for value in -(2**40), 2**40:
                write_members(path, members | {name: edited_array(members[name], field, value)})
                try:
                    run = Run.open(path)
                    str(run.explain("a")), run.values("a")
                    outcomes.append(run.step(120).steps - run.seek(run.steps - 120).steps)
                except UserError:
                    outcomes.append(None)
    assert set(outcomes) == {None, 120}


@pytest.mark.parametrize(
    "change",
    [{"rows": 10**12}, {"rows": -1}, {"agent": 2}, {"agent": -1}, {"view": "x"}, {"learner": "x"}],
    ids=str,
)
def test_an_edited_list_of_tables_is_refused(path, change):
    Run("garbage").step(50).save(path)
    rewrite(path, lambda manifest: manifest["checkpoints"][-1]["state"]["tables"][0].update(change))
    with pytest.raises(UserError, match="damaged"):
        Run.open(path)


def test_a_run_with_an_action_that_does_not_exist_is_damaged(capsys):
    found = command(capsys, "replay", DATA / "damaged" / "bad-action.symbio")
    assert (found.status, "damaged" in found.err, "no action -1" in found.err) == (2, True, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it["edits"][0]["edit"].update(action=-1),
        lambda it: it["edits"][0].update(episodes=6),
        lambda it: it["edits"][1]["edit"].update(value=101),
        lambda it: it["boards"][0]["bookmarks"][0].update(caption="\ud800"),
        lambda it: it["boards"][0]["bookmarks"][0].update(caption="x" * 241),
        lambda it: it.update(scene_edits=[[5, "a", "b", float("inf"), False]]),
        lambda it: it.update(parting=[2, 3]),
    ],
    ids=["action", "episodes", "gauge", "no text", "caption", "seconds", "parting"],
)
def test_so_is_one_with_any_other_edit_or_note_out_of_range(path, change):
    run = Run("garbage").step(5).steer("wait", "a").bookmark("here")
    run.set_energy(100, "a").save(path)
    opened_without_a_notice(path)
    rewrite(path, change)
    with pytest.raises(UserError, match="damaged"):
        Run.open(path)


def test_so_is_one_whose_agent_saw_what_no_sense_can_read(path):
    Run("commons").step(5).save(path)
    members, names = present_members(path)
    name = next(each for each in names if each.endswith("turns.npy"))
    write_members(path, members | {name: edited_array(members[name], "words", -1)})
    with pytest.raises(UserError, match="damaged"):
        Run.open(path)


def test_memory_is_saved_whatever_its_names_and_however_many(path):
    class Greek(Learner):
        starting_memory = {"α": 0.0} | {f"number_{each}": 0.0 for each in range(600)}

        def learn(self, step):
            step.memory["α"] += 0.5

    run = Run("goals", learner=Greek).step(3)
    run.save(path)
    assert opened_without_a_notice(path, learner=Greek)._simulation.memory(0)["α"] == 1.5
