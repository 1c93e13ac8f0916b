import pytest

from tests.render.window.monkey import OPENING_WORLDS, rampage


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(OPENING_WORLDS)))
def test_random_input_never_crashes_and_loses_no_future(tmp_path, seed):
    rampage(tmp_path, 400, seed)
