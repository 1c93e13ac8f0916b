"""Whatever state the compile cache is in, the program runs, and leaves numba as it found it."""

import os
import shutil
import sys
import time
from importlib.util import find_spec, module_from_spec
from unittest.mock import Mock

import pytest

from sim.compiling import cache, linking
from sim.records.fields import field
from sim.records.record import Record, Records
from symbiolab import Run
from tests.helpers import ROOT, process


class Till(Record):
    total: int = field(0)

    def ring(self):
        self.total += 7


@pytest.fixture
def fresh_start(tmp_path, monkeypatch):
    """Return a function that runs a method as a new process would, and says if that compiled it."""
    monkeypatch.setattr(linking, "link", link := Mock(wraps=linking.link))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "folder", cache.folder.__wrapped__)

    def start():
        link.reset_mock()
        hooks = module_from_spec(find_spec("sim.compiling.hooks"))  # a copy with nothing loaded
        hooks.__loader__.exec_module(hooks)
        (till,) = Records.new(Till, 1)
        hooks.run_compiled(till, "ring")
        assert till.total == 7
        return link.called

    return start


def test_it_lies_in_numba_cache_dir_and_is_used(fresh_start, tmp_path):
    assert [fresh_start(), fresh_start()] == [True, False]
    assert len(list(tmp_path.glob("symbiolab/code/*/*"))) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:-9] + bytes(9)],
    ids=["empty", "cut", "overwritten"],
)
def test_a_damaged_file_is_compiled_again_and_mended(fresh_start, damage):
    fresh_start()
    (path,) = cache.folder().iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [fresh_start(), fresh_start()] == [True, False]


def test_what_was_not_used_for_30_days_is_removed(fresh_start):
    ages = {"gone/old": 31, "other/old": 31, "other/recent": 29}
    for name, days in ages.items():
        (path := cache.folder().parent / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (time.time() - days * 86_400,) * 2)
    fresh_start()
    left = {each.name: len(list(each.iterdir())) for each in cache.folder().parent.iterdir()}
    assert left == {cache.folder().name: 1, "other": 1}
    assert (cache.folder().parent / "other/recent").exists()


def test_a_folder_that_cannot_be_made_costs_only_time(fresh_start, tmp_path):
    (tmp_path / "symbiolab").write_text("a file in its way")
    assert [fresh_start(), fresh_start()] == [True, True]


def test_so_does_a_full_disk(fresh_start, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_bytes", full)
    assert [fresh_start(), fresh_start()] == [True, True]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


PAYING = """
from sim.compiling import cache, hooks
from sim.records.fields import field
from sim.records.record import Record, Records
from sim.engine.price import price

class Till(Record):
    total = field(0)

    def ring(self):
        self.total = price()

(till,), store = Records.new(Till, 1), cache.store
cache.store = lambda *given: print("compiled") or store(*given)
hooks.run_compiled(till, "ring")
print(till.total)
"""


@pytest.mark.slow
def test_an_edit_to_a_rule_in_another_file_reaches_cached_code(tmp_path):
    shutil.copytree(ROOT / "sim", tmp_path / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "sim/engine/paying.py").write_text(PAYING)
    printed = []
    for price in 10, 10, 20:
        (tmp_path / "sim/engine/price.py").write_text(f"def price(): return {price}\n")
        result = process(
            "-B", "-m", "sim.engine.paying", cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path)
        )
        printed.append(result.out.split())
    assert printed == [["compiled", "10"], ["10"], ["compiled", "20"]], result.err


NEIGHBOUR = """
import os
from concurrent.futures import ThreadPoolExecutor

import numba
from numba.core import ir_utils

def surroundings():
    @numba.njit("void(int64[::1])")
    def double(numbers):
        for index in range(len(numbers)):
            numbers[index] *= 2

    vectorised = " x i64>" in double.inspect_llvm(double.signatures[0])
    settings = {name: value for name, value in vars(numba.config).items() if name.isupper()}
    return vectorised, settings, dict(vars(ir_utils)), dict(os.environ)

before = surroundings()
import symbiolab

def first_run(seed):
    return symbiolab.Run("goals", learner="q", seed=seed).step(50).digest()

with ThreadPoolExecutor(2) as pool:
    print(*pool.map(first_run, (0, 1)))
print(*(old == new for old, new in zip(before, surroundings())))
"""


@pytest.mark.slow
def test_two_threads_that_compile_at_once_change_no_setting_of_numbas(tmp_path):
    result = process("-c", NEIGHBOUR, NUMBA_CACHE_DIR=str(tmp_path))
    digests = [Run("goals", learner="q", seed=seed).step(50).digest() for seed in (0, 1)]
    assert result.out.split() == [*digests, *["True"] * 4], result.err
    assert list(tmp_path.glob("symbiolab/code/*/*"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere numba loads all machine code")
def test_a_warm_start_does_without_numba():
    digest = Run("garbage").step(500).digest()
    script = "import sys, symbiolab; print(symbiolab.Run('garbage').step(500).digest())"
    result = process("-c", f"{script}; print('numba' in sys.modules)")
    assert result.out.split() == [digest, "False"], result.err


def test_no_record_lies_in_a_package_whose_changes_keep_the_cache():
    pending, packages = [Record], set()
    while pending:
        packages.add(tuple((kind := pending.pop()).__module__.split(".")[:2]))
        pending += kind.__subclasses__()
    assert ("sim", "engine") in packages
    assert packages.isdisjoint(("sim", each) for each in cache.NEVER_COMPILED)
