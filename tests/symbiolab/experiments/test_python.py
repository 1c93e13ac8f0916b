"""Experiments from Python give what the commands give, as rows for pandas."""

import json

import numpy as np
import pandas as pd
import pytest

import symbiolab
from sim.experiments.analysis.statistics import estimate
from sim.experiments.samples import Sample
from sim.scenarios.reading import load_scenario
from symbiolab import Run, UserError, sweep, tournament
from tests.helpers import ROOT, command, process, shell_words
from tests.symbiolab.experiments.helpers import query

SHORT = {"seeds": 3, "episodes": 20, "jobs": 1}
TYPED = "--seeds", 3, "--episodes", 20, "--jobs", 1


@pytest.fixture(scope="module")
def learners():
    return sweep("garbage", vary={"learner": ["q", "team"]}, **SHORT | {"seeds": 5})


def test_a_sweep_is_the_commands_and_either_resumes_the_other(capsys, tmp_path, no_figures):
    vary = {"b.alpha": np.array([0.1, 0.3]), "max_steps": range(20, 22)}
    ours = sweep("goals", vary, settings={"gamma": 0.8}, out=tmp_path, **SHORT)
    varied = "--vary", "b.alpha=0.1,0.3", "--vary", "max_steps=20..21", "--set", "gamma=0.8"
    theirs = command(capsys, "sweep", "goals", *varied, *TYPED, "--out", tmp_path, "--json")
    assert "12 runs are stored already; 0 to do" in theirs.err
    assert json.loads(json.dumps(ours.to_json())) == theirs.json
    files = {"runs": "runs", "conditions": "summary", "seed_curves": "seed-curves"}
    for name in *files, "curves", "differences":
        rows = pd.DataFrame(getattr(ours, name)).select_dtypes("number")
        written = pd.read_csv(tmp_path / f"{files.get(name, name)}.csv")
        assert np.allclose(rows, written[rows.columns], equal_nan=True)
    with pytest.raises(UserError, match=r"different experiment.* add force=True"):
        sweep("goals", vary, out=tmp_path, **SHORT)


def test_a_row_of_runs_has_the_varied_names_the_seed_and_each_measure(learners):
    runs = pd.DataFrame(learners.runs).set_index(["learner", "seed"])
    alone = Run("garbage", learner="team", seed=2).train(20)
    assert runs.digest["team", 2] == alone.digest()
    assert runs.delivered["team", 2] == pytest.approx(sum(alone.outcome()["delivered"]))


def test_a_difference_is_by_seed_and_is_the_windows(learners):
    runs = pd.DataFrame(learners.runs).pivot(index="seed", columns="learner", values="delivered")
    row = pd.DataFrame(learners.differences).set_index("measure").loc["delivered"]
    assert (row.learner, row.baseline[:9]) == ("team", "learner=q")
    found = row["mean"], row.low, row.high
    assert found == estimate((runs.team - runs.q).tolist())[:3]
    assert found == learners.difference({"learner": "team"}, {"learner": "q"})[:3]
    q, team = (Sample(load_scenario("garbage").with_learners(name), 20) for name in ("q", "team"))
    for seed in range(5):
        q.train(seed), team.train(seed)
    assert found == pytest.approx(team.difference_from(q)[:3])


def test_each_condition_is_compared_with_the_first_value_of_each_factor():
    found = sweep("goals", {"alpha": [0.1, 0.2, 0.3], "gamma": [0.5, 0.6]}, seeds=1, episodes=1)
    pairs = {(row["condition"], row["baseline"]) for row in found.differences}
    assert len(pairs) == 2 * 2 + 3
    assert ("alpha=0.3, gamma=0.6", "alpha=0.1, gamma=0.6") in pairs
    assert ("alpha=0.3, gamma=0.6", "alpha=0.3, gamma=0.5") in pairs


