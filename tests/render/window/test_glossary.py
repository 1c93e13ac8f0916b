"""A term of art explains itself under the pointer, with the numbers of the run on show."""

import re

import pygame
import pytest

from render.window.glossary.hover import describe, hint_at_pointer
from render.window.glossary.terms import TERMS, mentions
from sim.inspection.present.explanation import explain
from sim.learners.contract.explanations import number
from sim.scenarios.reading import load_scenario
from sim.worlds.contract.declarations import Thing
from tests.helpers import example
from tests.render.window.test_inspector import with_learner

NAMED = {term.name: term for term in TERMS}


def hint_on(window, word):
    """Rest the pointer on the last mention of a word, and return the hint."""
    found = [(line, re.search(rf"\b{word}\b", line[0])) for line in window.canvas.texts]
    line, match = [each for each in found if each[1]][-1]
    x, y = window.canvas.part_of(line, *match.span()).center
    window.post(pygame.MOUSEMOTION, pos=(x * window.canvas.scale, y * window.canvas.scale))
    return hint_at_pointer(window.draw(), window.session)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Greedy, with ε = 0.05.", ["greedy", "ε"]),
        ("mean and middle 80% of 20 seeds", ["middle 80%", "seed"]),
        ("its 95% interval", ["interval"]),
        ("as its w is least", ["w"]),
        ("W", []),
        ("which it values most, and the harm that it does", []),
        ("claimed a stable statement", []),
    ],
)
def test_terms_are_whole_words_in_their_own_sense(line, names):
    assert [each.term.name for each in mentions(line)] == names


def test_every_term_is_found_by_its_own_name():
    assert [mentions(term.name)[0].term for term in TERMS] == TERMS


def test_a_term_gives_the_numbers_of_the_chosen_agent(start):
    window = start(load_scenario("coins").with_setting("epsilon", 0.25), (1024, 600))
    window.session.run.advance(500)
    window.session.navigator.pick(1)
    window.press("Right")
    assert "B last chose with ε = 0.25, so it explores in about 25 steps" in hint_on(window, "ε")
    target = explain(window.simulation, 1).tables[0].update.target
    assert f"= {number(target, 3)}." in hint_on(window, "target")
    window.loop.screen.pointer_rested = 1
    window.draw()
    assert "What a step suggests" in window.text


def test_a_button_keeps_its_own_hint(window):
    assert "One moment" not in hint_on(window, "This step")


def test_text_that_is_covered_or_cached_is_told_apart(start):
    window = start(load_scenario("goals").with_setting("episodes", 30))
    window.press("T")
    assert hint_on(window, "best possible").startswith("best possible: The fewest steps")
    window.canvas.rect(window.canvas.box, window.canvas.theme.panel)
    assert window.canvas.line_under_pointer() is None


def test_a_worlds_own_word_is_not_taken_for_a_term(window, monkeypatch):
    window.press("Right")
    assert hint_on(window, "target").startswith("target:")
    world = type(window.simulation.world)
    monkeypatch.setattr(world, "legend", (*world.legend, Thing("target")))
    assert not hint_at_pointer(window.canvas, window.session).startswith("target: What")


@pytest.mark.slow
@pytest.mark.parametrize("world", ["goals", example("StagHunt"), None])
def test_every_term_has_its_say_before_and_after_a_step(start, world):
    window = start(world or with_learner("coins", "Counting"))
    for _ in range(2):
        said = {term.name: describe(term, window.session) for term in TERMS}
        assert [words for words in said.values() if "Error" in words] == []
        window.press("Right")
    assert "This run has taken 1 step, 1 of them in this episode." in said["step"]
    assert ("A's is now 0 for goal 1 and 0 for goal 2" in said["w"]) == (world == "goals")


def test_the_median_is_that_of_the_seeds_on_show(start):
    window = start(load_scenario("goals").with_setting("episodes", 20), layout="watch")
    window.wait_for_seeds()
    seed = window.session.seeds.sample().typical.seed
    assert f"that is seed {seed}, with" in describe(NAMED["median"], window.session)
