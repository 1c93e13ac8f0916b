"""Whole runs of users' code are plain Python's: the same numbers, or the same error and line."""

import math
import signal
import sys
import threading
import time

import numba
import numpy as np
import pytest

import symbiolab
from sim.compiling import watchdog
from sim.compiling.symbols import SIGNALS
from sim.plugins.plugin import notices_to
from symbiolab import LearnerError, Run, Sense, UserError
from tests.helpers import DATA, command, place_of, process
from tests.sim.compiling.both_ways import plain, uncompiled

THIS = sys.modules[__name__]
DIFFERENCES = DATA / "learners" / "differences.py"
BONUS, PRICES = 1.0, np.array([1.0, 2.0])


def world(**members):
    return type("Mine", (symbiolab.World,), {"default_map": "a.b"} | members)


def score(run):
    return run.agents[0].score


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "learner"), [("coins", f"{DIFFERENCES}:ListOfZeros"), (f"{DIFFERENCES}:Ring", "q")]
)
def test_common_idioms_give_pythons_run_at_compiled_speed(scenario, learner):
    compiled = Run(scenario, learner=learner).step(600)
    assert compiled.digest() == plain(Run(scenario, learner=learner)).step(600).digest()
    assert compiled._simulation.step_cost == 1


def test_an_overflow_is_pythons_error_at_pythons_step():
    runs = [Run("garbage", learner=f"{DIFFERENCES}:ColdSoftmax") for _ in range(2)]
    for run in runs[0], plain(runs[1]):
        with pytest.raises(LearnerError, match=r"differences.py, line 25: OverflowError"):
            run.train()
    assert runs[0].digest() == runs[1].digest()


def test_code_that_often_needs_python_gets_its_answers_and_a_notice():
    def act(self):
        try:
            self.pay(self.agents[0], 0, math.log(self.step % 4))  # often
        except ValueError:
            self.pay(self.agents[0], 0, 2**62 * self.step % 7)

    with notices_to((notices := []).append):
        run = Run(world(act=act)).step(90)
    assert score(run) == score(plain(Run(world(act=act))).step(90))
    assert [place_of(THIS, "# often") in each for each in notices] == [True]
    assert uncompiled(run) == set()
    assert run._simulation.step_cost > 100  # so that the window takes fewer steps in a frame


@pytest.mark.slow
def test_each_run_has_the_class_attributes_of_its_own_time():
    class Prize(symbiolab.World):
        default_map, prize = "ab", 1.0

        def act(self):
            self.pay(self.agents[0], 0, self.prize)

    runs = []
    for Prize.prize in 10, 20.5, 10:
        runs.append(Run(Prize).step())
    assert [(score(each), uncompiled(each)) for each in runs] == [
        (each, set()) for each in (10, 20.5, 10)
    ]
    with pytest.raises(UserError, match=r"Prize.prize, which Prize reads, has changed"):
        runs[1].step()


def test_so_it_has_the_declarations_of_its_own_time():
    class Sized(symbiolab.Learner):
        compiles = False

        def learn(self, step):
            step.update(rate=1 / len(step.memory["slots"]))

    rates = []
    for size in 2, 4:
        Sized.starting_memory = {"slots": np.zeros(size)}
        rates.append(Run("coins", learner=Sized).step().explain("a").tables[0].update.alpha)
    assert rates == [0.5, 0.25]


def pay_bonus(self):
    self.pay(self.agents[0], 0, BONUS * PRICES[0])


@pytest.mark.slow
def test_a_global_that_changes_during_a_run_is_refused_until_it_is_set_back(monkeypatch):
    run = Run(world(act=pay_bonus)).step(2)
    with monkeypatch.context() as patch:
        patch.setattr(THIS, "BONUS", 5.0)
        with pytest.raises(UserError, match="BONUS, which Mine reads, has changed"):
            run.step()
    PRICES[0] = 3.0
    try:
        with pytest.raises(UserError, match="PRICES, which Mine reads, has changed"):
            run.step()
    finally:
        PRICES[0] = 1.0
    assert score(run.step()) == 3


INSTALLED = """
import site, sys
site.getsitepackages = lambda: [sys.argv[1], sys.argv[1] + "/site-packages"]  # as on Windows
sys.path[:0] = site.getsitepackages()
import symbiolab, lab, near
runs = [symbiolab.Run(each.Paying).step() for each in (lab, near)]
print(*(f"{run.agents[0].score:g} {len(run._simulation.plain)}" for run in runs))
try:
    runs[0].step()
except symbiolab.LearnerError as error:
    print(error)
"""
PAYING = """import symbiolab, rates
class Paying(symbiolab.World):
    default_map = "ab"
    def act(self):
        self.pay(self.agents[0], 0, rates.doubled(rates.RATE) / (2 - self.step))
"""


