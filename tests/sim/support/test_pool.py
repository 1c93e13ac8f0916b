"""Work on other threads and in other processes."""

import ast
import os
import sys
from fnmatch import fnmatch
from functools import partial
from threading import Barrier, Event

import pytest

from sim.support import pool
from tests.helpers import ROOT, process

PATIENCE = 30
STARTERS = {"Thread", "Timer", "ThreadPoolExecutor", "ProcessPoolExecutor"}
LIBRARIES = {"subprocess", "multiprocessing", "joblib"}
# The pool itself, and two threads that only watch and never do any work.
MAY_START = "sim/support/pool.py", "sim/compiling/*watchdog.py"


def starts_work(node):
    match node:
        case ast.Import(names=names):
            return any(each.name.partition(".")[0] in LIBRARIES for each in names)
        case ast.ImportFrom(module=module, names=names):
            return module.partition(".")[0] in LIBRARIES or any(e.name in STARTERS for e in names)
        case ast.Attribute(attr=name):
            return name in STARTERS
    return False


def test_only_the_pool_starts_threads_and_processes():
    found = [
        path.relative_to(ROOT).as_posix()
        for package in ("sim", "render", "symbiolab")
        for path in (ROOT / package).rglob("*.py")
        if any(map(starts_work, ast.walk(ast.parse(path.read_bytes()))))
    ]
    assert "sim/support/pool.py" in found
    assert [name for name in found if not any(fnmatch(name, each) for each in MAY_START)] == []


def test_a_future_gives_the_result_or_the_error():
    assert pool.submit(divmod, 7, 2).result(PATIENCE) == (3, 1)
    assert isinstance(pool.submit(divmod, 7, 0).exception(PATIENCE), ZeroDivisionError)


def test_submitted_work_never_queues():
    together = Barrier(40)
    futures = [pool.submit(together.wait, PATIENCE) for _ in range(40)]
    assert sorted(each.result() for each in futures) == list(range(40))


def test_work_can_wait_for_earlier_work_even_if_that_fails():
    go, done = Event(), []

    def first():
        go.wait(PATIENCE)
        done.append("first")
        raise OSError

    second = pool.submit(done.append, "second", after=pool.submit(first))
    pool.submit(go.set)
    second.result(PATIENCE)
    assert done == ["first", "second"]


def test_quitting_waits_only_for_work_that_must_finish():
    program = (
        "import threading; from sim.support import pool\n"
        "pool.submit(threading.Event().wait)\n"
        "pool.submit(lambda: threading.main_thread().join() or print('whole'), must_finish=True)"
    )
    assert process("-c", program).out.strip() == "whole"


def test_threads_make_every_call_and_pass_on_an_error():
    calls = [partial(pow, each, 2) for each in range(9)]
    assert sorted(pool.on_threads(calls, 3)) == [each**2 for each in range(9)]
    with pytest.raises(IndexError):
        list(pool.on_threads([[].pop], 2))


def test_a_new_process_has_its_own_environment_and_reports_a_failure():
    with pool.in_new_process(os.getenv, "COLOUR", environment={"COLOUR": "red"}) as answer:
        assert answer.result(PATIENCE) == "red"
    with pool.in_new_process(sys.exit, "failed") as answer, pytest.raises(ChildProcessError):
        answer.result(PATIENCE)
