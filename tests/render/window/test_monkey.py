import pytest

from tests.render.window.monkey import rampage


@pytest.mark.parametrize("seed", [0, 1])
def test_random_input_never_crashes_and_loses_no_future(tmp_path, seed):
    rampage(tmp_path, 400, seed)