@pytest.mark.slow
def test_an_installed_class_compiles_and_follows_its_edits(tmp_path):
    (packages := tmp_path / "site-packages").mkdir()
    (packages / "lab.py").write_text(PAYING)
    (tmp_path / "near.py").write_text(PAYING.replace("Paying(", "Paying ("))
    for rate, factor in (1, 2), (5, 3):
        (packages / "rates.py").write_text(f"RATE = {rate}\ndef doubled(x): return {factor} * x\n")
        result = process("-B", "-c", INSTALLED, tmp_path)
        paid = f"{rate * factor} 0"
        failure = "Paying failed: lab.py, line 5: ZeroDivisionError: division by zero"
        assert result.out.splitlines() == [f"{paid} {paid}", failure], result.err


@numba.njit
def ranks(values):
    return np.argsort(values)


@pytest.mark.slow
def test_a_function_that_the_user_has_compiled_is_called_as_it_is():
    def act(self):
        self.pay(self.agents[0], 0, ranks(np.array([3.0, 1.0, 2.0]))[self.step])

    run = Run(world(act=act)).step()
    assert (score(run), uncompiled(run)) == (2, set())


@pytest.mark.slow
@pytest.mark.parametrize("way", [lambda run: run, plain], ids=["compiled", "plain"])
def test_array_fields_are_replaced_as_any_attribute_is(way):
    def act(self):
        old = self.first
        self.first, self.second = self.second, self.first
        self.first += 1
        self.pay(self.agents[0], 0, 100 * old[0] + 10 * self.first[0] + self.second[0])

    arrays = {"first": symbiolab.array([1.0, 0.0]), "second": symbiolab.array([5.0, 0.0])}
    run = way(Run(world(act=act, **arrays)))
    assert [score(run.step()) for _ in range(2)] == [161, 161 + 626]


@pytest.mark.slow
@pytest.mark.parametrize(
    "members",
    [
        {"act": lambda self: self.agents[0].action == "left"},
        {"act": lambda self: self.agents[0].heading in ("up", "down")},
        {"learn": lambda self, step: step.action != "left"},
        {"learn": lambda self, step: "left" in step.legal},
        {"learn": lambda self, step: step.sense("light") == "on"},
    ],
)
def test_a_number_that_is_compared_with_its_name_is_an_error(members):
    senses = {"senses": lambda self: [Sense.one_of("light", ("off", "on"))]}
    learner = type("Yours", (symbiolab.Learner,), members | {"compiles": False})
    given = (world(**members), "q") if "act" in members else (world(**senses), learner)
    with pytest.raises(LearnerError, match=r"test_differences.py, line \d+: an action, a heading"):
        Run(given[0], learner=given[1]).step()


@pytest.mark.slow
def test_code_that_goes_through_a_set_of_strings_is_refused():
    with pytest.raises(UserError, match="ByName gives another run in each process"):
        Run("goals", learner=f"{DIFFERENCES}:ByName").step()


@pytest.mark.slow
def test_a_set_whose_order_does_not_matter_is_accepted():
    class Sorting(symbiolab.Learner):
        compiles = False

        def choose(self, now):
            return now.pick(sorted(set(now.legal), key=str))

    assert Run("goals", learner=Sorting).step(3).steps == 3


class Endless(symbiolab.Learner):
    def learn(self, step):
        while step.number == 300:  # for ever
            pass


@pytest.mark.slow
@pytest.mark.parametrize("way", [lambda run: run, plain], ids=["compiled", "plain"])
def test_an_endless_loop_can_be_stopped_at_its_line(way, monkeypatch):
    run = way(Run("coins", learner=Endless)).step(290)
    monkeypatch.setattr(watchdog, "patience", 0.3)
    monkeypatch.setattr(watchdog, "stops", True)
    line = int(place_of(THIS, "# for ever").split()[-1])
    with pytest.raises(LearnerError, match=f"line ({line}|{line + 1}): one step was still running"):
        run.train()
    assert run.steps == 299


def test_ctrl_c_ends_a_compiled_loop_and_names_its_line(capsys):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl+C.

    def press_once_it_is_in_the_loop():
        while not SIGNALS.place:
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    SIGNALS.place = None
    threading.Thread(target=press_once_it_is_in_the_loop, daemon=True).start()
    result = command(capsys, "explain", "coins", "--learner", f"{__file__}:Endless", "--step", 400)
    assert result.status == 130
    assert "Endless was stopped in test_differences.py, line" in result.err
