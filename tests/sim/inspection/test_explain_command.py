import json

import pytest

from sim.inspection.present.explanation import explain
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from symbiolab import Run
from tests.helpers import command

QUESTIONS = "right,history,memory,source,where,routes,events,counts,decisions,visits,values"


def test_explain_answers_every_question_in_words_and_in_json(capsys):
    asked = "explain", "goals", "--train", 30, "--misjudged", "--ask", QUESTIONS, "--replays", 10
    result = command(capsys, *asked, "--json").json
    (answers,), worst = result["answers"], result["misjudgements"][0]
    assert list(answers) == QUESTIONS.split(",")
    assert answers["right"]["step"] == result["explanations"][0]["step"] == worst["step"]
    verdict = Run("goals").train(30).seek(worst["step"]).was_it_right(worst["agent"], 10).verdict
    assert verdict in command(capsys, *asked).out
    assert verdict in json.dumps(answers, ensure_ascii=False)


@pytest.mark.slow
def test_explain_goes_to_the_costliest_choice(capsys):
    asked = "explain", "coins", "--train", 300, "--costliest", "--agent", "b", "--episodes", 3
    result = command(capsys, *asked, "--json").json
    first = result["costly_choices"][0]
    assert (first["step"], first["agent"]) == (result["explanations"][0]["step"], 1)
    assert first["judgement"]["trade_off"]["others"]["high"] < 0
    assert first["judgement"]["effect"] in command(capsys, *asked).out


def test_explain_goes_to_the_point_of_no_return(capsys):
    asked = "explain", "shift", "--learner", "symbiotic", "--train", 20, "--no-return", "--json"
    result = command(capsys, *asked).json
    assert result["no_return"]["step"] == result["explanations"][0]["step"]
    assert result["no_return"]["headline"].startswith("A was doomed at step")


def test_explain_goes_to_an_episode_and_searches_back_from_its_end(capsys):
    asked = "explain", "garbage", "--train", 60, "--episode", "best", "--last", "pick-up", "--json"
    result = command(capsys, *asked).json
    assert result["explanations"][0]["episode"] == result["episode"]["number"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ask", "rihgt"], "--ask: unknown question 'rihgt'. Did you mean 'right'?"),
        (["--episodes", "1-2-3"], "--episodes: episodes are a count, or (first, last)"),
        (["--episodes", "0"], "--episodes: an episode's number"),
        (["--episode", "best", "--step", 1], "Leave out one"),
        (["--episode", "best"], "Train first"),
        (["--ask", "source", "--action", "jump"], "unknown action 'jump'"),
        (["--ask", "where", "--table", "x"], "unknown table 'x'"),
    ],
)
def test_explain_refuses_a_bad_question(capsys, options, cause):
    result = command(capsys, "explain", "garbage", *options)
    assert (result.status, cause in result.err) == (2, True)


def test_the_command_gives_the_same_text_as_python(capsys):
    run = Simulation(load_scenario("garbage"), 2)
    run.advance(321)
    assert (
        command(capsys, "explain", "garbage", "--seed", 2, "--step", 321, "--agent", "B").out
        == f"{explain(run, 1)}\n"
    )


def test_the_command_finds_the_last_step_at_which_a_breakpoint_held(capsys):
    found = command(
        capsys, "explain", "garbage", "--train", 5, "--last", "a.stranded", "--json"
    ).json
    assert "became stranded" in found["explanations"][0]["events"]
