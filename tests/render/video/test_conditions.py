"""Conditions on what a run measures, and the keys of a scene that use them."""

import statistics
from pathlib import Path

import pygame
import pytest

import symbiolab
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.video.captions import words_of
from render.video.conditions import read_condition
from render.video.draft import FilmDraft
from render.video.measures import measure
from render.video.playback import playing_scenes
from render.video.storyboard import load_storyboard, save_storyboard, storyboard_from
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.support.slicing import finish

EPISODES = {"episodes": 150}
YES_OR_NO = {"Yes": "steps > 1", "No": "otherwise"}


def storyboard(*scenes, scenario="garbage", **top):
    return storyboard_from({"scenario": scenario, "scene": list(scenes), **top}, Path("demo"))


def played(*scenes, **top):
    made = storyboard(*scenes, **top)
    session = made.new_session()
    finish(playing_scenes(session, made.scenes, 1))
    return session


@pytest.fixture(scope="module")
def after_seven_steps():
    return played({"play": 7})


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("steps = 7", True),
        ("steps != 7", False),
        ("steps>=7", True),
        ("steps ≤ 6", False),
        ("2 * steps - 4 = steps + 3", True),
        ("50% * steps = 3.5", True),
        ("steps > -1", True),
        ("steps = 7 or steps = 1 and steps = 2", True),
        ("steps = 7 and episodes > 0", False),
        ("a.first.stranded = never", True),
        ("result > 0 or result <= 0 or result != 0", False),  # The episode is not over.
        ("delivered >= 0 or delivered < 0", False),  # A mean needs an episode that has ended.
        ("mutualist.share = 1 and selfish.share = 0", True),
    ],
)
def test_a_condition_is_held_against_the_run(after_seven_steps, text, holds):
    assert read_condition(text).holds(after_seven_steps) is holds


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("you.result > rival.result", "your result > the learner's result"),
        ("b.mean.own_coins >= 1.5 and mean < 50%", "B's mean own coins >= 1.5 and mean < 50%"),
    ],
)
def test_a_goal_is_put_in_words_for_a_student(text, words):
    assert read_condition(text).in_words() == words


def test_figures_are_those_of_the_same_run_stepped_by_hand():
    session = played({"train": 20}, {"play": 10}, {"play": 90})
    simulation = Simulation(load_scenario("garbage"))
    simulation.advance(20 * 100 + 10)
    bit = next(at for at, each in simulation.world.event_bits().items() if each.name == "moved")
    moved = []
    for _ in range(90):
        simulation.advance(1)
        moved.append(bool(simulation.agents["events"][1] & bit))
    rewards = simulation.state.recent_episodes().score
    expected = {
        "b.times.moved": sum(moved),
        "b.first.moved": moved.index(True) + 1,
        "a.energy": simulation.agents["energy"][0],
        "b.now.reward": rewards[-1, 1],
        "now.reward": rewards[-1].sum(),
        "b.reward": rewards[:, 1].mean(),
        "mutualist.reward": rewards.mean(),
        "unchanged": 21,
    }
    assert {name: measure(session, name).value for name in expected} == pytest.approx(expected)


def test_means_are_over_the_seeds_and_clearly_needs_more_than_a_higher_mean():
    scene = {"versus": "learner=team", "claim": "right.mean clearly above left.mean"}
    session = played(scene, settings=EPISODES, layout="compare")
    assert session.slide.failed_claims == ()
    runs = session.seeds.sample(0).runs
    mean = statistics.mean(each.rewards[0] for each in runs)
    assert measure(session, "left.a.mean.reward").value == pytest.approx(mean)
    nearly = measure(session, "left.mean").value - 0.01
    assert read_condition(f"left.mean > {nearly}").holds(session)
    assert not read_condition(f"left.mean clearly above {nearly}").holds(session)


def test_a_crowds_groups_are_compared():
    crowd = {"scenario": "garbage", "population": 12, "strategy": "selfish"}
    session = played(crowd, {"agent": "a", "strategy": "mutualism", "train": 2})
    groups = session.simulation.state.recent_groups()
    at = groups.names.index("self-improvement")
    assert len(session.simulation.agents) == 12
    reward = groups.rewards[:, at].sum() / groups.sizes[:, at].sum()
    assert measure(session, "selfish.reward").value == pytest.approx(reward)
    assert measure(session, "selfish.share").value == 11 / 12


def test_a_false_claim_and_a_question_without_an_answer_are_named_with_their_figures():
    options = {"Few": "steps < 2", "Many": "steps > 90"}
    session = played(
        {"play": 3, "claim": ["steps = 3", "steps > 5"]},
        {"ask": "How many?", "options": options, "play": 2},
    )
    assert session.slide.failed_claims == (
        'scene 1: claim "steps > 5" fails: steps = 3.',
        "scene 2: none of the options is true: steps = 5.",
    )


def test_a_condition_can_have_capitals_and_full_width_signs():
    session = played({"play": 3, "claim": "steps ＞ ２ AND now.delivered = 1"})
    assert session.slide.failed_claims[0].endswith("fails: steps = 3, now.delivered = 0.")
    assert read_condition("steps ＞ ２ AND steps ≤ 3").holds(session)


def test_a_scene_goes_on_in_another_scenario():
    other = {"scenario": "goals", "learner": "q", "seed": 3, "settings": {"alpha": 0.3}, "train": 9}
    expected = symbiolab.Run("goals", learner="q", seed=3, settings={"alpha": 0.3}).train(9)
    assert played({"play": 5}, other).simulation.digest() == expected.digest()


