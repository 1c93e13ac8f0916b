"""Crowds are asked for by counts, and their files stay short."""

import tomllib
from collections import Counter

import pytest

import symbiolab
from sim.scenarios.reading import load_scenario, read_scenario
from sim.scenarios.writing import scenario_text
from sim.support.errors import UserError
from symbiolab.api.arguments import set_up
from symbiolab.commands.options import SetUp, scenario_from

ROOM = symbiolab.random_map("coins", agents=12)
OWN_STRATEGY = "import symbiolab\nclass Half(symbiolab.Strategy):\n    others_weight = 0.5\n"


def strategies(scenario):
    return [scenario.strategy_name(agent) for agent in range(len(scenario.agents))]


def from_file(agents, **keys):
    return read_scenario(ROOM.to_document() | {"agents": agents, **keys})


@pytest.mark.parametrize(
    "mix",
    [
        "mutualism=9,1:0.5=3",
        "mutualist,1:+0.5=3",
        "mutualism = 4, mutualism=5, harm=0, 1:0.5",
        ["mutualism=9", {"own": 1, "others": 0.5}],
        {"mutualism": 9, "1:0.5": None},
    ],
)
def test_a_mix_is_dealt_out_in_order(mix):
    assert strategies(set_up(ROOM, strategy=mix)) == ["mutualism"] * 9 + ["(1, 0.5)"] * 3


def test_a_mix_takes_classes_and_files_whatever_their_paths(tmp_path):
    class Plain(symbiolab.Learner):
        pass

    learners = Counter(plan.learner for plan in set_up(ROOM, {Plain: 2, "q": 10}).agents)
    assert learners == {"Plain": 2, "q": 10}
    (path := tmp_path / "a=b+c.py").write_text(OWN_STRATEGY)
    given = SetUp(strategy=f"{path}:Half=1,selfish=1,{path}:Half", population=4)
    assert [scenario_from("coins", given).stance(at).others for at in range(4)] == [
        0.5,
        0,
        0.5,
        0.5,
    ]


@pytest.mark.parametrize(
    ("mix", "words"),
    [
        ("mutualism=9,selfish=9", "add up to 18, for 12 agents. Lower them"),
        ("mutualism=9,selfish=2", "add up to 11, for 12 agents. Leave one out"),
        ("mutualism=9,selfish,harm", "2 items have no count"),
        ("mutualism=1.5,selfish", "'mutualism=1.5': a count must be a whole number"),
        ("mutualism=-1,selfish", "from 0 to 256"),
        ("mutualism=999999999999,selfish", "from 0 to 256"),
        ("mutualism=,selfish", "a count must be"),
        ("mutualism,selfish", "2 names do not fit 12 agents.*as in mutualism=8"),
        ({"mutualsm": 12}, "Did you mean 'mutualism'"),
        ({"onw": 0.5}, "Did you mean 'own'"),
        ("selfish+mutualism", "fixed weights and then a strategy that changes them"),
        ("reciprocity+reciprocity", "fixed weights and then a strategy that changes them"),
    ],
)
def test_a_wrong_mix_is_refused_with_its_cause(mix, words):
    with pytest.raises(UserError, match=words):
        set_up(ROOM, strategy=mix)


def test_an_agents_own_table_overrides_the_one_for_all():
    shared = {"learner": "q=2,team", "strategy": "harm=1,selfish", "alpha": 0.3, "gamma": 0.5}
    scenario = from_file({"10": {"strategy": "mutualism", "alpha": 0.2}, "ALL": shared})
    assert [plan.learner for plan in scenario.agents] == ["q"] * 2 + ["team"] * 10
    assert strategies(scenario)[0] == "harm"
    assert strategies(scenario)[9:] == ["self-improvement", "mutualism", "self-improvement"]
    assert [scenario.value("alpha", at) for at in (9, 10)] == [0.3, 0.2]
    assert scenario.value("gamma", 10) == 0.5
    with pytest.raises(UserError, match=r"\[agents.all\]: strategy: the counts add up to 3"):
        from_file({"all": {"strategy": "harm=3"}})


def test_a_crowds_file_is_short_and_reads_back_exactly():
    mix = "selfish+reciprocity=2,reciprocity=1,0.1:-0.333333333333=4,mutualism"
    scenario = set_up(ROOM, "q=3,team", mix, {"b.alpha": 0.2})
    document = tomllib.loads(scenario_text(scenario))
    assert document["agents"].keys() == {"all", "b"}
    assert document["agents"]["all"]["learner"] == "q=3,team=9"
    assert read_scenario(document) == scenario
    partly = ROOM.with_strategy(11, (1.0, 1.0))
    assert read_scenario(partly.to_document()) == partly


@pytest.mark.parametrize("start", ["selfish", "1:0.25", "1 0 0.5 -1"])
def test_the_first_weights_of_an_adapting_strategy_are_in_the_document(start):
    scenario = load_scenario("commons").with_strategies(f"{start}+reciprocity")
    assert scenario.weights(1) == load_scenario("commons").with_strategies(start).weights(1)
    assert read_scenario(scenario.to_document()) == scenario


def test_a_small_document_has_a_table_for_each_agent():
    assert load_scenario("tit-for-tat").to_document()["agents"] == {
        "a": {"learner": "q", "strategy": "reciprocity"},
        "b": {"learner": "q"},
    }


def test_a_file_starts_from_the_pretrained_network_and_from_nothing_else():
    scenario = from_file({"all": {"learner": "q=2,neural"}}, start_from="pretrained")
    assert list(scenario.starts) == list(range(2, 12))
    assert read_scenario(tomllib.loads(scenario_text(scenario))) == scenario
    assert not set_up(scenario, learner="team").starts
    with pytest.raises(UserError, match="which team cannot use"):
        set_up(scenario, learner="team", start_from="pretrained")
    with pytest.raises(UserError, match="never loads other files"):
        from_file({}, start_from="mine.symbio")


@pytest.mark.parametrize("world", ["goals", "garbage", "coins", "commons"])
def test_a_random_map_gives_a_crowd_the_usual_room(world):
    usual, crowd = load_scenario(world), symbiolab.random_map(world, population=256)
    room = [each.map.picture.size / len(each.agents) for each in (usual, crowd)]
    assert len(crowd.layout(0).starts) == 256
    assert room[1] == pytest.approx(room[0], rel=0.05)


def test_more_than_256_are_refused():
    for name in "agents", "population":
        with pytest.raises(UserError, match="from 1 to 256"):
            symbiolab.random_map("coins", **{name: 257})
    with pytest.raises(UserError, match="from 1 to 256"):
        from_file({}, population=10**12)
    with pytest.raises(UserError, match="given twice"):
        symbiolab.random_map("coins", agents=9, population=9)
