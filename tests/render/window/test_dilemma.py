"""Compare answers "Is it a dilemma?"."""

import re

import pygame
import pytest

import symbiolab
from render.state.view import COMPARE, WATCH
from sim.experiments.design.mixes import Mix, mix_of
from sim.experiments.samples import Sample
from sim.running.transfer import with_population
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from tests.helpers import scenario
from tests.render.test_layout import check_legible, crowded
from tests.render.test_one_way import check_drawing_only_reads

COINS = load_scenario("coins").with_setting("episodes", 400)
COMMONS = load_scenario("commons").with_assignments({"episodes": 20, "max_steps": 40})
CROWD = with_population(COMMONS, 12).with_setting("episodes", 2)


def measured(window):
    window.wait_for_seeds()
    window.wait(1 / 60)
    return window.session.dilemma.shown


def asked(start, set_up, layout=COMPARE):
    window = start(set_up, layout=layout)
    window.perform("dilemma")
    measured(window)
    return window


def spots(window):
    return [each.box.center for each in window.canvas.regions if "median run" in each.hint]


def test_one_click_gives_the_answer_that_python_gives(start):
    window = start(COINS, layout=COMPARE)
    window.click("Is it a dilemma?")
    shown, results = measured(window), symbiolab.dilemma(COINS)
    assert shown.dilemma.game.payoffs.tolist() == results.payoffs
    assert results.answer.startswith(shown.answer.verdict)
    assert "Yes. An agent earns more by turning selfish" in window.text
    assert "When selfish, it took another's coin" in window.text
    check_drawing_only_reads(window)


def test_a_click_on_a_point_plays_its_median_run_beside_the_chart(start):
    window = asked(start, COMMONS, WATCH)
    shown = window.session.dilemma.shown
    window.drag(spots(window)[1])  # a mutualist, with one other
    window.session.player.halt()
    window.wait(1 / 60)
    sample, seed = shown.median(Mix(4, 2))
    values = sorted(
        r.value for s in shown.samples if mix_of(s.scenario) == Mix(4, 2) for r in s.runs
    )
    assert next(run.value for run in sample.runs if run.seed == seed) == values[9]
    assert window.simulation.seed == seed
    assert [window.simulation.weights(each) for each in range(4)] == [
        sample.scenario.weights(each) for each in range(4)
    ]
    assert window.session.dilemma.shown is shown
    assert "2 mutualists, 2 selfish The median run of 20 seeds." in window.text
    window.press("Esc")
    assert "Every learner" in window.text


@pytest.mark.slow
def test_a_crowd_gets_pythons_answer_and_each_point_plays_its_own_mix(start):
    window = asked(start, CROWD)
    shown = window.session.dilemma.shown
    found = [row.gain.mean for row in shown.dilemma.rows.values()]
    assert found == pytest.approx([row["gain"] for row in symbiolab.dilemma(CROWD).rows], abs=1e-4)
    for spot, mutualists in (1, 4), (6, 3):  # beside three mutualists: as one, and if selfish
        window.drag(spots(window)[spot])
        window.session.player.halt()
        window.wait(1 / 60)
        seats = [each for each in range(12) if window.simulation.stance(each).others]
        assert tuple(seats) == Mix(12, mutualists).seats(window.simulation.seed)
        assert f"{12 - mutualists} selfish The median run of 20 seeds." in window.text
        assert re.search(rf"{mutualists} mutualist [\d.]+ each", window.text)
    assert window.session.dilemma.shown is shown


def test_another_learner_asks_again_and_another_layout_closes_it(start):
    window = asked(start, COMMONS)
    window.press("2")
    assert measured(window).scenario.agents[0].learner == "sociality"
    window.press("F2", "F3")
    assert window.session.dilemma.shown is None


@pytest.mark.slow
def test_it_holds_its_verdict_back_until_it_is_done_or_stopped(start, monkeypatch):
    train = Sample.train

    def only_three(sample, seed, wanted):
        if seed < 3:
            train(sample, seed, wanted)
        while seed >= 3 and wanted():
            pygame.time.wait(1)

    monkeypatch.setattr(Sample, "train", only_three)
    window = start(COINS, layout=COMPARE)
    window.session.seeds.asked = False
    window.perform("dilemma")
    while "Measuring: 3 of 20 seeds" not in window.text:
        window.wait(1 / 60)
    assert len(spots(window)) == 4
    with pytest.raises(UserError, match="not trained yet"):
        window.perform("export-svg")
    window.click("Stop")
    assert measured(window).answer.verdict in window.text  # So the sampler has come to rest.
    monkeypatch.setattr(Sample, "train", train)
    window.click("Go on")
    assert measured(window).is_done


def test_a_failed_seed_is_named(start, monkeypatch):
    def failing(*_):
        raise UserError("no luck.")

    monkeypatch.setattr(Sample, "train", failing)
    assert "Cannot tell, as a run failed. Seed 0 failed: no luck." in asked(start, COINS).text


def test_a_lone_agent_is_told_why_not(start):
    with pytest.raises(UserError, match="two agents or more"):
        start(scenario("coins", "a..")).perform("dilemma")


def test_the_exported_figure_is_the_one_on_show(start):
    window = asked(start, COMMONS)
    window.perform("export-svg")
    window.settle()
    (figure,) = window.folder.glob("*.svg")
    assert "mutualists among the other 3" in figure.read_text(encoding="utf-8")


@pytest.mark.usefixtures("keeping_seeds")
def test_another_window_trains_nothing_again(start, monkeypatch):
    first = asked(start, COMMONS)
    answer = first.session.dilemma.shown.answer
    first.close()
    monkeypatch.setattr(Sample, "train", None)
    assert asked(start, COMMONS).session.dilemma.shown.answer == answer


@pytest.mark.slow
@pytest.mark.parametrize(
    "set_up",
    [
        load_scenario("garbage").with_setting("episodes", 30),
        COMMONS,
        crowded("coins", 16).with_assignments({"episodes": 3, "max_steps": 50}),
        CROWD,
    ],
    ids=["two", "four", "eight", "crowd"],
)
def test_all_its_text_is_legible(start, set_up):
    window = start(set_up, layout=COMPARE)
    for command in "compare", "add-board", "dilemma":
        window.perform(command)
        measured(window)
        for window.session.view.text_scale in (1.0, 1.3):
            for size in (1024, 600), (1280, 720):
                check_legible(window.draw(pygame.Surface(size)), may_be_cut=command != "dilemma")
