"""No input is dropped in silence, and labels and notices tell what the numbers cannot."""

import pytest

from sim.experiments.design.factors import FactorRequest
from sim.experiments.kinds.sweep import Sweep
from sim.scenarios.advice import advice_on_cut_episodes
from sim.scenarios.reading import load_scenario
from tests.helpers import command, scenario

BRIEF = "--seeds", 1, "--jobs", 1, "--json"
MAZE = "\n".join(["a" + "." * 19, "#" * 19 + ".", "." * 20, "." + "#" * 19, "." * 19 + "1"])


@pytest.mark.parametrize(
    ("arguments", "alphas"),
    [
        ("train goals --set b.alpha=0 --set alpha=0.5", [(0.5, 0)]),
        ("train goals --set alpha=0.5 --set b.alpha=0", [(0.5, 0)]),
        ("sweep goals --set b.alpha=0 --vary alpha=0.1,0.5", [(0.1, 0), (0.5, 0)]),
        ("sweep goals --vary b.alpha=0.1,0.5 --set alpha=1", [(1, 0.1), (1, 0.5)]),
    ],
)
def test_an_agents_own_value_wins_in_any_order(capsys, arguments, alphas):
    found = command(capsys, *arguments.split(), "--episodes", 2, *BRIEF).json
    used = [(run["settings"]["a.alpha"], run["settings"]["b.alpha"]) for run in found["runs"]]
    assert (used, found["notices"]) == (alphas, [])


@pytest.mark.parametrize(
    ("arguments", "notice"),
    [
        ("train --set alpha=0.1 --set ALPHA=0.2", "alpha=0.1 has no effect"),
        ("train --set episodes=9", "episodes=9 has no effect: it is overridden by episodes=2"),
        ("train --set alpha=0.1 --set a.alpha=0 --set b.alpha=1", "by a.alpha=0.0 and b.alpha=1"),
        ("train --learner q --learner team", "--learner is given 2 times"),
        ("sweep --set b.alpha=0 --vary b.alpha=0.1,0.2", "b.alpha=0.0 has no effect"),
        ("sweep --vary alpha=0,1 --set a.alpha=0 --set b.alpha=0", "alpha=0.0,1.0 has no effect"),
        ("sweep --learner q --vary learner=team", "learner=q has no effect"),
        ("sweep --strategy harm --vary own=1 --vary others=0", "strategy=harm has no effect"),
    ],
)
def test_an_overridden_input_is_reported(capsys, arguments, notice):
    name, *options = arguments.split()
    found = command(capsys, name, "goals", *options, "--episodes", 2, *BRIEF)
    (reported,) = found.json["notices"]
    assert notice in reported
    assert found.err.count(reported) == 1


@pytest.mark.parametrize(
    ("arguments", "idle"),
    [
        ("train goals --set view=own", "view"),
        ("sweep garbage --learner team --vary as_printed=true,false", "as_printed"),
        ("sweep goals --learner team --vary trace_decay=0,1", "trace_decay"),
        ("tournament coins --set omega=1", "omega"),
        ("sweep garbage --learner team --vary trace_decay=0,1", None),
        ("sweep goals --vary learner=q,sociality --set view=own", None),
    ],
)
def test_a_setting_that_nothing_uses_is_reported(capsys, arguments, idle):
    found = command(capsys, *arguments.split(), "--episodes", 1, *BRIEF)
    reported = [each for each in found.json["notices"] if "Nothing in play uses" in each]
    assert [each.partition(":")[0].split()[-1] for each in reported] == ([idle] if idle else [])
    assert found.err.count("Nothing in play uses") == len(reported)


