"""Stored runs are not taken for those of a class that now reads other values."""

import json
from dataclasses import dataclass

import numpy as np
import pytest

from sim.plugins.loading import plugin_from_class
from symbiolab import Run, UserError, sweep
from tests.helpers import process

CELL = """
import symbiolab
def rate(): return RATE
class Mine(symbiolab.Learner):
    def learn(self, step): step.update(rate={})
"""
SHORT = {"seeds": 2, "episodes": 5, "jobs": 1}


@pytest.fixture(autouse=True)
def _no_reports(monkeypatch):
    monkeypatch.setattr("sim.experiments.report.write_report", lambda *_: None)


def typed(expression, **names):
    """Run a class's code as a notebook does, with no file. Return its globals."""
    names["__name__"] = "notebook"
    exec(CELL.format(expression), names)
    names["Mine"].compiles = False
    return names


def values(expression, **names):
    return plugin_from_class("learner", typed(expression, **names)["Mine"]).values


@dataclass
class Options:
    rate: float


class Tensor:
    __slots__ = ("number",)

    def __init__(self, number):
        self.number = number

    def tolist(self):
        return [self.number]


class Network(Tensor):
    __slots__ = ()

    def state_dict(self):
        return {"weights": Tensor(self.number)}


@pytest.mark.parametrize(
    "holding",
    [float, lambda x: np.full(5000, x), lambda x: {"a": [x]}, lambda x: {x}, Options, Network],
)
@pytest.mark.parametrize("expression", ["RATE", "rate()"])
def test_a_global_is_known_by_what_it_holds(holding, expression):
    first, same, other = (values(expression, RATE=holding(each)) for each in (0.1, 0.1, 0.2))
    assert first == same
    assert [name for name in first if first[name] != other[name]] == ["RATE"]


def test_a_helper_in_a_notebook_counts():
    names = typed("rate()", RATE=0.1)
    before = plugin_from_class("learner", names["Mine"]).values
    exec("def rate(): return RATE / 2", names)
    assert plugin_from_class("learner", names["Mine"]).values["rate"] != before["rate"]


def test_they_are_the_same_in_another_process():
    script = (
        "import json; from tests.sim.plugins.test_values import *\n"
        "print(json.dumps(values('rate()', RATE=[{'a', 'b', 'c'}, Options(1), object()])))"
    )
    ours = values("rate()", RATE=[{"a", "b", "c"}, Options(1), object()])
    assert json.loads(process("-c", script).out) == ours


def test_a_folder_is_trained_again_only_where_a_value_has_changed(capsys, tmp_path):
    names = typed("RATE", RATE=0.5)

    def digests(**more):
        found = sweep("coins", {"learner": ["q", names["Mine"]]}, **SHORT | more)
        return [row["digest"] for row in found.runs]

    first = digests(out=tmp_path)
    assert digests(out=tmp_path) == first
    names["RATE"] = 0.0
    with pytest.raises(UserError, match="RATE, which Mine reads, had another value"):
        digests(out=tmp_path)
    assert digests(out=tmp_path, force=True) == digests() != first
    assert "2 runs are stored already; 2 to do" in capsys.readouterr().err


def test_a_saved_run_is_not_replayed_with_another_value(tmp_path):
    names, path = typed("RATE", RATE=0.5), tmp_path / "run.symbio"
    run = Run("coins", learner=names["Mine"]).train(3)
    run.save(path)
    assert Run.open(path, learner=names["Mine"]).seek(1).seek(run.steps).digest() == run.digest()
    names["RATE"] = 0.0
    with pytest.warns(UserWarning, match="RATE, which Mine reads, has changed"):
        opened = Run.open(path, learner=names["Mine"])
    assert opened.digest() == run.digest()
    with pytest.raises(UserError, match="history starts"):
        opened.seek(1)


def test_a_value_that_changes_no_run_costs_neither_history_nor_results(capsys, tmp_path):
    names, path = typed("LOG.append(1) or 0.5", LOG=[0]), tmp_path / "run.symbio"
    run = Run("coins", learner=names["Mine"]).train(25).set("epsilon", 0.2).step(3)
    run.save(path)
    assert Run.open(path, learner=names["Mine"]).seek(1).seek(run.steps).digest() == run.digest()
    for _ in range(2):
        sweep("coins", {"learner": [names["Mine"]]}, **SHORT, out=tmp_path / "results")
    assert "2 runs are stored already; 0 to do" in capsys.readouterr().err