def test_the_figures_can_be_redrawn_from_the_rows(learners):
    curves, each = (
        pd.DataFrame(rows).query("learner == 'team'")
        for rows in (learners.curves, learners.seed_curves)
    )
    assert np.allclose(each.groupby("episode").stranded_b.mean(), curves.stranded_b)
    last = estimate(each.query("episode == 20").reward.tolist())
    ends = curves[["reward_low", "reward_high"]].iloc[-1].tolist()
    assert ends == pytest.approx(last[1:3], abs=1e-6)  # a curve is rounded to six decimals
    (axes,) = learners.figure("learning-curves").axes
    assert np.allclose(axes.lines[1].get_xydata(), curves[["episode", "delivered"]])
    band = np.concatenate([path.vertices[:, 1] for path in axes.collections[1].get_paths()])
    ends = curves[["delivered_low", "delivered_high"]].dropna().to_numpy().ravel()
    assert np.abs(band[:, None] - ends).min(axis=0).max() < 1e-5
    dots = learners.figure().axes[0].lines[1].get_ydata()
    assert dots.tolist() == [run["delivered"] for run in learners.runs[5:]]


def test_runs_stored_without_every_curve_still_give_their_own(tmp_path, no_figures):
    first = sweep("garbage", {"alpha": [0.1, 0.2]}, out=tmp_path, **SHORT)
    query(tmp_path, "UPDATE runs SET document = json_remove(document, '$.curves') WHERE seed = 0")
    more = sweep("garbage", {"alpha": [0.1, 0.2]}, out=tmp_path, **SHORT)
    old, new = pd.DataFrame(more.curves), pd.DataFrame(first.curves)
    assert "reward" not in old
    pd.testing.assert_frame_equal(old, new[old.columns])


def test_a_change_on_the_way_is_the_edit_that_a_run_would_make(capsys, tmp_path):
    code = f"{ROOT / 'examples' / 'hysteretic.py'}:Hysteretic"
    changes = {"a.learner@5": code, "epsilon@10": 0.5}
    found = sweep("garbage", {"b.others@10": [-1, 0.5]}, changes=changes, **SHORT)
    run = Run("garbage", seed=2, spare_learners=code).train(5).swap("Hysteretic", "a").train(5)
    run.set_strategy("1:0.5", "b").set("epsilon", 0.5).train(10)
    assert found.runs[-1]["digest"] == run.digest()
    words = shell_words(found.runs[-1]["command"])[1:]
    saved = command(capsys, *words, "--save", tmp_path / "run.symbio", "--json").json
    assert saved["runs"][0]["digest"] == run.digest()
    assert (
        Run.open(tmp_path / "run.symbio", learner=code).seek(0).train(20).digest() == run.digest()
    )


@pytest.mark.parametrize(
    ("given", "played", "label"),
    [
        ({}, ["mutualism"] * 2, "team (strategy@5=mutualism)"),
        ({"strategy": "harm"}, ["harm"] * 2, "team (strategy@5=harm)"),
        ({"strategy": "self-improvement"}, ["self-improvement"] * 2, "team (strategy@5=self-"),
        ({"changes": {"b.others@2": 0.5}}, ["mutualism", "1:0.5"], "team (a.strategy@5=mutualism,"),
        ({"changes": {"strategy@5": "harm"}}, ["harm"] * 2, "team"),
    ],
)
def test_a_chosen_strategy_outlasts_a_swap_and_any_is_named(capsys, given, played, label):
    found = sweep("coins", {"learner@5": ["q", "team"]}, **SHORT | given).runs[-1]
    run = Run("coins", seed=2, strategy=given.get("strategy")).train(2)
    if "b.others@2" in given.get("changes", ()):
        run.set_strategy("1:0.5", "b")
    assert found["digest"] == run.train(3).swap("team").set_strategy(played).train(15).digest()
    assert found["condition"].startswith(f"learner@5={label}")
    again = command(capsys, *shell_words(found["command"])[1:], "--json").json
    assert again["runs"][0]["digest"] == found["digest"]