def test_a_film_shows_a_question_for_its_reading_time_and_then_the_answer():
    scene = {
        "ask": "word " * 13,
        "options": YES_OR_NO,
        "play": 2,
        "seconds": 2,
        "reveal": "{steps}",
    }
    made = storyboard(scene)
    session, seen = made.new_session(), []
    for ready in playing_scenes(session, made.scenes, 1):
        if ready == 1:
            seen.append((session.timeline.step, session.slide.card.answer, session.view.caption))
    assert len(seen) == made.scenes[0].frame_count(1)
    assert seen[:5] == [(0, None, "")] * 5
    assert seen[-4:] == [(2, None, ""), *[(2, 0, "2")] * 3]


def test_a_misspelt_figure_is_named_unless_the_scene_is_plain():
    scene = {"caption": "{steps} steps, {delivred} pieces"}
    (failure,) = played(scene).slide.failed_claims
    assert failure.startswith("scene 1: {delivred} is shown as it was typed")
    assert "Did you mean 'delivered'?" in failure
    assert not played(scene | {"plain": True}).slide.failed_claims


def test_a_scene_that_fails_as_it_plays_is_named():
    with pytest.raises(UserError, match="scene 2: there is no whole episode"):
        played({"play": 3}, {"episode": "typical"})


def test_a_questions_reading_time_counts_in_the_films_length_and_it_has_a_subtitle():
    question = {"ask": "Will they?", "options": YES_OR_NO, "play": 1}
    made = storyboard(question)
    assert FilmDraft(made).seconds == pytest.approx(made.scenes[0].frame_count(1000) / 1000, 1e-3)
    assert words_of(played(question)) == "Will they?"


def test_a_film_shows_a_task_without_buttons():
    session = played({"task": "Make them kind.", "goal": "mutualist.share = 1"}, layout="stage")
    canvas = draw_frame(pygame.Surface((1280, 720)), prepare_frame(session, wait=True))
    words = [each for each, _ in canvas.texts]
    assert "Make them kind." in words
    assert "Skip it" not in words


def test_a_lesson_is_the_same_after_saving(tmp_path):
    made = storyboard(
        {"ask": "Well?", "options": YES_OR_NO, "reveal": "So.", "claim": "steps = 0", "play": 1},
        {"scenario": "goals", "learner": "q", "seed": 2, "show": "habits", "wait": True},
        {"task": "Win.", "goal": "you.reward > rival.reward", "steer": True},
        lesson=3,
        about="A test.",
    )
    save_storyboard(made, tmp_path / "a.toml")
    again = load_storyboard(tmp_path / "a.toml")
    assert [each.to_table() for each in again.scenes] == [each.to_table() for each in made.scenes]
    assert (again.heading, again.about) == ("Lesson 3 · demo", "A test.")
    assert again.scenes[0].quiz == made.scenes[0].quiz


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({"ask": "Well?"}, "ask needs options. Add options = "),
        ({"task": "Be quick.", "goal": "steps < 6"}, "goal: steps starts again from 0"),
        ({"goal": "mean > 1"}, "goal needs task. Add task = "),
        ({"ask": "?", "options": {"A": "steps > 1"}}, "options: give 2 to 4"),
        ({"ask": "?", "options": {"A": "otherwise", "B": "steps > 1"}}, "'A': only the last"),
        (
            {"ask": "?", "options": {"A": "1 = 1", "B": "otherwise"}},
            "'A': '1 = 1' measures nothing",
        ),
        ({"ask": "?", "options": {"A": True, "B": "otherwise"}}, "'A': write it in quotes"),
        ({"ask": "?", "options": {**YES_OR_NO, "train": 5}}, "train was taken for an option"),
        ({"claim": "you.reward > 1"}, "claim: only a task's goal has the figures of a game"),
        ({"claim": "deliverd > 1"}, "claim: deliverd: unknown figure .* Did you mean 'delivered'"),
        ({"claim": "c.reward > 1"}, "claim: c.reward: unknown .* Choose from a, b"),
        ({"claim": "times.charge > 1"}, "claim: .* Did you mean 'charged'"),
        ({"claim": "energy > 1"}, "claim: .* Write a.energy"),
        ({"claim": "steps"}, "claim: 'steps' needs one of <"),
        ({"claim": "len(steps) > 1"}, "claim: .* is neither a number nor a figure"),
        ({"claim": "steps clearly above 1"}, "claim: clearly above compares means"),
        ({"claim": "dilemma = yes"}, 'claim: .* Add show = "dilemma"'),
        ({"claim": "times.charged > 1", "train": 5}, "claim: events are counted in steps of play"),
        ({"task": "Go.", "goal": "mean > 1", "play": 1}, "task leaves the run to the student"),
        ({"population": 9}, "population belongs to a new run. Add scenario"),
        ({"scenario": "gols"}, "scenario: unknown scenario 'gols'"),
        ({"scenario": "goals", "episode": "typical"}, "episode: none has ended yet"),
        ({"show": "chart"}, "show"),
    ],
)
def test_a_mistake_names_its_scene_its_key_and_the_cure(scene, message):
    with pytest.raises(UserError, match=f"^scene 2: (options: )?(unknown )?{message}"):
        storyboard({"train": 1}, scene)
