"""import-map, from a Moving AI instance to the shortest path."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.scenarios.maps import moving_ai
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from tests.helpers import DATA, ROOT, command

MAP = """type octile
height 4
width 6
map
..@..G
S.T.O.
.W@.@@
......
"""
SCEN = """version 1
0\tyard.map\t6\t4\t1\t0\t5\t1\t11.8
0\tyard.map\t6\t4\t5\t3\t0\t1\t6.4
0\tyard.map\t6\t4\t0\t0\t5\t3\t7.4
"""
BENCHMARK = ROOT.parent / "shared" / "maps"


@pytest.fixture
def imported(capsys, tmp_path):
    def run(*options, ground=MAP, tasks=SCEN):
        paths = [tmp_path / f"yard.{ending}" for ending in ("map", "scen", "toml")]
        paths[0].write_bytes(ground.encode())
        paths[1].write_bytes(tasks.encode())
        return command(capsys, "import-map", paths[0], "--scen", paths[1], "-o", paths[2], *options)

    return run


def learned_steps(scenario, seed=0):
    return outcome(Simulation(scenario.with_learners("q"), seed).train())["steps"]


@pytest.mark.parametrize(
    "saved_as", [str, lambda text: "\ufeff" + text.replace("\t", " ").replace("\n", " \r\n\r\n")]
)
def test_x_is_the_column_and_each_row_is_an_agent(imported, tmp_path, saved_as):
    result = imported("--agents", 2, ground=saved_as(MAP), tasks=saved_as(SCEN))
    assert (result.status, "belong together" in result.err) == (0, False)
    scenario = load_scenario(tmp_path / "yard.toml")
    assert scenario.map.rows == (".a#...", "2.#.#1", ".##.##", ".....b")
    assert (scenario.name, scenario.world_name) == ("yard", "goals")


@pytest.mark.parametrize(("row", "steps"), [(1, 13), (2, 7), (3, 8)])
def test_q_learning_finds_the_shortest_path(imported, tmp_path, row, steps):
    assert imported("--first-row", row).status == 0
    scenario = load_scenario(tmp_path / "yard.toml")
    assert [learned_steps(scenario, seed) for seed in range(3)] == [steps] * 3


def test_a_long_path_gets_more_steps_and_episodes_and_a_slower_schedule():
    ground = moving_ai.parse_map("type octile\nheight 1\nwidth 81\nmap\n" + "." * 81)
    tasks = moving_ai.parse_tasks("version 1\n0 line.map 81 1 0 0 80 0 80", ground, 1)
    scenario = moving_ai.to_scenario(ground, tasks, "line")
    assert scenario.episodes > 1000
    assert scenario.value("max_steps") > 80**2  # a random walk's mean time from end to end
    assert scenario.value("epsilon_decay") ** scenario.episodes == pytest.approx(0.1, abs=0.001)
    assert learned_steps(scenario) == 80


@pytest.mark.skipif(not BENCHMARK.is_dir(), reason="the benchmark's files are not at hand")
@pytest.mark.parametrize(
    ("name", "lengths"),
    [
        ("empty-8-8", [6, 4, 6, 6, 5]),
        ("random-32-32-20", [36, 12, 29, 20, 31]),
        ("maze-32-32-2", [69, 20, 61, 17, 13]),
    ],
)
def test_q_learning_finds_the_benchmarks_shortest_paths(name, lengths):
    ground = moving_ai.parse_map((BENCHMARK / f"{name}.map").read_text())
    tasks = moving_ai.parse_tasks((BENCHMARK / f"{name}-random-1.scen").read_text(), ground, 5)
    assert [learned_steps(moving_ai.to_scenario(ground, [task], name)) for task in tasks] == lengths


MISTAKES = [
    (SCEN, SCEN, 1, "yard.map: this is not a Moving AI map"),
    (MAP.replace("height", "hieght"), SCEN, 1, "Did you mean 'height'?"),
    (MAP.replace("width 6", "width 513"), SCEN, 1, "width must be a whole number from 1 to 512"),
    (MAP.replace("height 4", "height 5"), SCEN, 1, "it has 4 rows, but its height is 5"),
    (MAP.replace("..@..G", "..@.G"), SCEN, 1, "line 5 has 5 cells"),
    (MAP.replace("T", "?"), SCEN, 1, "line 6, character 3 is '?'"),
    (MAP, MAP, 1, "yard.scen: this is not a Moving AI .scen file"),
    (MAP, SCEN, 4, "it has 3 rows, too few for 4"),
    (MAP, SCEN.replace("\t11.8", ""), 1, "line 2: a row has the columns"),
    (MAP, SCEN.replace("6\t4", "4\t6"), 1, "are 6 and 4, so the two are swapped. Mend those"),
    (MAP, SCEN.replace("6\t4", "9\t4"), 1, "width as 9 and its height as 4, but they are 6 and"),
    (MAP, SCEN.replace("yard.map\t6", "big.map\t9"), 1, "names another map, 'big.map': give"),
    (MAP, SCEN.replace("4\t1\t0", "4\t1\t2"), 1, "y 2 is on water ('W'), where symbiolab's"),
    (MAP, SCEN.replace("5\t1\t11", "2\t1\t11"), 1, "goal at x 2, y 1 is in a tree ('T')"),
    (MAP, SCEN.replace("4\t1\t0", "4\t6\t0"), 1, "start x must be a whole number from 0 to 5"),
    (MAP, SCEN.replace("4\t1\t0", "4\t2\t0"), 1, "its start at x 2, y 0 is in a wall"),
    (MAP, SCEN, 3, "line 4: x 5, y 3 already has a start or goal from line 3"),
    (MAP.replace("......", "..@..."), SCEN, 1, "line 2: no four-way path"),
]


@pytest.mark.parametrize(
    ("ground", "tasks", "agents", "words"), MISTAKES, ids=[each[-1] for each in MISTAKES]
)
def test_a_mistake_is_named_and_nothing_written(imported, tmp_path, ground, tasks, agents, words):
    result = imported("--agents", agents, ground=ground, tasks=tasks)
    assert result.status == 2
    assert words in result.err
    assert not (tmp_path / "yard.toml").exists()


def test_tasks_made_for_another_map_get_a_warning(imported):
    assert "other.map" in imported(tasks=SCEN.replace("yard", "maps/an other")).err


def test_a_file_is_replaced_only_by_force(imported, tmp_path):
    (tmp_path / "yard.toml").write_text("mine")
    assert (imported().status, (tmp_path / "yard.toml").read_text()) == (2, "mine")
    assert imported("--force").status == 0
    assert load_scenario(tmp_path / "yard.toml").name == "yard"


def slips(text):
    typed = st.text(text, max_size=2) | st.text()
    slipped = st.builds(
        lambda place, cut, new: text[:place] + new + text[place + cut :],
        st.integers(0, len(text)),
        st.integers(0, 2),
        typed,
    )
    return slipped | typed


@given(st.tuples(slips(MAP), st.just(SCEN)) | st.tuples(st.just(MAP), slips(SCEN)))
def test_any_text_gives_a_playable_scenario_or_a_clear_error(texts):
    try:
        ground = moving_ai.parse_map(texts[0])
        layout = moving_ai.to_scenario(ground, moving_ai.parse_tasks(texts[1], ground, 2), "").map
    except UserError as error:
        message = str(error)
    else:
        assert len(layout.starts) == 2
        for start, goal in zip(layout.starts, layout.goals, strict=True):
            assert layout.distances(start)[goal] > 0
        return
    assert len(message) < 300
    assert "\n" not in message


def test_a_map_wider_than_128_cells_is_solved(imported, tmp_path):
    ground, tasks = ((DATA / f"wide.{ending}").read_text() for ending in ("map", "scen"))
    assert imported(ground=ground, tasks=tasks).status == 0
    scenario = load_scenario(tmp_path / "yard.toml")
    assert (scenario.map.width, learned_steps(scenario)) == (161, 8)
