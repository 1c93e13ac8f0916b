"""A user's world has all that a built-in one has."""

import re
from pathlib import Path

import numpy as np
import pytest

import symbiolab
from sim.running.simulation import Simulation
from sim.running.transfer import carried_over, lost_tables, with_map
from sim.scenarios.maps.draft import MapDraft
from symbiolab import Action, LearnerError, Run, Sense, Setting, Task, Thing, UserError
from tests.helpers import DATA, command, example, place_of, shell_words, stored
from tests.sim.worlds import specimens

STAG_HUNT = example("StagHunt")
WELL, SLOW_WELL, CLOCK = (f"{specimens.__file__}:{name}" for name in ("Well", "SlowWell", "Clock"))
each_world = pytest.mark.parametrize(
    "world", [STAG_HUNT, WELL, SLOW_WELL, CLOCK], ids=lambda given: given.rpartition(":")[2]
)


def test_the_stag_needs_two_hunters_and_a_hare_one():
    run = Run({"world": "StagHunt", "map": "asb\n*..\n..."}, world=STAG_HUNT)
    alone = run.fork().steer("right", "a").steer("stay", "b").step()
    assert [each.score for each in alone.agents] == [-0.5, 0]
    assert "was gored" in alone.explain("a").events
    hare = run.fork().steer("down", "a").steer("stay", "b").step()
    assert [each.score for each in hare.agents] == [1, 0]
    run.steer("right", "a").steer("left", "b").step()
    assert [each.score for each in run.agents] == [5, 5]
    ((row, column, _),) = run._simulation.world.lying("stag")
    assert (row, column) != (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["sociality", "symbiotic", "team"])
def test_a_world_with_tasks_takes_every_learner_in_mid_run(learner):
    run = Run(STAG_HUNT).step(150)
    before = run.values("b")
    found = run.swap(learner, "b").step(300).explain("b")
    assert found.learner == learner
    assert [table.name for table in found.tables][-2:] == ["for the stag", "for hares"]
    assert run.values("b").max() > 0
    assert run.swap("q", "b").setting("b.epsilon") == 0.05
    assert np.array_equal(run.seek(150).swap("q", "b").values("b"), before)


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["sociality", "symbiotic"])
def test_a_learner_that_needs_tasks_is_refused_with_the_reason(capsys, learner):
    reason = f"{learner} keeps a table for each task or goal, and the Well world declares none"
    run = Run(WELL).step(5)
    with pytest.raises(UserError, match=reason):
        run.swap(learner)
    assert run.step(5).digest() == Run(WELL).step(10).digest()
    with pytest.raises(UserError, match=reason):
        Run(WELL, learner=learner)
    refused = command(capsys, "train", WELL, "--learner", learner)
    assert (refused.status, reason in refused.err) == (2, True)


def test_a_learner_that_needs_a_sense_is_refused_where_it_is_lacking():
    class Punctual(symbiolab.Learner):
        required_senses = ("hour",)

    assert Run(CLOCK, learner=Punctual).agents[0].learner == "Punctual"
    with pytest.raises(UserError, match="needs the sense 'hour', which the Well world lacks"):
        Run(WELL, learner=Punctual)


def test_its_words_reach_the_explanation_and_the_status():
    run = Run(WELL)
    for _ in range(4):
        run.steer("haul", "a").steer("rest", "b").step()
    found = run.explain("a")
    assert (found.actions, found.saw) == (("haul", "rest"), ["height 3", "strength 0"])
    assert "It tried to haul, but was too weary to haul." in str(found)
    assert (run.explain("b").did, run.agents[0].others) == ("rested", {"strength": 0})


def test_a_true_ending_has_no_next_value():
    run = Run(WELL, settings={"depth": 2, "initial_value": 5}).steer("haul").step()
    update = run.explain("a").tables[0].update
    assert (run.episodes, update.next_value, update.target) == (1, None, 1)
    assert run.curve().hauls.tolist() == [[1, 1]]


@pytest.mark.slow
def test_twelve_actions_are_learned_and_a_forbidden_one_is_never_taken():
    run = Run(CLOCK, settings={"epsilon": 1, "gamma": 0})
    taken = set()
    for step in range(220):
        found = run.step().explain("a")
        assert found.tables[0].values[(step - 1) % 11] is None
        taken.add((found.action - step) % 11 if found.action < 11 else "pass")
    assert taken == {*range(10), "pass"}
    assert run.train(30).set("epsilon", 0).train(1).agents[0].score == 100
    assert run.values("a").shape == (1, 3, 1, 12)


def test_its_events_and_gauges_are_breakpoints():
    run = Run(WELL)
    assert run.run_until("b.strength-below=2")
    assert [
        each.agents[1].others["strength"] for each in (run.fork().seek(run.steps - 1), run)
    ] == [2, 1]
    assert run.run_until("a.weary")
    assert run.explain("a").failure == "was too weary to haul"
    with pytest.raises(UserError, match="stranded cannot happen in the Well world"):
        run.run_until("stranded")