def test_a_difference_takes_values_as_they_were_varied():
    matrices, rates = [np.array([[1, 0.5], [0, 1]]), np.eye(2)], np.arange(0.1, 0.35, 0.1)
    vary = {"strategy": iter(matrices), "alpha": rates}
    found = sweep("coins", vary, **SHORT | {"seeds": np.arange(4, 7)})
    runs = pd.DataFrame(found.runs).pivot(index="seed", columns=list(vary), values="reward")
    ours = {"strategy": matrices[0], "alpha": 0.3}
    theirs = {"strategy": matrices[1].tolist(), "alpha": rates[2]}
    expected = runs["1 0.5/0 1", 0.3] - runs["1 0/0 1", 0.3]
    assert list(runs.index) == [4, 5, 6]
    assert found.difference(ours, theirs, "reward").mean == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    ("vary", "lines"),
    [({"gamma": [0.5, 0.9], "alpha": "0.1..0.5:0.1"}, [5, 5]), ({"alpha": "0..0.9:0.1"}, [8, 2])],
)
def test_many_learning_curves_go_in_panels(vary, lines):
    figure = sweep("coins", vary, **SHORT | {"seeds": 1}).figure("learning-curves")
    assert [len(axes.lines) for axes in figure.axes] == lines


def test_runs_of_other_tasks_are_named_when_evaluated_together(tmp_path):
    Run("coins").train(2).save(tmp_path / "a.symbio")
    Run("coins", settings={"max_steps": 20}).train(2).save(tmp_path / "b.symbio")
    files = sorted(tmp_path.glob("*.symbio"))
    (notice,) = symbiolab.evaluate(iter(files), episodes=2).notices
    assert "b.symbio learned with another max_steps" in notice
    assert symbiolab.evaluate(files, on="coins", episodes=2).notices == []


def test_answers_print_as_tables():
    run = Run("garbage").train(30).step(5)
    assert "in fact [95%]" in str(run.what_if("a", 5))
    assert str(run.misjudgements("a", 1)).startswith("Where belief and fact differ most")
    assert str(run.tables("a")).count("A's table") == len(run.tables("a")) > 1


def test_a_change_that_no_learner_reads_is_reported(capsys):
    train = "train", "goals", "--episodes", 3, "--change", "view@1=own", "--json"
    assert "Nothing in play uses view" in command(capsys, *train).json["notices"][0]
    assert command(capsys, *train, "--change", "learner@2=q").json["notices"] == []


def test_the_scenario_can_be_varied_even_across_worlds(capsys):
    tiny = {"name": "tiny", "world": "garbage", "map": "a*1\nb*2"}
    found = sweep(vary={"alpha": [0.2], "scenario": ["goals", tiny]}, learner="q", **SHORT)
    assert (found.measure, found.varied["scenario"]) == ("reward", ("goals", "tiny"))
    alone = Run(tiny, learner="q", settings={"alpha": 0.2}, seed=2).train(20)
    assert (found.runs[-1]["scenario"], found.runs[-1]["digest"]) == ("tiny", alone.digest())
    typed = "--vary", "scenario=coins,goals", "--learner", "q", "--set", "alpha=0.2", "--json"
    runs = command(capsys, "sweep", *typed, *TYPED).json["runs"]
    assert runs[-1]["digest"] == found.runs[2]["digest"]


def test_a_label_names_the_agents_that_a_scenario_or_a_learner_brings():
    brief = {"seeds": 1, "episodes": 1, "settings": {"max_steps": 5}}
    found = sweep(vary={"scenario": ["garbage", "one-charger"]}, **brief)
    assert found.runs[1]["condition"] == "scenario=one-charger (learner=team)"
    found = sweep(vary={"scenario": ["garbage", "goals"], "learner": ["q", "team"]}, **brief)
    assert "gamma=0.97" in found.runs[1]["condition"]
    legend = [text.get_text() for text in found.figure().legends[0].texts]
    assert legend == [
        "learner=q (strategy=self-improvement, …)",
        "learner=team (strategy=mutualism, …)",
    ]


