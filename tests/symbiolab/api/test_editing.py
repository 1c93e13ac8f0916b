"""Edits of the episode, of learned numbers and of the map."""

import numpy as np
import pytest

from sim.experiments.samples import Sample
from sim.history.timeline import Timeline
from sim.running.edits import Move, SetGauge
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_run
from sim.support.slicing import finish
from symbiolab import Run, UserError
from tests.helpers import command

WIDER = "a.*.1\n.+..2\nb.*.3\n..c.."


def garbage(picture="a..1\n.#+.", **settings):
    return Run({"world": "garbage", "map": picture}, settings=settings)


def steer(run, *actions):
    for action in actions:
        run.steer(action).step()
    return run


def test_a_moved_robot_goes_on_from_there_and_starts_the_next_episode_at_home():
    run = steer(garbage(max_steps=3).move("a", (1, 3)), "forward")
    assert run.agents[0].position == (0, 3)
    assert steer(run.train(1), "wait").agents[0].position == (0, 0)


def test_trash_that_is_put_down_is_seen_picked_up_and_gone_in_the_next_episode():
    run = steer(garbage(max_steps=3).put("trash", (0, 1)).put("Trash", (1, 0)), "right")
    assert run.explain("a").saw[0].count("trash") == 2
    assert steer(run, "forward").agents[0].held == 1
    assert "trash" not in steer(run.train(1), "wait").explain("a").saw[0]


def test_a_removed_charger_charges_nobody_until_the_next_episode():
    run = garbage(max_steps=2).move("a", (1, 2)).set_energy(50).remove((1, 2))
    assert steer(run, "wait").agents[0].energy == 50
    run.train(1).step().move("a", (1, 2)).set_energy(50, "a")
    assert steer(run, "wait").agents[0].energy == 60


def test_the_next_choice_sees_the_energy_that_was_set():
    assert "energy low" in garbage().step().set_energy(5).step().explain("a").saw


@pytest.mark.parametrize("learner", ["q", "symbiotic", "team"])
def test_a_typed_value_decides_the_next_choice_in_that_state(learner):
    run = Run({"world": "garbage", "map": "a..1"}, learner=learner, settings={"epsilon": 0})
    steer(run, "wait").set_value("left", 5000, "a").step()
    seen = run.explain("a")
    assert seen.actions[seen.action] == "left"
    assert (seen.means or seen.tables[seen.winner].values)[seen.action] == 5000


def test_a_typed_w_decides_the_next_aim():
    run = Run("goals", settings={"omega": 1}).train(3)
    for dear in 0, 1:
        run.set_memory("w", 1e6, "a", dear).set_memory("w", 1, "a", 1 - dear)
        assert run.step().explain("a").aim.goal == f"goal {2 - dear}"
        run.train(1)


EDITS = {
    "move": lambda run: run.move("a", (1, 0)),
    "put": lambda run: run.put("trash", (1, 1)),
    "remove": lambda run: run.remove((0, 5)),
    "energy": lambda run: run.set_energy(1, "b"),
    "value": lambda run: run.set_value("wait", 77.0, "a"),
    "memory": lambda run: run.set_memory("w", 3.5, "b", 1),
    "map": lambda run: run.set_map(WIDER, "wider"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_rewinds_replays_forks_saves_and_undoes(name, tmp_path, capsys):
    run = Run("garbage", learner=["symbiotic", "sociality"]).step(305)
    earlier, before = run.fork().seek(300).digest(), run.digest()
    edited = EDITS[name](run).digest()
    twin, later = run.fork(), run.step(400).digest()
    assert edited != before
    assert twin.step(400).digest() == later
    # The second of these steps back in place, through the journal of the tables.
    for step, digest in (305, edited), (300, earlier), (705, later), (300, earlier):
        assert run.seek(step).digest() == digest
    run.seek(500).save(path := tmp_path / "run.symbio")
    opened = Run.open(path)
    assert opened.step(205).digest() == later
    assert opened.seek(300).digest() == earlier
    assert command(capsys, "replay", path, "--json").json["matches_saved"]
    assert run.undo().digest() == before


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda run: run.move("a", (3, 5)), "is a wall"),
        (lambda run: run.move("a", (9, 0)), "rows 0 to 8"),
        (lambda run: run.move("a", (-1, 0)), "off the map"),
        (lambda run: run.move("a", (0.5, 0)), r"a cell is \(row, column\)"),
        (lambda run: run.move("a", run.agents[1].position), "B is in"),
        (lambda run: run.move(None, (1, 1)), "one at a time"),
        (lambda run: run.put("tash", (1, 1)), "Did you mean 'trash'"),
        (lambda run: run.put("trash", (0, 5)), r"not empty \(charger\)"),
        (lambda run: run.put("collecting place", (1, 1)), "Edit the map"),
        (lambda run: run.remove((3, 1)), "Edit the map"),
        (lambda run: run.remove((1, 1)), "nothing to remove"),
        (lambda run: run.set_energy(101), "from 0 to 100"),
        (lambda run: run.set_energy(1.5), "whole number"),
        (lambda run: run.set_gauge("held", 1), "unknown gauge"),
        (lambda run: run.set_value("wait", np.nan, "a"), "must be a number"),
        (lambda run: run.set_value("wait", 1, "a", "chargng"), "Did you mean 'charging'"),
        (lambda run: run.set_memory("w", 1, "a"), "symbiotic keeps no w"),
        (lambda run: run.set_map("a.*"), "has no collecting place"),
        (lambda run: run.set_map("a*1", "two\nlines"), "one line"),
    ],
)
def test_a_bad_edit_is_refused_and_leaves_no_trace(edit, cause):
    run = Run("garbage").step()
    before = run.digest()
    with pytest.raises(UserError, match=cause):
        edit(run)
    assert run.digest() == before
    with pytest.raises(UserError, match="nothing to undo"):
        run.undo()


