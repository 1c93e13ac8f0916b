"""Scenario files as people save them, and as they get them wrong."""

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario, read_scenario
from sim.support.errors import UserError
from sim.support.files import MAX_TEXT_BYTES
from tests.helpers import SETTINGS, command

CLEAN = '''world = "garbage"
map = """
a.*.+
.#.*.
1.b.2
"""

[settings]
alpha = 0.2

[agents.b]
learner = "symbiotic"
strategy = "predation"
'''
GOALS = 'world = "goals"\nmap = "a.1"\n'


def written(folder, content, name="mine.toml"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def digest(path):
    return Simulation(load_scenario(path)).train(3).digest()


def test_the_file_is_read_and_the_rest_defaults(tmp_path):
    scenario = load_scenario(written(tmp_path, CLEAN))
    assert (scenario.name, scenario.map.starts) == ("mine", [(0, 0), (2, 2)])
    assert (scenario.value("alpha", 1), scenario.value("gamma", 1)) == (0.2, 0.9)
    assert (scenario.weights(0), scenario.weights(1)) == ((1, 1), (-1, 1))
    assert read_scenario(scenario.to_document()) == scenario


SAVED_AS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 4),
    "tabs": CLEAN.replace(" = ", "\t=\t").replace("\n", "\t\n\t"),
    "upper case": CLEAN.upper(),
    "indented": CLEAN.replace("\n", "\n    "),
    "unevenly indented map": CLEAN.replace("\n.#", "\n\u00a0 .#"),
    "trailing spaces and blank lines": CLEAN.replace('"""\n', '"""\n\n').replace("\n", "  \n"),
    "no last line end": CLEAN.rstrip(),
    "non-ASCII names": f'name = "Café 清掃 🧹"\ndescription = "Уборка"  # ε\n{CLEAN}',
    "full-width letters": CLEAN.replace("garbage", "ｇａｒｂａｇｅ"),
    "a number as text": CLEAN.replace("0.2", '"0.2"'),
    "weights": CLEAN.replace('"predation"', "{ a = -1, b = 1.0 }"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_however_it_is_saved_the_digest_is_the_same(tmp_path, how):
    path = written(tmp_path, SAVED_AS[how], "карта (copy 2).TOML")
    assert digest(path) == digest(written(tmp_path, CLEAN))


def test_a_name_is_one_line_and_never_empty(tmp_path):
    assert load_scenario(written(tmp_path, f'name = " "\n{GOALS}')).name == "mine"
    assert load_scenario(written(tmp_path, f'name = "A\\n\\u0000é"\n{GOALS}')).name == "A é"


def with_map(picture, world="goals"):
    return f'world = "{world}"\nmap = """\n{picture}\n"""'


MISTAKES = [
    ("", "world is missing"),
    ('world = "goals"', "map is missing"),
    ('world = "goals"\nmap = ["a.1"]', "map must be text"),
    (CLEAN.replace("garbage", "garbge"), "unknown world 'garbge'. Did you mean 'garbage'?"),
    (CLEAN.replace("[settings]", "[setings]"), "Did you mean 'settings'?"),
    (CLEAN.replace("alpha", "alpah"), "[settings]: unknown setting 'alpah'. Did you mean 'alpha'?"),
    (CLEAN.replace("learner", "lerner"), "[agents.b]: unknown key 'lerner'. Did you mean"),
    (CLEAN.replace("symbiotic", "symbiotik"), "Did you mean 'symbiotic'?"),
    (CLEAN.replace("predation", "predator"), "strategy: unknown strategy 'predator'. Did you"),
    (CLEAN.replace("agents.b", "agents.c"), "unknown agent 'c'. Choose from all, a, b."),
    (CLEAN.replace("0.2", "1.5"), "alpha must be a number from 0 to 1, not 1.5."),
    (CLEAN.replace("0.2", "nan"), "not nan."),
    (CLEAN.replace("0.2", "true"), "not True."),
    (CLEAN.replace("0.2", "0,2"), "(at line 9, column 10). Mend 'alpha = 0,2'."),
    (CLEAN.replace("0.2", "0.2\nAlpha = 0.3"), "'alpha' is given twice"),
    (CLEAN.replace("alpha", "goal_reward"), "the garbage world has no goal_reward"),
    (CLEAN + "max_steps = 5", "max_steps holds for all agents"),
    (GOALS + "alpha = 0.2", "Move it under [settings]."),
    (GOALS + 'learner = "q"', "Move it under [agents.a]"),
    (GOALS + '[settings]\nstrategy = "harm"', "Move it under [agents.a]"),
    (GOALS + "settings = 3", "expected a table"),
    (GOALS + 'code = "mine.py"', "--learner FILE.py:Class"),
    (GOALS + '[code.Mine]\nfile = "mine.py"', "--learner 'mine.py:Mine'"),
    (GOALS.replace("world ", "world\u00a0"), "Mend 'world\\xa0="),
    (f"```toml\n{GOALS}```", "Mend '```toml'"),
    (CLEAN[:30], "not valid TOML"),
    (CLEAN.encode("utf-16"), "Save it as UTF-8."),
    (b"#" * (MAX_TEXT_BYTES + 1), "limit of 1 MB"),
    (with_map(""), "map: it is empty"),
    (with_map("a.1\n.."), "line 2 has 2 cells, but line 1 has 3"),
    (with_map("a1" + "." * 511), "1 × 513 cells. The limit is 512 × 512."),
    (with_map("a\n1" + "\n." * 511), "513 × 1 cells"),
    (with_map("a.1\n.i."), "line 2, character 2 is 'i'"),
    (with_map("a.1\n.S."), "line 2, character 2 is 'S'"),
    (with_map("..1"), "there is no start"),
    (with_map("a.."), "goal '1' is missing"),
    (with_map("ac12"), "a start 'c' but no 'b'"),
    (with_map("a.2"), "'2' but no '1'"),
    (with_map("a1\n.a"), "appears again at line 2, character 2"),
    (with_map("a*1"), "which the goals world lacks"),
    (with_map("ab1", "garbage"), "agent B has no collecting place"),
    (with_map("a12", "garbage"), "place '2' has no owner"),
]


@pytest.mark.parametrize(("content", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_a_mistake_names_the_file_the_place_and_the_cure(capsys, tmp_path, content, words):
    path = written(tmp_path, content)
    result = command(capsys, "explain", path)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"symbiolab: {path}: ")
    assert words in result.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gaols"], "unknown scenario 'gaols'. Did you mean 'goals'?"),
        (["absent.toml"], "absent.toml: No such file"),
        (["goals", "--learner", "socialty"], "--learner: unknown learner"),
        (["goals", "--learner", "q,q,q"], "3 names do not fit 2 agents"),
        (["goals", "--strategy", "2:0"], "--strategy: a weight must be a number from -1 to 1"),
        (["goals", "--set", "alpha"], "Write NAME=VALUE"),
        (["goals", "--set", "epsilon=NaN"], "--set: epsilon must be a number from 0 to 1"),
        (["goals", "--set", "c.alpha=0.1"], "unknown agent 'c'"),
        (["goals", "--set", "view=all"], "Choose from full, own."),
    ],
)
def test_a_bad_option_is_named(capsys, arguments, words):
    result = command(capsys, "explain", *arguments)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_the_limits_themselves_are_allowed(tmp_path):
    rows = ["abcdefgh".ljust(512, "."), *["." * 512] * 510, "12345678".rjust(512, ".")]
    path = written(tmp_path, with_map("\n".join(rows)).ljust(MAX_TEXT_BYTES))
    run = Simulation(load_scenario(path))
    run.advance(5)
    assert (len(run.agents), run.scenario.map.goals[-1], run.step) == (8, (511, 511), 5)


