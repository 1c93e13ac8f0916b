import numpy as np
import pytest

from sim.experiments.execution import workers
from sim.experiments.execution.workers import train_run
from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import DATA, ROOT, command, process, shell_words
from tests.symbiolab.experiments.helpers import digest_opened_by

HYSTERETIC = f"{ROOT / 'examples' / 'hysteretic.py'}:Hysteretic"


@pytest.mark.parametrize("name", ["goals", "garbage"])
def test_each_repeat_has_its_own_recorded_seed(capsys, name):
    found = command(capsys, "train", name, "--episodes", 30, "--seed", 7, "--seeds", 3, "--json")
    runs = found.json["runs"]
    assert [run["seed"] for run in runs] == [7, 8, 9]
    assert len({run["digest"] for run in runs}) == 3
    for run in runs:
        alone = Simulation(load_scenario(name), run["seed"]).train(30)
        assert (run["steps"], run["digest"]) == (alone.step, alone.digest())
        assert run["outcome"] == outcome(alone)
    mean = np.mean([run["measures"]["reward"] for run in runs])
    assert found.json["summary"]["reward"]["mean"] == pytest.approx(mean)


def test_a_runs_command_opens_the_window_at_its_digest(tmp_path, capsys):
    changes = "--strategy", "-0.5:1,harm", "--set", "b.alpha=0.4", "--episodes", 25, "--seed", 9
    (run,) = command(capsys, "train", "garbage", *changes, "--json").json["runs"]
    arguments = *shell_words(run["command"])[1:], "--frames", 1, "--folder", tmp_path, "--json"
    opened = process("main.py", *arguments).json
    assert (opened["steps"], opened["digest"]) == (run["steps"], run["digest"])


def test_one_seed_shows_no_interval(capsys):
    summary = command(capsys, "train", "goals", "--json").json["summary"]
    assert {(each["low"], each["high"]) for each in summary.values()} == {(None, None)}
    assert "[" not in command(capsys, "train", "goals").out
    assert "95% interval" in command(capsys, "train", "goals", "--seeds", 2).out