@each_world
def test_it_rewinds_and_saves_and_a_file_never_loads_it(capsys, tmp_path, world):
    path, run = tmp_path / "run.symbio", Run(world, seed=3).step(130)
    early = run.digest(), str(run.explain("b"))
    run.step(20).set("alpha", 0.5).step(100).save(path)
    with pytest.raises(UserError, match=r"never loads code.*world='\w+\.py:"):
        Run.open(path)
    opened = Run.open(path, world=world)
    assert str(opened.explain("a")) == str(run.explain("a"))
    assert (
        command(capsys, "replay", path, "--world", world, "--json").json["digest"] == run.digest()
    )
    assert opened.step(200).digest() == run.step(200).digest()
    assert (opened.seek(130).digest(), str(opened.explain("b"))) == early


def test_its_own_fields_are_in_the_digest():
    digests = {Simulation(Run(WELL).scenario).digest()}
    for change in (
        lambda world: setattr(world, "height", 1),
        lambda world: setattr(world.agents[1], "strength", 1),
        lambda world: world.ever_hauled.fill(1),
    ):
        run = Simulation(Run(WELL).scenario)
        change(run.world)
        digests.add(run.digest())
    assert len(digests) == 4


def test_a_scenario_file_never_loads_a_world(capsys, tmp_path):
    path = tmp_path / "deep.toml"
    path.write_text(f"world = '{WELL}'\nmap = 'aob'")
    assert "never loads code" in command(capsys, "explain", path).err
    path.write_text("world = 'Well'\nmap = 'aobc'\n[settings]\ndepth = 20")
    assert "--world FILE.py:Class" in command(capsys, "explain", path).err
    found = command(capsys, "explain", path, "--world", WELL, "--step", 1, "--json").json
    assert len(found["explanations"]) == 3


def test_a_world_that_cannot_be_compiled_gives_the_same_run():
    slow, quick = (Run(each).train(20) for each in (SLOW_WELL, WELL))
    assert [each.scenario.world_plugin.runs_plain for each in (slow, quick)] == [True, False]
    assert np.array_equal(slow.values("a"), quick.values("a"))
    assert slow.curve().hauls.tolist() == quick.curve().hauls.tolist()
    notice = slow.scenario.world_plugin.discoveries.notice
    assert f"{place_of(specimens, 'return any(')}: it uses a generator" in notice


@pytest.mark.parametrize("world", [WELL, SLOW_WELL], ids=["compiled", "plain"])
def test_an_error_in_a_rule_names_its_line_and_leaves_the_last_whole_step(world):
    run, whole = (Run(world, settings={"snap_at": 777}) for _ in range(2))
    with pytest.raises(LearnerError, match=f"{place_of(specimens, 'self.step + 8')}: IndexError"):
        run.train(1000)
    assert stored(run._simulation) == stored(whole.step(776)._simulation)
    assert run.set("snap_at", -1).step(5).steps == 781


def test_an_edited_map_keeps_what_was_learned():
    run = Simulation(Run(STAG_HUNT).scenario).train(20)
    draft = MapDraft(run.scenario.world_plugin, run.scenario.map)
    draft.resize(6, 7)
    draft.paint([(5, 5), (5, 6)], "*")
    draft.add_agent()
    assert draft.problems == []
    edited = with_map(run.scenario, draft.map)
    moved = carried_over(run, edited)
    assert (lost_tables(run, edited), moved.episodes, len(moved.agents)) == (0, 20, 3)
    values = [each.state.tables.rows["values"][: each.state.tables.used] for each in (run, moved)]
    assert set(values[0].ravel()) == set(values[1].ravel()) != {0}
    assert len(moved.world.lying("hare")) == 4
    assert moved.train(2).episodes == 22
    draft.paint([(1, 1)], "+")
    assert "s stag, * hare" in draft.problems[0]


def test_a_random_map_has_its_things_and_plays(capsys, tmp_path):
    path = tmp_path / "wood.toml"
    options = "--things", "hares=5", "--walls", 4, "--agents", 3, "--rows", 6, "-o", path
    assert command(capsys, "random-map", STAG_HUNT, *options).status == 0
    run = Run(path, world=STAG_HUNT).train(1)
    counts = [len(run.scenario.map.find(mark)) for mark in "*s#"]
    assert (counts, len(run.agents), run.steps) == ([5, 1, 4], 3, 100)


