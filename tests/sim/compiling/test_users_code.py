"""Users' code is compiled as written, and then does exactly what it does in plain Python."""

import operator
import signal
import sys
from functools import reduce

import numpy as np
import pytest

import symbiolab
from sim.engine import journal
from sim.plugins.plugin import notices_to
from symbiolab import LearnerError, Run, Setting
from tests.helpers import DATA, example, place_of, process, stored
from tests.sim.compiling.both_ways import plain, uncompiled

RESEARCHERS, REWRITTEN = (DATA / "learners" / name for name in ("researchers.py", "rewritten.py"))
THIS = sys.modules[__name__]
FAULTS = ("array", "negative", "list", "tuple", "values", "legal", "rewards", "division")
RATE = 0.25


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "learner"),
    [
        ("garbage", example("Hysteretic")),
        ("garbage", example("ValueDecomposition")),
        ("coins", example("InequityAversion")),
        (example("StagHunt"), "q"),
        ("garbage", f"{RESEARCHERS}:PlainQ"),
        ("goals", f"{RESEARCHERS}:ExpectedSarsa"),
        ("coins", f"{RESEARCHERS}:Inequity"),
    ],
    ids=lambda given: given.rpartition(":")[2],
)
def test_it_compiles_unchanged_and_gives_the_run_of_plain_python(world, learner):
    compiled = Run(world, learner=learner).step(1500)
    in_python = plain(Run(world, learner=learner)).step(1500)
    assert uncompiled(compiled) == set()
    assert (compiled.digest(), compiled.explain("b")) == (
        in_python.digest(),
        in_python.explain("b"),
    )
    assert np.any(compiled.curve().score)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "advice"),
    [
        (
            "SarsaLambda",
            [
                "line 42, 51: it uses a generator: put square brackets round it",
                "line 52: it uses tuple(): a state is a pair already",
                "line 55: it uses *: write each part out",
            ],
        ),
        ("WoLF", ["line 71, 93, 95: it uses a generator", "line 72: it uses a dict: use a list"]),
    ],
)
def test_the_rewrites_that_a_notice_suggests_make_it_compile_to_the_same_run(
    name, advice, monkeypatch
):
    original = Run("garbage", learner=f"{RESEARCHERS}:{name}")
    original._simulation.prepare()
    # From 3.12, Python's own sum carries its rounding errors along. A compiled one does not.
    names = original.scenario.learners[name].code.learn.__globals__
    monkeypatch.setitem(names, "sum", lambda terms: reduce(operator.add, terms, 0))
    original.step(1000)
    rewritten = Run("garbage", learner=f"{REWRITTEN}:{name}").step(1000)
    notice = original.scenario.learners[name].discoveries.notice
    assert all(f"researchers.py, {each}" in notice for each in advice), notice
    assert (uncompiled(original), uncompiled(rewritten)) == ({name}, set())
    assert rewritten.digest() == original.digest()


def test_there_is_one_notice_however_often_the_code_is_used(tmp_path):
    source = "import symbiolab\nclass Mine(symbiolab.Learner):\n    def choose(self, now):\n"
    (tmp_path / "mine.py").write_text(f"{source}        return max(a for a in now.legal)\n")
    notices = []
    with notices_to(notices.append):
        for world in "goals", "garbage":
            Run(world, learner=f"{tmp_path / 'mine.py'}:Mine").step(3).set("alpha", 0).step(3).seek(
                1
            )
    (notice,) = notices
    assert notice.startswith("Mine runs in plain Python")
    assert "mine.py, line 4: it uses a generator: put square brackets round it" in notice


class Comprehending(symbiolab.Learner):
    counts = symbiolab.array(np.zeros((2, 2)))
    starting_memory = {"sums": np.zeros(2)}  # noqa: RUF012

    def learn(self, step):
        ones = [1.0 for _ in step.legal]
        for row in self.counts:
            row[0] = row[0] + ones[0]
        part = self.part(step)
        part[1] = step.number

    def part(self, step):
        return step.memory["sums"]


def test_writes_after_a_comprehension_are_not_lost():
    simulation = Run("garbage", learner=Comprehending).step(7)._simulation
    assert simulation.plain == set()
    memory = simulation.memory(0)
    assert (memory.counts.tolist(), memory["sums"].tolist()) == ([[7, 0], [7, 0]], [0, 7])


class Fading(symbiolab.Learner):
    def learn(self, step):
        step.update(rate=step.number**-1)


def test_a_negative_power_of_a_whole_number_is_a_fraction():
    run = Run("garbage", learner=Fading).step(4)
    assert run.explain("a").tables[0].update.alpha == 0.25
    assert uncompiled(run) == set()


def rate_used(learner):
    run = Run("garbage", learner=learner).step()
    assert uncompiled(run) == set()
    return run.explain("a").tables[0].update.alpha


@pytest.mark.slow
def test_a_changed_global_or_closure_is_not_served_stale(monkeypatch):
    def learner(factor):
        class Scaled(symbiolab.Learner):
            def learn(self, step):
                step.update(rate=RATE * factor)

        return Scaled

    first = learner(1.0)
    assert [rate_used(first), rate_used(learner(2.0))] == [0.25, 0.5]
    monkeypatch.setattr(THIS, "RATE", 0.125)
    assert rate_used(first) == 0.125