def test_a_saved_run_replays_to_the_digest_that_train_gives(capsys, tmp_path):
    path = tmp_path / "run.symbio"
    arguments = "train", "garbage", "--episodes", 40, "--json"
    saved = command(capsys, *arguments, "--save", path).json
    assert saved == command(capsys, *arguments).json
    assert command(capsys, *arguments, "--save", path, "--seed", 1).status == 2
    assert command(capsys, "replay", path, "--json").json["digest"] == saved["runs"][0]["digest"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("train goals --seeds 2 --save x.symbio", "--save keeps one run"),
        ("train goals --save x.zip", "must end in .symbio"),
        ("train goals --seed 4294967295 --seeds 2", "past the last seed"),
        ("train goals --seeds 1000000 --out x", "too many to hold in memory"),
        ("train goals --jobs 2 --cluster=", "With --cluster, leave it out"),
        ("train garbage --episodes 1000000000 --seeds 5000 --out x", "--max-hours is 12"),
        ("sweep goals --vary alpha=0.1 --measure delivered", "unknown measure"),
        (
            "sweep goals --out x"
            + "".join(
                f" --vary {name}=0.1,0.2,0.3,0.4,0.5,0.6,0.7"
                for name in ("alpha", "gamma", "epsilon", "omega")
            ),
            "2,401 combinations are too many",
        ),
        ("tournament goals --strategy harm", "plays them all"),
        ("tournament goals --strategies harm", "two strategies or more"),
        ("tournament goals --strategies harm,-1:-1", "repeats an earlier strategy"),
        ("tournament goals --strategies harm,reciprocty", "Did you mean"),
        ("tournament goals --learners q,Q", "repeats an earlier learner"),
        ("train goals --change alpha=0", "write NAME@EPISODE=VALUE"),
        ("train goals --change alpha@1000=0", "training ends after 1,000"),
        ("train goals --change initial_value@5=1", "cannot change during a run"),
        ("train goals --change episodes@5=9", "holds for the whole run"),
        ("sweep goals --vary alpha@5=0,1 --change alpha@5=0", "both varied and given"),
        ("sweep --vary alpha=0,1", "name a scenario"),
        ("sweep --vary scenario=goals,Goals", "repeats an earlier scenario"),
        ("sweep --vary scenario=garbage,goals --vary energy=5,6", "goals world has no energy"),
        ("sweep goals --vary start_from=none,None", "repeats an earlier start"),
        ("sweep goals --vary start_from", "has no values"),
        ("sweep goals --vary start_from=none --from pretrained", "both varied and given"),
        ("sweep goals --vary from=none,pretrained --vary learner=q,team", "its own learner"),
        ("train goals --learner pretrained", "Use --from 'pretrained'"),
        ("train pretrained", "--from pretrained"),
        ("train goals --learner Mine", "neural, FILE.py:Class"),
        ("train goals --population 1 --learner q,team", "--vary learner=q,team"),
        ("train coins --set learning_rate=0.1", "Did you mean 'alpha'"),
        ("train coins --set enrgy=1", "Choose from alpha"),
        ("train coins --set learner=q", "as --learner"),
        ("reproduce --maps 3", "Add --out"),
    ],
)
def test_a_mistake_is_refused_before_any_work(capsys, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    status, out, err = command(capsys, *arguments.split())
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert words in err


def test_a_sweep_says_when_a_setting_is_never_read(capsys):
    arguments = "sweep", "goals", "--vary", "view=full,own", "--seeds", 1, "--episodes", 5
    assert "Nothing in play uses view" in command(capsys, *arguments).err
    assert "Nothing in play" not in command(capsys, *arguments, "--learner", "q").err


def test_a_sweep_varies_a_python_learner_and_its_own_setting(capsys):
    varied = "--vary", "beta=0,0.2", "--vary", f"learner=q,{HYSTERETIC}"
    short = "--seeds", 1, "--episodes", 2, "--set", "max_steps=30", "--jobs", 1
    runs = command(capsys, "sweep", "garbage", *varied, *short, "--json").json["runs"]
    assert [run["settings"].get("b.beta") for run in runs] == [None, 0, None, 0.2]
    assert [digest_opened_by(run["command"]) for run in runs] == [run["digest"] for run in runs]


def test_a_tournament_pays_one_agent_against_the_mean_of_the_rest(capsys, tmp_path):
    path = tmp_path / "three.toml"
    command(capsys, "random-map", "garbage", "--agents", 3, "--rows", 3, "-o", path)
    short = "--episodes", 10, "--seeds", 2, "--json"
    found = command(capsys, "tournament", path, *short).json
    names, payoffs = found["strategies"], np.array(found["payoffs"])
    assert payoffs.shape == (6, 6, 2)
    pair = command(capsys, "train", path, "--strategy", "predation,altruism,altruism", *short).json
    a, b, c = (pair["summary"][f"reward_{letter}"]["mean"] for letter in "abc")
    assert payoffs[names.index("predation"), names.index("altruism")] == pytest.approx(
        [a, (b + c) / 2]
    )
    best = (payoffs[..., 0] == payoffs[..., 0].max(axis=0)) & (
        payoffs[..., 1] == payoffs[..., 1].max(axis=1, keepdims=True)
    )
    assert found["equilibria"] == [[names[row], names[column]] for row, column in np.argwhere(best)]


def test_a_tournament_plays_the_field_that_it_is_given(capsys):
    field = f"Reciprocity,1:0.5,{DATA / 'strategies.py'}:Grudging"
    short = "--episodes", 30, "--seeds", 1, "--jobs", 1, "--json"
    found = command(capsys, "tournament", "coins", "--strategies", field, *short).json
    assert found["strategies"] == ["reciprocity", "1:0.5", "Grudging"]
    assert np.shape(found["payoffs"]) == (3, 3, 2)
    runs = found["runs"]
    assert [digest_opened_by(run["command"]) for run in runs] == [run["digest"] for run in runs]


def test_a_run_that_differs_only_in_adapting_its_weights_is_reopened_so(capsys):
    options = "--strategy", "reciprocity", "--episodes", 3, "--json"
    (run,) = command(capsys, "train", "garbage", *options).json["runs"]
    assert digest_opened_by(run["command"]) == run["digest"]


def test_a_tournament_needs_two_agents(capsys, tmp_path):
    command(capsys, "random-map", "goals", "--agents", 1, "-o", tmp_path / "one.toml")
    assert "needs two agents" in command(capsys, "tournament", tmp_path / "one.toml").err


def test_reproduce_shows_the_papers_figures_and_how_we_read_them(capsys):
    out = " ".join(command(capsys, "reproduce", "--seeds", 2, "--episodes", 20).out.split())
    for words in "1.5 2.25", "2.1 3.9", "map is calibrated", "ω = 1 − 0.5", "--episodes put 20":
        assert words in out
    assert "HOLDS" not in out
    theirs, _, ours = out.partition("In neither paper")
    assert ("team" in theirs, ours.count("team, mutualism")) == (False, 2)


def test_reproduce_shows_each_table_before_it_trains_for_the_next(capsys, monkeypatch):
    def announced(scenario, *rest):
        print(f"<{scenario.name}>")
        return train_run(scenario, *rest)

    monkeypatch.setattr(workers, "train_run", announced)
    out = command(capsys, "reproduce", "--seeds", 1, "--episodes", 2, "--jobs", 1).out
    marks = "<goals>", "A yields it", "<garbage>", "B's place", "UNDECIDED"
    assert sorted(marks, key=out.index) == list(marks)
    assert out.count("Mabu: mutualism among") == 1


def test_the_command_line_starts_without_the_heavy_libraries():
    heavy = {"scipy.stats", "matplotlib", "joblib", "jinja2", "distributed"}
    start = "import sys, symbiolab.cli; symbiolab.cli.application()"
    found = process("-c", f"{start}; print({heavy} & set(sys.modules))")
    assert found.out.strip() == "set()"


def test_a_mistake_on_no_line_of_the_users_has_no_traceback(capsys, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("import symbiolab\nclass Mine(symbiolab.Learner):\n    tables = 'none'\n")
    status, _, err = command(capsys, "train", "coins", "--learner", f"{path}:Mine")
    assert (status, "only says pass" in " ".join(err.split()), "Traceback" in err) == (
        2,
        True,
        False,
    )