@pytest.mark.parametrize("world", [STAG_HUNT, SLOW_WELL], ids=["compiled", "plain"])
def test_workers_train_it_as_this_process_does(capsys, worker_processes, world):
    found = command(
        capsys, "train", world, "--episodes", 3, "--seeds", 2, "--jobs", 2, "--json"
    ).json
    expected = [Run(world, seed=seed).train(3).digest() for seed in range(2)]
    assert [run["digest"] for run in found["runs"]] == expected
    assert shell_words(found["runs"][0]["command"])[1].endswith(Path(world).name)


def test_a_sweep_varies_its_setting_and_reports_its_tallies(capsys, tmp_path, worker_processes):
    options = "--vary", "depth=2,20", "--episodes", 5, "--seeds", 2, "--jobs", 2, "--out", tmp_path
    runs = command(capsys, "sweep", WELL, *options, "--json").json["runs"]
    assert [run["measures"]["hauls"] >= 20 for run in runs] == [False, False, True, True]
    assert "depth=20" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_tournament_plays_it(capsys, worker_processes):
    options = "--episodes", 2, "--seeds", 1, "--jobs", 2, "--json"
    runs = command(capsys, "tournament", STAG_HUNT, *options).json["runs"]
    assert len({run["digest"] for run in runs}) == 36


@each_world
@pytest.mark.filterwarnings("error")
def test_it_passes_pettingzoos_own_tests(world):
    zoo = pytest.importorskip("pettingzoo.test")
    environment = symbiolab.parallel_env(world, max_steps=40)
    zoo.parallel_api_test(environment, 100)
    zoo.parallel_seed_test(lambda: symbiolab.parallel_env(world, max_steps=40), 100)
    assert environment.action_space("agent_0").n == len(Run(world).actions)


def test_in_a_world_with_no_senses_q_sees_its_own_cell():
    run = Run(f"{DATA / 'pasture.py'}:Pasture").train(100)
    assert run.step().explain("a").tables[0].name == "own cell"
    assert min(run.outcome()["reward"]) > 60  # of 100 steps, where walking at random earns 12


def test_a_world_can_give_q_its_own_cell_by_default():
    world = faulty(senses=lambda self: [Sense("far", 0, 1)], setting_defaults={"view": "own"})
    assert Run(world).setting("view") == "own"
    assert Run(world, settings={"view": "full"}).setting("view") == "full"


def faulty(**members):
    return type("Faulty", (symbiolab.World,), {"default_map": "a.b"} | members)


