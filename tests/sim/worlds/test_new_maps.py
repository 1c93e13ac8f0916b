"""The setting `new_maps`: what its maps are like, and that all else is true of each of them."""

import csv
from collections import Counter
from functools import cached_property

import numpy as np
import pytest

import symbiolab
from sim.engine import grid
from sim.inspection.logs.step_log import writing_step_log
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.support.slicing import finish
from sim.worlds.commons.world import groves_of
from sim.worlds.contract.maps import terrain_of
from sim.worlds.contract.optimum import optimum
from symbiolab import Run, Sense, Thing
from tests.helpers import example, process, simulation, stored

WORLDS = "garbage", "goals", "coins", "commons"
MAZE = "a#..#..\n.#.##.#\n.#.#..#\n...#.##\n##...1b\n#*#####\n+2#####"


def run_of(world, seed=0, **settings):
    made = load_scenario(world).with_learners("q")
    return Simulation(made.with_assignments({"new_maps": True, **settings}), seed)


def maps_of(run, count):
    """Yield the maps that the engine draws for some episodes."""
    run.world.setting_max_steps = 1
    for _ in range(count):
        run.advance(1)
        yield run.world.layout


@pytest.mark.slow
@pytest.mark.parametrize("world", WORLDS)
def test_each_episode_has_another_map_with_the_same_contents(world):
    run = run_of(world)
    usual, drawn = run.scenario.map, list(maps_of(run, 200))
    assert len(set(drawn)) > 150
    for layout in drawn:
        assert (layout.height, layout.width) == (usual.height, usual.width)
        assert Counter(str(layout)) == Counter(str(usual))
        assert layout.regions().max() == 1
        assert not run.world.map_problems(layout)


@pytest.mark.slow
@pytest.mark.parametrize("picture", [MAZE, "a*1+###", "a\n#\n1\n#", "a*1\n+**"])
def test_crowded_and_narrow_maps_stay_connected(picture):
    run = simulation("garbage", picture, "q", new_maps=True)
    for layout in maps_of(run, 300):
        assert Counter(str(layout)) == Counter(picture)
        assert layout.regions().max() == 1


def test_everything_can_lie_anywhere_about_equally_often():
    drawn = np.array([each.picture for each in maps_of(run_of("garbage"), 4000)])
    for mark, count in ("#", 4), ("*", 11), ("a", 1), ("2", 1):
        expected = 4000 * count / 81
        assert np.abs((drawn == mark).sum(axis=0) - expected).max() < 4.5 * expected**0.5


def test_goals_block_no_way_if_there_is_room():
    for layout in maps_of(simulation("goals", "ab#1\n.2.3\nc#.4", "q", new_maps=True), 300):
        floor = np.isin(layout.picture, list(".abc"))
        assert layout.regions().max() == layout.regions(floor).max() == 1
    ends = {each.rows[0][::5] for each in maps_of(simulation("goals", "a1.2b.", new_maps=True), 50)}
    assert ends == {"12", "21"}
    for layout in maps_of(simulation("goals", "a1b2c3", "q", new_maps=True), 20):
        assert sorted(str(layout)) == sorted("a1b2c3")


@pytest.mark.slow
def test_trees_form_groves_of_five_and_the_rules_know_them():
    run = run_of("commons")
    for layout in maps_of(run, 200):
        groves = groves_of(layout)
        assert np.bincount(groves).tolist() == [5] * 4
        assert run.world.tree_groves.tolist()[:20] == groves.tolist()
    crowded = simulation("commons", "a*****\n**.***\n***.*.\n******", new_maps=True)
    for layout in maps_of(crowded, 100):
        assert crowded.world.tree_groves.tolist()[:20] == groves_of(layout).tolist()


@pytest.mark.parametrize("world", WORLDS)
def test_an_episode_goes_as_it_would_on_that_map_alone(world):
    regrow = {"regrow": 0.2} if world == "garbage" else {}
    run = run_of(world, 3, max_steps=60, **regrow).train(5)
    run.begin_episode()
    layout = run.world.layout
    fixed = simulation(world, str(layout), "q", max_steps=60, **regrow)
    terrain = terrain_of(layout, tuple(run.world.legend))
    assert run.world._places.tolist() == terrain.places.tolist()
    assert run.agents["cell"].tolist() == terrain.starts.tolist()
    if world == "coins":
        fixed.world.contents[:], fixed.world.coin = run.world.contents, run.world.coin
    fixed.world.stream, fixed.world._rules_leaning = run.world.stream, run.world._rules_leaning
    fixed.agents["_leaning"][:] = run.agents["_leaning"]
    while not run.world.over:
        run.advance(1)
        fixed.turns["steered"][:] = run.agents["action"]
        fixed.advance(1)
        assert np.array_equal(fixed.world.contents, run.world.contents)
        for name in "cell", "words", "score", "tallies":
            assert np.array_equal(fixed.agents[name], run.agents[name])
    assert fixed.world.describe_episode() == run.world.describe_episode()
    for goal in range(run.world.goal_count):
        assert fixed.world.goal_cell(goal) == run.world.goal_cell(goal)


def test_no_optimum_is_claimed():
    world = run_of("goals").world
    assert optimum(world) is None
    assert "fastest" not in [each.name for each in world.outcome_measures()]