class Straying(symbiolab.Learner):
    settings = (
        Setting("fault", "what it does wrong", FAULTS[0], choices=FAULTS),
        Setting("fault_at", "the step at which it does", -1, -1, 10**9),
    )
    seen = symbiolab.array(np.zeros(4))

    def learn(self, step):
        step.update()
        self.seen[0] += 1
        if step.number != step.setting("fault_at") or step.agent == 0:
            return
        fault, far = step.setting("fault"), step.number * 10**6
        if fault == "array":
            self.seen[far] = 1.0  # array
        elif fault == "negative":
            self.seen[-far] = 1.0  # negative
        elif fault == "list":
            self.seen[1] = [1.0, 2.0][far]  # list
        elif fault == "tuple":
            self.seen[1] = step.state()[far]  # tuple
        elif fault == "values":
            self.seen[1] = step.values()[far]  # values
        elif fault == "legal":
            self.seen[1] = step.legal[far]  # legal
        elif fault == "rewards":
            self.seen[1] = step.rewards[far]  # rewards
        else:
            self.seen[1] = 1 / (far - far)  # division


@pytest.mark.parametrize("step", [1, 54_321])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_index_is_an_error_with_its_line_at_the_last_whole_step(fault, step):
    settings = {"fault": fault, "fault_at": step}
    run, whole = (Run("garbage", learner=Straying, settings=settings) for _ in range(2))
    place = place_of(THIS, f"  # {fault}")
    with pytest.raises(LearnerError, match=f"{place}: (Index|ZeroDivision)Error"):
        run.step(100_000)
    assert uncompiled(run) == set()
    assert stored(run._simulation) == stored(whole.step(step - 1)._simulation)
    assert run.seek(0).seek(step - 1).digest() == whole.digest()


INTERRUPTED = """
import os, signal, sys, threading, time
from symbiolab import Run

def interrupt(after):
    while run.steps < after:
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
for learner in sys.argv[1:]:
    run, straight = (Run("garbage", learner=learner).step() for _ in range(2))
    for _ in range(4):
        try:
            threading.Thread(target=interrupt, args=[run.steps + 50]).start()
            run.train(10**9)
        except KeyboardInterrupt:
            straight.step(run.steps - straight.steps)
            print(run.digest() == straight.digest() and run.explain(1) == straight.explain(1))
    print(run.step(9).seek(run.steps - 5).digest() == straight.step(4).digest())
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it needs POSIX signals")
def test_ctrl_c_leaves_a_whole_step():
    result = process("-c", INTERRUPTED, "q", example("Hysteretic"), f"{RESEARCHERS}:WoLF")
    assert result.out.split() == ["True"] * 15, result.err


DEBUGGED = """
import io, sys
import symbiolab

class Curious(symbiolab.Learner):
    def learn(self, step):
        if step.number == 3 and step.agent == 1:
            breakpoint()
        step.update()

sys.stdin = io.StringIO("p 'at', step.number, step.agent\\nwhere\\ncontinue\\n")
print("reached", symbiolab.Run("garbage", learner=Curious).step(5).steps)
"""


@pytest.mark.slow
def test_pdb_stops_once_in_a_learner_and_goes_on(tmp_path):
    (tmp_path / "curious.py").write_text(DEBUGGED)
    result = process(
        tmp_path / "curious.py", PYTHONPATH=str(DATA.parents[1]), PYTHONBREAKPOINT=None
    )
    assert (result.out + result.err).count("('at', 3, 1)") == 1, result.err
    assert result.out.endswith("reached 5\n")


def test_with_the_compiler_off_users_code_gives_the_same_digests_and_no_notice():
    pairs = [(example("StagHunt"), "q"), ("garbage", example("Hysteretic"))]
    script = f"import symbiolab\nfor world, learner in {pairs}:\n"
    script += "    print(symbiolab.Run(world, learner=learner).step(250).digest())"
    result = process("-c", script, NUMBA_DISABLE_JIT="1")
    expected = [Run(world, learner=learner).step(250).digest() for world, learner in pairs]
    assert (result.out.split(), result.err) == (expected, "")


@pytest.mark.slow
def test_ctrl_c_in_the_middle_of_an_undo_leaves_a_whole_step(monkeypatch):
    class Fails(symbiolab.Learner):
        def learn(self, step):
            step.update(table=0, rate=1.0, next_value=1.0)
            if step.episode_step == 5:
                raise ValueError

    def interrupted(tables, *, undo):
        if undo:
            monkeypatch.setattr(journal, "close_journal", close)
            raise KeyboardInterrupt
        close(tables, undo=undo)

    close, run = journal.close_journal, Run("garbage", learner=Fails).step(2)
    monkeypatch.setattr(journal, "close_journal", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run.step(10)
    assert run.digest() == Run("garbage", learner=Fails).step(run.steps).digest()


def test_the_notice_names_a_global_list(tmp_path):
    source = "import symbiolab\nPLAN = [[0, 1]]\nclass Mine(symbiolab.Learner):\n"
    path, notices = tmp_path / "mine.py", []
    path.write_text(f"{source}    def choose(self, now):\n        return PLAN[0][now.agent]\n")
    with notices_to(notices.append):
        Run("garbage", learner=f"{path}:Mine").step()
    assert "line 5: it uses a global list: make it a NumPy array" in notices[0]