def plain_faulty(**members):
    """Return a world that cannot be compiled, which saves the time of compiling it."""

    def act(self):
        any(each for each in ())

    return faulty(act=act, judged_by_outcome=True, **members)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"default_map": "a.x"}, "default_map: line 1, character 3 is 'x'"),
        ({"actions": (Action("up", heading=0),)}, "the last action must be one that does nothing"),
        ({"actions": tuple(Action(str(each)) for each in range(33))}, "up to 32 Action"),
        ({"legend": (Thing("ant", "a"),)}, "each thing needs characters of its own"),
        ({"headline": "apples"}, "'apples' is not one of its tallies"),
        ({"pay": lambda self: None}, "every world has a 'pay' already"),
        ({"default_map": ["a.b"]}, "default_map must be text"),
        ({"setting_defaults": (("slip", 1),)}, "setting_defaults must be a dict"),
        ({"rules_version": "2"}, "rules_version must be a whole number"),
        ({"settings": (Setting("k", "", 1, choices=(1, 2)),)}, "`choices` must be a list of texts"),
        ({"settings": (Setting("k", "", 1, 0.5, 2.5),)}, "write the default as in 1.0"),
        ({"status": lambda self: {}}, "as in: def status(self, agent)"),
        ({"check_map": lambda self, layout: None}, "@classmethod def check_map(cls, layout)"),
        ({"tasks": lambda self: [Task("look", ())] * 2}, "two of its tasks have the same name"),
        ({"seen": []}, "seen could change"),
        ({"setting_defaults": {"gama": 1}}, "Did you mean 'gamma'"),
        ({"senses": lambda self: [Sense("far", 1, 2)]}, "the range of far must hold 0"),
        ({"tasks": lambda self: [Task("look", ("far",))]}, "unknown sense 'far'"),
    ],
)
def test_a_bad_declaration_is_refused(members, words):
    with pytest.raises(UserError, match=re.escape(words)):
        Run(faulty(**members))


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"act": lambda self: self.pay(self.agents[0], 2, 1.0)}, "pay takes an agent's number"),
        ({"act": lambda self: self.pay(0, 0, 1.0)}, "in pay, `causer` must be an agent itself"),
        ({"act": lambda self: self.pay(*self.agents, 1.0)}, "such as agent.index, not an agent"),
        ({"act": lambda self: self.pay(self.agents[0], 0, "1")}, "must be a number, not '1'"),
        ({"act": lambda self: self.move(1)}, "in move, `agent` must be an agent itself"),
        ({"act": lambda self: self.distance(*self.agents)}, "in distance, `cell` must be a cell"),
        ({"act": lambda self: self.agents_in((0, 0))}, "or self.cell_at(row, column), not (0, 0)"),
        ({"sense": lambda self, agent: self.set_sense(agent, "row", 0.0)}, "a whole number, not"),
        ({"sense": lambda self, agent: self.forbid(agent, "up")}, "the action's number"),
        ({"sense": lambda self, agent: (1, 2)}, "sense must return nothing"),
        ({"may_see_change": lambda self, agent: None}, "must return True or False"),
        ({"act": lambda self: self.put(self.agents[0].cell, "hare")}, "no thing 'hare'"),
        ({"act": lambda self: self.clear(-5)}, "-5 is not a cell of this map"),
        ({"act": lambda self: self.note(self.agents[0], "won")}, "no event 'won'"),
        ({"act": lambda self: setattr(self, "n", 1)}, "self.n would be lost"),
        ({"sense": lambda self, agent: self.set_sense(agent, "row", 5)}, "not declared to reach 5"),
        ({"sense": lambda self, agent: self.forbid(agent, 4)}, "any action but the last, not 4"),
    ],
)
def test_a_rule_that_misuses_the_board_is_told_where(members, words):
    run = Simulation(Run(faulty(**members)).scenario)
    run.kept_plain = frozenset({"Faulty"})
    with pytest.raises(LearnerError, match=rf"test_own_worlds.py, line \d+: .*{re.escape(words)}"):
        run.advance(1)
    assert run.step == 0


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ('Sense("x", -1.0, 1.0)', "`low` must be a whole number (scale and round"),
        ('Sense("x", 1, 2)', "the range of x must hold 0"),
        ('Sense("x", 0, 1, view="mine")', "`view` must be one of full, own"),
        ('Sense.one_of("x", "on")', "one_of takes a name and a list"),
        ('Task("t", "x")', "`senses` must be a list of names"),
        ('Task("t", ["x"], goal=True)', "`goal` must be text"),
        ('Thing("apple", ["*"])', "`characters` must be text"),
        ('Action("up", heading="up")', "`heading` must be a whole number"),
        ('Tally("meals", "meals", True)', "`each` must be text"),
    ],
)
def test_a_declaration_of_the_wrong_type_is_told_where(tmp_path, declaration, words):
    lines = "from symbiolab import *", "class Mine(World):", f"    part = {declaration}"
    (tmp_path / "mine.py").write_text("\n".join(lines))
    with pytest.raises(UserError, match=rf"mine.py, line 3: .*{re.escape(words)}"):
        Run(f"{tmp_path / 'mine.py'}:Mine")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "result", "words"),
    [
        ("senses", Sense("x", 0, 1), "a list of Senses"),
        ("status", None, "a dict of facts"),
        ("status", {1: 2}, "a dict of facts"),
        ("describe_senses", "one phrase", "a list of phrases"),
        ("describe_episode", ["a caption"], "text"),
        ("end_episode", "cheap", "the group's cost"),
        ("outcome", 3, "a dict of results"),
        ("goal_cell", (0, 1), "−1 or a cell"),
        ("check_map", False, "nothing, and raise UserError"),
        ("map_problems", "no way out", "a list of sentences"),
    ],
)
def test_a_method_that_returns_the_wrong_thing_is_told_where(method, result, words):
    wrong = staticmethod(lambda *_: result)
    world = plain_faulty(**{method: wrong}, default_map="a" + "." * len(method))

    def use():
        run = Run(world, settings={"max_steps": 1})
        run.step().explain("a"), run.agents, run.outcome()
        shown, scenario = Simulation(run.scenario).world, run.scenario
        shown.describe_episode(), shown.goal_cell(0)
        return MapDraft(scenario.world_plugin, scenario.map).problems

    with pytest.raises(UserError, match=rf"own_worlds.py, line \d+: {method} must return {words}"):
        use()


@pytest.mark.parametrize("method", ["reset", "senses", "status", "check_map", "outcome"])
def test_an_error_in_the_parts_that_stay_in_python_names_its_line_too(method):
    world = plain_faulty(**{method: lambda *_: 1 / 0})

    def use():
        run = Run(world)
        return run.agents, run.outcome()

    with pytest.raises(UserError, match=r"test_own_worlds.py, line \d+: ZeroDivisionError"):
        use()


class Chores(symbiolab.World):
    default_map = "a."

    def tasks(self):
        return [Task("first", [("row", 0)]), Task("second", [("row", 0)])]

    def act(self):
        self.pay_task(self.agents[0], 0, 1.0, ends=2)


@pytest.mark.slow
def test_any_true_value_ends_the_task_that_is_paid():
    assert Run(Chores).step()._simulation.world.agents[0].tasks_ended == 0b01