def test_a_goal_out_of_reach_loads_and_its_episodes_are_cut(tmp_path):
    run = Simulation(load_scenario(written(tmp_path, with_map("a#1")))).train(1)
    assert run.step == run.value("max_steps")


def assert_plays_or_is_refused(path):
    try:
        scenario = load_scenario(path)
    except UserError as error:
        message = str(error)
    else:
        assert read_scenario(scenario.to_document()) == scenario
        run = Simulation(scenario)
        run.advance(3)
        assert run.step == 3
        return
    assert message.startswith(f"{path}: ")
    assert len(message.removeprefix(str(path))) < 600


@pytest.mark.slow
@given(st.binary() | st.text().map(str.encode))
def test_any_bytes_play_or_are_refused(tmp_path_factory, data):
    assert_plays_or_is_refused(written(tmp_path_factory.getbasetemp(), data))


@given(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text(CLEAN, max_size=3) | st.text())
def test_any_slip_of_the_hand_plays_or_is_refused(tmp_path_factory, place, cut, typed):
    slipped = CLEAN[:place] + typed + CLEAN[place + cut :]
    assert_plays_or_is_refused(written(tmp_path_factory.getbasetemp(), slipped))


WORDS = st.sampled_from(["a", "b", "own", "others", "q", "harm", "all", "1:0", "0.5"])
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.floats(0, 1) | st.dates() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)
ENTRIES = st.dictionaries(st.sampled_from([*SETTINGS, "learner", "strategy"]), VALUES, max_size=1)


@given(
    st.sampled_from(["goals", "garbage", "coins"]),
    st.just("a.1\n2.b") | st.text("ab12.#*+ \n", max_size=8),
    ENTRIES,
    ENTRIES,
)
def test_any_values_play_or_are_refused(tmp_path_factory, world, picture, settings, agent):
    document = {"world": world, "map": picture, "settings": settings, "agents": {"a": agent}}
    assert_plays_or_is_refused(written(tmp_path_factory.getbasetemp(), tomlkit.dumps(document)))