def test_classes_and_matrices_can_be_varied():
    class Eager(symbiolab.Learner):
        def choose(self, now):
            return now.legal[0]

    matrix = np.array([[1, 0.5], [0, -1]])
    found = sweep("goals", {"learner": ["q", Eager], "strategy": ["harm", matrix]}, **SHORT)
    assert (found.runs[-1]["learner"], found.runs[-1]["strategy"]) == ("Eager", "1 0.5/0 -1")
    alone = Run("goals", learner=Eager, strategy=matrix, seed=2).train(20)
    assert found.runs[-1]["digest"] == alone.digest()


def test_a_tournament_takes_learners_and_strategies(capsys):
    found = tournament("coins", ["harm", {"own": 1}], learners=["q", "team"], **SHORT)
    assert found.strategies == ["q + harm", "q + 1 0/0 1", "team + harm", "team + 1 0/0 1"]
    pair = {"learner": ["team", "q"], "strategy": ["harm", "self-improvement"]}
    paid = [Run("coins", seed=seed, **pair).train(20).curve().score for seed in range(3)]
    assert found.payoffs[2][1] == pytest.approx(np.mean(paid, axis=(0, 1)))
    typed = command(capsys, "tournament", "coins", "--learners", "q,team", *TYPED, "--json").json
    assert typed["strategies"] == ["q + self-improvement", "team + mutualism"]
    assert typed["payoffs"] == tournament("coins", learners=["q", "team"], **SHORT).payoffs


def test_a_notebook_gets_tables_and_figures_and_users_text_stays_text():
    odd = {"name": "<script>x</script>", "world": "goals", "map": "a.1"}
    found = sweep(odd, {"view": ["full", "own"]}, learner="sociality", **SHORT)
    page = found._repr_html_()
    assert ("<table" in page, page.count("data:image/svg"), "<script" in page) == (True, 3, False)
    assert found.notices[0].startswith("Nothing in play uses view")
    assert found.notices[0] in page
    assert "view=own" in str(found)


def test_a_notebook_gets_an_explanation_as_a_table():
    explanation = Run("garbage").train(50).step().explain("a")
    object.__setattr__(explanation, "reason", "<script>")
    page = explanation._repr_html_()
    assert (page.count("<tr>"), page.count("<b>")) == (1 + len(explanation.tables), 1)
    assert "Reason: &lt;script&gt;" in page


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"vary": {}}, "vary must map names to values"),
        ({"vary": {"alpha": 0.1}}, "needs a list of values"),
        ({"vary": {"alpah": [0.1]}}, "^vary=.*Did you mean 'alpha'"),
        ({"vary": {"learner": [["q", "team"]]}}, "such as b.learner"),
        ({"seeds": 0}, "seeds must be a whole number"),
        ({"seeds": range(0, 9, 2)}, "rise by 1"),
        ({"seeds": [3, 5]}, "rise by 1"),
        ({"episode": 3}, "Did you mean 'episodes'"),
        ({"changes": {10: {"epsilon": 0}}}, "such as epsilon@500"),
        ({"vary": {"strategy": [(1, 0.25)]}}, "does not say whose weights"),
        ({"strategy": (1, 0.25)}, "does not say whose weights"),
        ({"strategy": "1,0.5"}, "one number is no strategy"),
        ({"strategy": np.eye(3)}, "3 rows do not fit 2 agents"),
        ({"vary": {"scenario": [["coins", "goals"]]}}, "is not a scenario"),
        ({"vary": {"scenario": ["mine.symbio"]}}, "is a saved run.* start_from"),
        ({"job": 1}, "Did you mean 'jobs'"),
        ({"episodes": 10**9, "seeds": 9999}, "raise max_hours"),
    ],
)
def test_a_mistake_is_named_as_python_has_it(arguments, words):
    with pytest.raises(UserError, match=words):
        sweep("garbage", **{"vary": {"alpha": [0.1]}} | arguments)


def test_a_script_needs_no_pandas():
    script = (
        "import sys; sys.modules['pandas'] = None; import symbiolab\n"
        "found = symbiolab.sweep('goals', {'alpha': [0, 1]}, episodes=2, seeds=1)\n"
        "print(len(found.runs), len(found.curves), len(found.differences) > 0)"
    )
    assert process("-c", script).out.strip() == "2 4 True"