def test_other_commands_report_lost_inputs_too(capsys, tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('world = "goals"\nmap = "a1b2"\n[agents.b]\nalpha = 0.9')
    twice = "--step", 1, "--step", 2, "--json", "--json"
    assert command(capsys, "explain", path, "--set", "alpha=0.5", *twice).json["notices"] == [
        "--step is given 2 times, and only the last counts: '2'.",
        "The scenario's b.alpha=0.9 has no effect: it is overridden by alpha=0.5.",
    ]


@pytest.mark.parametrize(
    ("varied", "name"),
    [
        ("alpha=0.1,0.2", "alpha=0.1"),
        ("learner=q,sociality", "learner=q"),
        ("learner=q,symbiotic", "learner=q (strategy=self-improvement)"),
        ("b.learner=q,symbiotic", "b.learner=q (strategy=self-improvement)"),
        ("learner=q,symbiotic strategy=harm,altruism", "learner=q, strategy=harm"),
        ("learner=q,symbiotic own=0,1", "learner=q (a.weight_b=0.0, b.weight_a=0.0), own=0.0"),
        (
            "learner=team,symbiotic epsilon=0.2",
            "learner=team (gamma=0.97, epsilon_decay=0.999, initial_value=400.0), epsilon=0.2",
        ),
    ],
)
def test_a_label_names_all_that_differs(varied, name):
    requests = [FactorRequest.from_text(each) for each in varied.split()]
    sweep = Sweep({(): load_scenario("garbage")}, requests, range(1))
    assert sweep.experiment.conditions[0].name == name


def test_figures_and_tables_carry_the_whole_label(capsys, tmp_path):
    arguments = "--vary", "learner=q,symbiotic", "--episodes", 2, "--seeds", 1, "--out", tmp_path
    assert "(strategy=mutualism)" in command(capsys, "sweep", "garbage", *arguments).out
    for name in "figures/sweep.svg", "figures/learning-curves.svg", "summary.csv":
        assert "(strategy=mutualism)" in (tmp_path / name).read_text(encoding="utf-8")
    for name in "runs.csv", "summary.csv", "curves.csv":
        assert (tmp_path / name).read_bytes().startswith("\ufeffcondition,".encode())


@pytest.mark.parametrize("learner", ["q", "sociality"])
def test_cut_episodes_bring_advice_that_works(capsys, tmp_path, learner):
    (tmp_path / "maze.toml").write_text(f'world = "goals"\nmap = """\n{MAZE}"""')
    train = "train", tmp_path / "maze.toml", "--learner", learner, *BRIEF
    (notice,) = command(capsys, *train, "--set", "max_steps=200").json["notices"]
    assert "Episodes are being cut at 200 steps" in notice
    assert ("omega_decay" in notice) == (learner == "sociality")
    advised = command(capsys, *train, *notice[notice.index("--set") :].split()).json
    assert (advised["summary"]["fastest"]["mean"], advised["notices"]) == (1, [])


def test_there_is_no_advice_where_cuts_are_few_or_the_rule():
    assert advice_on_cut_episodes(scenario("goals", MAZE), 0.1) is None
    assert advice_on_cut_episodes(load_scenario("garbage"), 1) is None
    generous = scenario("goals", MAZE, max_steps=10**6)
    assert "max_steps" not in advice_on_cut_episodes(generous, 1).settings


def test_values_that_run_away_are_reported(capsys, tmp_path):
    (tmp_path / "greedy.py").write_text(
        "import symbiolab\n"
        "class Doubling(symbiolab.Learner):\n"
        "    def learn(self, step):\n"
        "        step.update(rate=1.0, next_value=1 + 2 * step.best_next())\n"
    )
    train = "train", "garbage", "--episodes", 2, "--learner"
    found = command(capsys, *train, f"{tmp_path / 'greedy.py'}:Doubling", *BRIEF).json
    assert "The values of Doubling have run away" in found["runs"][0]["runaway"]
    assert any("have run away" in each for each in found["notices"])
    assert "runaway" not in command(capsys, *train, "q", *BRIEF).json["runs"][0]


@pytest.mark.parametrize(
    ("arguments", "world", "picture", "notice"),
    [
        ("train", "commons", "a**.*", "touches no other, so it cannot regrow"),
        ("sweep --vary alpha=0,1", "garbage", "a1#*", "no trash that an agent can reach"),
    ],
)
def test_what_makes_a_map_pointless_is_said_once(
    capsys, tmp_path, arguments, world, picture, notice
):
    (path := tmp_path / "map.toml").write_text(f'world = "{world}"\nmap = "{picture}"')
    found = command(capsys, *arguments.split(), path, "--episodes", 2, *BRIEF)
    assert found.err.count(notice) == sum(notice in each for each in found.json["notices"]) == 1