def test_edits_that_do_not_fit_the_moment_or_the_world_are_refused():
    with pytest.raises(UserError, match="episode 1 is over"):
        Run("garbage").train(1).set_energy(5)
    with pytest.raises(UserError, match="no choice yet"):
        Run("garbage").set_value("wait", 1, "a")
    with pytest.raises(UserError, match="no energy in the goals world"):
        Run("goals").set_energy(5)
    with pytest.raises(UserError, match="only the world's rules"):
        Run("coins").put("coin", (1, 1))
    settled = Run("goals").steer("left", "a").step().steer("left", "a").step()
    with pytest.raises(UserError, match="settled on goal 1"):
        settled.move("a", (0, 0))


def test_a_drag_is_one_edit():
    timeline = Timeline(Simulation(load_scenario("garbage")))
    timeline.advance(1)
    for edits in (
        [Move((0,), (1, c)) for c in range(3)],
        [SetGauge((0,), "energy", n) for n in (9, 8)],
    ):
        for number, edit in enumerate(edits):
            timeline.edit(edit, continuing=number > 0)
    assert [entry.edit for entry in timeline.log] == [Move((0,), (1, 2)), edits[-1]]
    finish(timeline.undoing())
    assert len(timeline.log) == 1


def test_another_map_keeps_the_curve_the_tables_and_what_was_changed_since_the_start():
    run = Run("garbage").swap("team", "b").set("max_steps", 50).set("b.alpha", 0.2).train(30)
    scores = run.curve().score
    run.set_map(WIDER, "wider")
    assert [each.learner for each in run.agents] == ["symbiotic", "team", "team"]
    assert (run.setting("max_steps"), run.setting("b.alpha")) == (50, 0.2)
    assert np.array_equal(run.curve().score[:, :2], scores)
    assert (run.scenario.name, run.values("a").max() > 0) == ("wider", True)
    assert (len(run.step(10).seek(100).agents), run.scenario.name) == (2, "garbage")


def test_an_edit_of_an_agent_that_a_map_added_is_saved_and_left_out_of_other_seeds(tmp_path):
    run = Run("garbage").train(2).set_map(WIDER).step().set_energy(3, "c").train(2)
    run.save(path := tmp_path / "run.symbio")
    assert Run.open(path).seek(0).seek(run.steps).digest() == run.digest()
    timeline = open_run(path).timeline
    sample = Sample(timeline.simulation.first_scenario, 4, log=timeline.log)
    sample.train(1)
    assert sample.runs[0].curve.score.shape == (4, 3)


def test_an_apple_put_on_a_dead_tree_brings_its_grove_back():
    run = Run({"world": "commons", "map": "a**\n...", "settings": {"regrow": 1}})
    for action in "right", "right", "down":
        run.steer(action).step()
    world = run._simulation.world
    assert world.present_count("dead tree") == 2
    run.put("apple", (0, 1)).steer("stay").step()
    assert run._simulation.world.present_count("apple") == 2
