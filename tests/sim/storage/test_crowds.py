"""Saved runs and warm starts of crowds."""

import io
import json

import numpy as np
import pytest

import symbiolab
from sim.engine.tables import table_parts, visited_rows
from sim.history.timeline import Timeline
from sim.running.edits import ChangeMap, ChangeWalls, Reseed, SetStrategy, Steer, setting_edit
from sim.running.seating import seated_from
from sim.running.simulation import Simulation
from sim.running.warm_starts import check_starts, warm_start
from sim.scenarios.pretrained import shipped_start
from sim.scenarios.scenario import PRETRAINED
from sim.storage.pretrained import pretrained_run
from sim.storage.saved_runs import describe_saved, open_run, save_run
from sim.support.errors import UserError
from sim.support.slicing import finish
from tests.sim.inspection.corridors import corridor
from tests.sim.storage.files import edited_array, members_of, rewrite, write_members


def crowd(world="garbage", population=20, **options):
    room = symbiolab.random_map(world, 1, rows=16, columns=16)
    return symbiolab.Run(room, population=population, **options)


def reopened(timeline, path):
    save_run(timeline, path)
    opened, notice = open_run(path)
    assert notice == ""
    assert opened.simulation.digest() == timeline.simulation.digest()
    return opened


def stored_starts(path):
    return json.loads(members_of(path)["run.json"])["starts"]


def network(run, agent=0):
    return run._simulation.state.arrays_of("neural", agent)["shared"].first


@pytest.mark.parametrize("world", ["garbage", "coins", "commons", "goals"])
def test_the_short_way_to_the_network_reads_what_opening_its_run_reads(world):
    assert shipped_start(world) == warm_start(pretrained_run(world), 0, PRETRAINED)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"learner": "q"}, {"start_from": "pretrained"}])
def test_every_change_of_map_and_population_replays_from_a_file(options, tmp_path):
    timeline = Timeline(Simulation(crowd(**options).scenario, 1))

    def edit(make):
        simulation = timeline.simulation
        timeline.edit(make(simulation.scenario, tuple(range(len(simulation.agents)))))
        timeline.advance(35)

    def wall(scenario, everyone):
        simulation = timeline.simulation
        free = (simulation.world.contents == 0) & (simulation.world.layout.picture == ".")
        for agent in simulation.agents:
            free[simulation.world.row_of(agent.cell), simulation.world.column_of(agent.cell)] = 0
        picture = scenario.map.picture.copy()
        picture[tuple(np.argwhere(free)[-1])] = "#"
        return ChangeWalls(everyone, "\n".join(map("".join, picture)))

    edit(lambda _, everyone: Reseed(everyone, 7))
    edit(wall)
    edit(lambda scenario, _: SetStrategy.read(scenario, "imitation", (1, 12, 19)))
    edit(lambda scenario, everyone: ChangeMap(everyone, str(scenario.map), population=0))
    assert len(timeline.simulation.agents) == 2
    edit(lambda scenario, everyone: ChangeMap(everyone, str(scenario.map), population=30))
    edit(lambda scenario, everyone: setting_edit(scenario, everyone, "new_maps", True))
    timeline.advance(100)
    first_end = timeline.step, timeline.simulation.digest()
    timeline.seek(50)
    edit(lambda scenario, everyone: SetStrategy.read(scenario, "harm", everyone))

    opened = reopened(timeline, tmp_path / "run.symbio")
    assert opened.simulation.world.layout == timeline.simulation.world.layout
    finish(opened.switching(opened.branches[0], first_end[0]))
    assert (opened.step, opened.simulation.digest()) == first_end
    assert len(reopened(opened, tmp_path / "run.symbio").simulation.agents) == 30


def test_a_run_opens_with_a_wall_where_an_agent_has_just_been(tmp_path):
    timeline = Timeline(Simulation(corridor("a...1\n.....").scenario))
    for _ in range(2):
        timeline.edit(Steer((0,), timeline.simulation.world.action_names.index("right")))
        timeline.advance(1)
    timeline.edit(ChangeWalls((0,), "a#..1\n....."))
    assert reopened(timeline, tmp_path / "run.symbio").simulation.world.episode_step == 2


def test_the_largest_crowd_stores_its_network_once(tmp_path):
    room = symbiolab.random_map("garbage", 1, rows=40, columns=40)
    run = symbiolab.Run(room, population=256, start_from="pretrained", settings={"b.gamma": 0.5})
    opened = reopened(run._timeline, path := tmp_path / "run.symbio")
    assert opened.simulation.scenario == run.scenario
    assert len(stored_starts(path)) == 1
    assert path.stat().st_size < 2**20
    assert describe_saved(path).endswith("0 steps · neural")


