import pytest

from render.state.view import WATCH
from tests.render.window.watching import GARBAGE, do


@pytest.fixture
def watching(start):
    def watching(scenario=GARBAGE, trained=True, **options):
        window = start(scenario, layout=WATCH, **options)
        window.session.player.play()
        if trained:
            do(window, "train")
        return window

    return watching
