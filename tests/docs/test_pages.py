"""The generated pages are current, and leave nothing out."""

import pytest

from sim.plugins.built_in import WORLDS
from sim.scenarios.reading import load_scenario
from tools.pages import FOLDER, pages

PAGES = pages()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_generated_page_is_current(path):
    assert path.read_text("utf-8") == PAGES[path], "Run `python -m tools.pages`."


def test_every_setting_is_listed():
    names = {name for world in WORLDS for name in load_scenario(world).catalog}
    assert [name for name in names if f"| `{name}` |" not in PAGES[FOLDER / "settings.md"]] == []