def test_two_agents_fill_a_crowd_and_a_crowd_gives_two(tmp_path):
    pair = symbiolab.Run("garbage", learner="neural").train(2)
    many = crowd(start_from=pair)
    assert np.array_equal(network(many, 19), network(pair))
    assert many._simulation.value("epsilon", 19) == pair._simulation.value("epsilon") < 0.5
    opened = reopened(many.train(1)._timeline, path := tmp_path / "many.symbio")
    assert (opened.simulation.scenario, len(stored_starts(path))) == (many.scenario, 1)
    for start in path, {"a": (path, 17), "b": (path, 9)}:
        two = symbiolab.Run("garbage", start_from=start)
        assert np.array_equal(network(two, 1), network(many))
        reopened(two.step(20)._timeline, tmp_path / "two.symbio").seek(0)


def test_in_a_crowd_an_agents_tables_fit_every_seat(tmp_path):
    trained = crowd(learner="q").train(2)

    def tables(run, agent):
        rows = visited_rows(run._simulation.state.tables)
        own = rows[table_parts(rows["table"])[1] == agent]
        return own["key"].tolist(), own["values"].tolist()

    same, larger = crowd(start_from=trained), crowd(population=24).scenario
    clones = symbiolab.Run(seated_from(larger, trained._simulation, range(24), 13))
    assert tables(same, 13) == tables(clones, 0) == tables(clones, 23) == tables(trained, 13)
    assert tables(same, 12) == tables(trained, 12) != tables(trained, 13)
    for run in same, clones:
        digest = run.digest()
        opened = reopened(run.step(30)._timeline, path := tmp_path / "run.symbio")
        assert Simulation(opened.simulation.scenario).digest() == digest
        assert len(stored_starts(path)) == 1


def test_tables_that_do_not_fit_a_crowd_are_refused_or_noted_once():
    pair = symbiolab.Run("garbage", learner="q").train(2)
    with pytest.raises(UserError, match="has no agent c"):
        crowd(start_from=pair)
    with pytest.raises(UserError, match="sense other things"):
        crowd(start_from=(pair, "a"))
    blank = crowd(start_from=crowd(learner="q"))
    assert check_starts(blank.scenario) == [
        "a from an unsaved run, like 19 others, has learned nothing with q yet."
    ]


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    path = tmp_path_factory.mktemp("crowd") / "run.symbio"
    crowd(population=12, start_from="pretrained", strategy="imitation").step(110).save(path)
    return members_of(path)


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("agents", "_payee", 12),
        ("agents", "_payee", -3),
        ("agents", "_leaning", 5),
        ("world", "_rules_leaning", -1),
        ("world", "_seed", 1),
        ("world", "_seed", -(2**63)),
        ("terrain", "content", 4 + 12),  # the place of an agent that is not there
        ("terrain", "content", 60_000),
        ("group_curve", "size of mutualism", -1.0),
        ("group_recent", "size of mutualism", 1e9),
        ("group_recent", "reward of harm", np.nan),
        ("strategies/imitation", "model", 12),
    ],
)
def test_a_wrong_number_in_a_crowds_state_is_refused(members, part, field, value, tmp_path):
    name = f"1/{part}.npy"
    if part == "terrain":
        walls = np.load(io.BytesIO(members[name]))[field][0] == 1
        value = np.where(walls, 1, value).astype(np.uint16)
    write_members(
        path := tmp_path / "run.symbio", members | {name: edited_array(members[name], field, value)}
    )
    with pytest.raises(UserError, match="is out of range"):
        open_run(path, check=False)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest["scenario"].update(population=13),
        lambda manifest: manifest["scenario"].update(population=10**9),
        lambda manifest: manifest["scenario"].pop("population"),
        lambda manifest: manifest["starts"][0].update(seats=[[12, 0]]),
        lambda manifest: manifest["starts"][0].update(seats=[[0, 2]]),
        lambda manifest: manifest["checkpoints"][1]["state"]["arrays"][1].update(owner=12),
        lambda manifest: manifest["checkpoints"][1]["state"]["arrays"][1].update(owner=-2),
    ],
)
def test_a_wrong_count_in_a_crowds_manifest_is_refused(members, change, tmp_path):
    write_members(path := tmp_path / "run.symbio", members)
    rewrite(path, change)
    with pytest.raises(UserError, match="not a whole saved run"):
        open_run(path, check=False)
