import pytest

from sim.experiments.design.factors import FactorRequest
from sim.experiments.kinds.sweep import Sweep
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError


def swept(varied, *names):
    requests = [FactorRequest.from_text(each) for each in varied.split()]
    conditions = Sweep({(): load_scenario("garbage")}, requests, range(2)).experiment.conditions
    return [tuple(condition.settings[name] for name in names) for condition in conditions]


def test_every_combination_is_made_once():
    assert swept("alpha=0.1,0.2 max_steps=5,6", "b.alpha", "max_steps") == [
        *[(0.1, 5), (0.1, 6), (0.2, 5), (0.2, 6)]
    ]


@pytest.mark.parametrize(
    ("varied", "names", "expected"),
    [
        (
            "b.learner=q,sociality",
            "a.learner b.learner",
            [("symbiotic", "q"), ("symbiotic", "sociality")],
        ),
        ("strategy=harm,0.5:-1", "b.weight_a b.weight_b", [(-1, -1), (-1, 0.5)]),
        ("others=0.3", "a.weight_a a.weight_b b.weight_a", [(1, 0.3, 0.3)]),
        ("b.own=-0.5", "a.weight_a b.weight_a b.weight_b", [(1, 1, -0.5)]),
        ("weight_a=0", "a.weight_a b.weight_a b.weight_b", [(0, 0, 1)]),
        ("alpha=0.1..0.3:0.1,1", "a.alpha", [(0.1,), (0.2,), (0.3,), (1,)]),
        (
            "max_steps=7..5:-2 others=-1..0",
            "max_steps a.weight_b",
            [(7, -1), (7, 0), (5, -1), (5, 0)],
        ),
        ("b.alpha@9=0,1", "b.alpha b.alpha@9", [(0.1, 0), (0.1, 1)]),
        ("strategy=1/0.5,-1/-1", "a.weight_a b.weight_a b.weight_b", [(1, 0.5, 0), (-1, -1, 0)]),
        # A specific factor beats a general one, in whichever order they are given.
        ("b.alpha=0.9 alpha=0.2", "a.alpha b.alpha", [(0.2, 0.9)]),
        ("others=0.3 strategy=harm", "a.weight_a a.weight_b", [(-1, 0.3)]),
        ("own=0.5 learner=q", "a.weight_a a.weight_b", [(0.5, 0)]),
    ],
)
def test_what_can_be_varied(varied, names, expected):
    assert swept(varied, *names.split()) == expected


@pytest.mark.parametrize(
    ("varied", "words"),
    [
        ("alpha", "Write NAME=V1,V2"),
        ("alpah=0.1", "Did you mean 'alpha'"),
        ("alpha=0.1,nan", "from 0 to 1"),
        ("alpha=0.1,0.10", "repeats an earlier value"),
        ("strategy=mutualism,1:1", "repeats an earlier value"),
        ("alpha=0.1 alpha=0.2", "varied twice"),
        ("alpha=0.1..0.5", "no range of two values"),
        ("alpha=0..1:0", "no range of two values"),
        ("alpha=0..nan:1", "no range of two values"),
        ("alpha=0..1:1e-9", "too many"),
        ("alpha@x=1", "the episode after @"),
        ("others=2", "from -1 to 1"),
        ("c.alpha=0.1", "unknown agent"),
        ("b.max_steps=5", "holds for all agents"),
        ("goal_reward=1,2", "garbage world has no"),
    ],
)
def test_a_bad_factor_is_refused(varied, words):
    with pytest.raises(UserError, match=f"^--vary .*{words}"):
        swept(varied)
