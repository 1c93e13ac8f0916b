"""If compiled code ever differs from Python, none of its results is given or kept."""

import math
import sqlite3
from contextlib import closing

import pytest

from sim.compiling import cache, hooks, linking  # noqa: F401  # the last brings in every rule
from sim.compiling.exact.emitter import RULES
from sim.compiling.modes import compiler_is_off
from sim.plugins.plugin import notices_to
from symbiolab import Run, UserError
from tests.helpers import command, process
from tests.sim.compiling.both_ways import uncompiled

WRONG = """
import math, symbiolab
class Wrong(symbiolab.World):
    default_map = "a.b"
    settings = (symbiolab.Setting("start", "the step from which it pays", 0, 0, 10**9),)
    def act(self):
        if self.step > self.setting("start"):
            self.pay(self.agents[0], 0, math.erf(self.uniform()))
"""


@pytest.fixture
def wrong(tmp_path, monkeypatch):
    """Return a world for which the compiler has a faulty rule. Nothing of it reaches the cache."""
    Run("coins").step()
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "cache")
    monkeypatch.setitem(RULES, math.erf, RULES[math.tanh])
    (tmp_path / "wrong.py").write_text(WRONG)
    return f"{tmp_path / 'wrong.py'}:Wrong"


@pytest.mark.slow
def test_a_difference_at_the_start_costs_only_speed(wrong):
    with notices_to((notices := []).append):
        run = Run(wrong).step(20)
    assert "found to differ from Python's" in notices[0]
    assert uncompiled(run) == {"Wrong"}


def test_a_later_one_spoils_the_run_and_the_next_goes_in_python(wrong, tmp_path):
    run = Run(wrong, settings={"start": 1000}).step(1000)
    earlier = run.fork()
    with pytest.raises(UserError, match="gave another answer compiled than in plain Python"):
        run.step(100_000)
    for asked in run.outcome, run.curve, earlier.digest, lambda: run.save(tmp_path / "run.symbio"):
        with pytest.raises(UserError, match="cannot be trusted"):
            asked()
    assert uncompiled(Run(wrong).step()) == {"Wrong"}


def test_an_experiment_keeps_no_run_of_it(wrong, tmp_path, capsys):
    varied = "--vary", "start=1000000000,5000", "--seeds", 2, "--episodes", 300, "--jobs", 1
    result = command(capsys, "sweep", wrong, *varied, "--out", tmp_path / "results")
    assert (result.status, result.out) == (2, "")
    assert "cannot be trusted" in result.err
    with closing(sqlite3.connect(tmp_path / "results" / "results.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM runs").fetchone() == (0,)


CHANGED_NUMBA = """
import numba.core.ir_utils, symbiolab
del numba.core.ir_utils.find_potential_aliases
print(symbiolab.Run("goals").step(50).digest())
"""


def test_if_numba_has_changed_everything_runs_in_python_with_a_notice(tmp_path):
    result = process("-c", CHANGED_NUMBA, NUMBA_CACHE_DIR=str(tmp_path))
    assert result.out.split() == [Run("goals").step(50).digest()], result.err
    assert result.err.count("Everything runs in plain Python") == 1
    assert not compiler_is_off()  # or else every other test would pass without compiling