def test_it_is_the_same_in_plain_python():
    code = (
        "from tests.sim.worlds.test_new_maps import *\n"
        "print(*(run_of(each, max_steps=5).train(10).digest() for each in WORLDS))"
    )
    plain = process("-c", code, NUMBA_DISABLE_JIT="1").out.split()
    assert plain == [run_of(each, max_steps=5).train(10).digest() for each in WORLDS]


def test_a_run_without_it_saves_nothing_about_it():
    _, files = stored(Simulation(load_scenario("garbage")))
    assert b"map" not in files["world.npy"]


@pytest.mark.parametrize("world", ["garbage", "commons"])
def test_it_rewinds_forks_and_is_saved(world, tmp_path):
    run = Run(world, learner="q", settings={"new_maps": True, "max_steps": 20}).step(130)
    digest, layout = run.digest(), run._simulation.world.layout
    later = run.step(100).digest()
    assert run.seek(130).digest() == digest
    run.save(tmp_path / "run.symbio")
    for copy in run.fork(), Run.open(tmp_path / "run.symbio"):
        assert copy._simulation.world.layout == layout
        assert copy.step(100).digest() == later


def test_touches_go_by_the_walls_of_the_episode(tmp_path):
    run = Run("garbage", settings={"new_maps": True}).step(305)
    usual, layout = run.scenario.map, run._simulation.world.layout
    with pytest.raises(UserError, match="is a wall"):
        run.put("trash", next(each for each in layout.find("#") if usual.is_open(*each)))
    opened = next(each for each in usual.find("#") if each in layout.find("."))
    run.put("trash", opened).step(200).save(tmp_path / "run.symbio")
    again = Run.open(tmp_path / "run.symbio").seek(305)
    assert again._simulation.world.has(grid.cell_at(*opened), "trash")


def test_it_can_be_turned_on_and_off_and_follows_another_map(tmp_path):
    run = Run("garbage", learner="q").train(3)
    usual = run.scenario.map
    assert run.set("new_maps", True).step(150)._simulation.world.layout != usual
    assert len(run.set_map(MAZE).step(150)._simulation.world.layout.find("#")) == MAZE.count("#")
    assert str(run.set("new_maps", False).step(150)._simulation.world.layout) == MAZE
    run.save(tmp_path / "run.symbio")
    again = Run.open(tmp_path / "run.symbio")
    assert again.seek(400).digest() == run.seek(400).digest()


# Users' worlds


class Meadow(symbiolab.World):
    """It pays for being in the clover's row, which it reads from the layout."""

    default_map = "a..*\n.#..\n...."
    legend = (Thing("clover", "*"),)

    def act(self):
        for cow in self.agents:
            self.move(cow)
            if self.row_of(cow.cell) == self.layout.find("*")[0][0]:
                self.pay(cow, cow.index, 1.0)

    def status(self, cow):
        return {"clover": self.row_of(self.starting_cell("clover", 0))}


class Derives(Meadow):
    row = symbiolab.field(0)

    def derive(self):
        self.row = self.layout.find("*")[0][0]


class Caches(Meadow):
    @cached_property
    def clover(self):
        return self.layout.find("*")[0]


class Measures(Meadow):
    def senses(self):
        return [Sense("way", 0, self.layout.find("*")[0][1])]


class Fussy(Meadow):
    @classmethod
    def check_map(cls, layout):
        if "*" not in layout.rows[0]:
            raise UserError("the clover belongs in the top row.")


def test_a_users_rules_and_logs_read_the_map_of_the_episode(tmp_path):
    run, rows = Run(Meadow, settings={"new_maps": True, "max_steps": 2}), []
    for _ in range(40):
        world = run.step(1)._simulation.world
        (row, _, _), cow = world.lying("clover")[0], world.agents[0]
        assert cow.reward == (grid.row_of(cow.cell) == row)
        rows.append(row)
    assert set(rows) == {0, 1, 2}
    finish(writing_step_log(run._timeline, 1, 40, tmp_path / "log.csv"))
    with (tmp_path / "log.csv").open(encoding="utf-8-sig") as log:
        assert [int(each["clover"]) for each in csv.DictReader(log)] == rows


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (Derives, "derive would keep its results from one map"),
        (Caches, "clover would keep its results from one map"),
        (Measures, "its senses must not depend on where things lie"),
        (Fussy, "refuses a random map: the clover belongs in the top row"),
    ],
)
def test_a_world_that_is_tied_to_one_map_is_refused(world, words):
    with pytest.raises(UserError, match=words):
        Run(world).set("new_maps", True)


@pytest.mark.slow
def test_a_users_world_stays_compiled():
    run = Run(example("StagHunt"), settings={"new_maps": True})._simulation
    assert len(set(maps_of(run, 20))) == 20
    assert not run.plain


def test_a_board_that_is_drawn_again_shows_the_new_walls():
    def pictures(drawn_before):
        environment = symbiolab.parallel_env("garbage", "rgb_array", new_maps=True)
        environment.reset(seed=0)
        first = environment.render() if drawn_before else None
        environment.reset()
        return first, environment.render()

    (first, second), (_, fresh) = pictures(True), pictures(False)
    assert np.array_equal(second, fresh)
    assert not np.array_equal(first, second)
