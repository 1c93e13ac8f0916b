"""The window does what the first tutorial says. The test takes its steps from the page itself."""

import re

import pytest

from render.state.view import WATCH
from sim.scenarios.reading import load_scenario
from tests.helpers import ROOT
from tests.render.driver import Driver

PAGE = (ROOT / "docs/guides/first-ten-minutes.md").read_text("utf-8")
STEP = re.compile(r"<kbd>(.+?)</kbd>|[Cc]lick \*\*(.+?)\*\*|“(.+?)”")


@pytest.mark.slow
def test_each_key_and_click_leads_to_the_words_in_quotes(tmp_path):
    steps = STEP.findall(PAGE)
    assert len(steps) == sum(map(PAGE.count, ("<kbd>", " **", "“")))
    window = Driver(tmp_path, load_scenario("garbage").with_strategies("selfish"), layout=WATCH)
    try:
        window.session.player.play()
        window.app.introduce()
        window.wait_for_seeds()
        for key, button, words in steps:
            if words:
                assert words in window.text
                continue
            if key:
                window.press(key.replace("→", "Right"))
            else:
                window.session.notices.clear()  # One with a long path covers the buttons a while.
                window.draw()
                window.click(button)
            window.wait_for_seeds()
    finally:
        window.close()


def test_the_second_tutorial_has_the_classes_of_its_example():
    page = (ROOT / "docs/guides/cliff-walking.md").read_text("utf-8")
    example = (ROOT / "examples/cliff_walking.py").read_text("utf-8")
    classes = re.findall(r"^class .*?(?=\n\n\n|\n\Z)", example, re.M | re.S)
    assert len(classes) == 2
    assert [code for code in classes if f"{code}\n```" not in page] == []
