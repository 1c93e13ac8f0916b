"""Machine code gives Python's answer to the last bit, or leaves the step to Python."""

from collections import Counter

import pytest

from tests.sim.compiling.programs import body_of, both_ways


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 24, 6))
def test_random_programs_give_pythons_answers(first):
    endings = sum(
        (both_ways(body_of(seed), seed, 20) for seed in range(first, first + 6)), Counter()
    )
    # Bailing out always agrees with Python, so most cases must be seen to get through.
    assert endings["the same"] >= 40, endings


def keeping(*expressions):
    """Return a program that keeps one of the expressions, at random."""
    lines = (f"if pick == {number}: self.keep({each})" for number, each in enumerate(expressions))
    return "\n".join([f"pick = int(self.w[0] * 1e6) % {len(expressions)}", *lines])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"),
    [("self.i", "self.j"), ("self.x", "self.y"), ("self.i", "self.x"), ("self.u[0]", "self.j")],
)
def test_every_operator_gives_pythons_answers_on_extreme_numbers(first, second):
    signs = ["+", "-", "*", "/", "//", "%", "**", "<", "=="]
    signs += ["<<", ">>", "&"] if (first, second) == ("self.i", "self.j") else []
    calls = [f"{name}({first})" for name in ("-", "abs", "int", "round", "math.exp", "math.log")]
    program = keeping(*(f"{first} {sign} {second}" for sign in signs), *calls)
    endings = both_ways(program, cases=2000, edges=0.7)
    assert min(endings["the same"], endings["bailed out"]) > 50, endings


def test_what_python_refuses_or_gives_in_another_type_is_left_to_it():
    program = keeping(
        *("math.exp(1000)", "math.log(0)", "math.sqrt(-1)", "10.0 ** 400", "int(math.inf)"),
        *("(-8.0 - self.flag) ** 0.5", "2**62 * (self.flag + 4) % 7", "round(0.15, 1)"),
    )
    assert both_ways(program) == {"compiled": 1, "bailed out": 40}


def test_common_idioms_stay_in_machine_code():
    program = """
        worth, nested = [0] * 4, [[0 for _ in range(2)] for _ in range(2)]
        worth[-1] += 0.5
        nested[1][self.flag] += 0.25
        self.u = [1, 2, 3, 4]
        self.u[1:] += self.u[:-1]
        self.m = np.arange(16).reshape(4, 4)
        self.m -= self.m[0]
        try:
            self.keep(pow(10, -1) + ~True + (2.5 in {2, 3}) + round(0.16, 1))
        except ValueError:
            self.keep(-1)
        soft = np.exp(self.u - self.u.max())
        for each in worth + nested[1] + np.clip(np.arange(4), 0, 2.5).tolist():
            self.keep(each)
        self.v = self.m @ (soft / soft.sum())
        self.keep(self.w.sum() + self.w[:100].mean())
    """
    assert both_ways(program) == {"compiled": 1, "the same": 40}


@pytest.mark.parametrize(
    "expression",
    [
        "len(range(2.5))",
        "np.ones(1, np.uint8)[0] - np.uint8(2)",
        "[each for each in {8, 1}][0]",
        "np.argsort(self.u)[0]",
        "(self.u[0] > 0) - (self.u[1] > 0)",
        "[1, 2][self.u[0] > 0]",
        "self.i == 'left'",
        "self.u.row(0)",
        "[sum([e for _, e in pairs]) for pairs in [enumerate(self.u)] * 2][1]",
    ],
)
def test_what_has_no_exact_rule_is_not_compiled(expression):
    assert both_ways(f"self.keep({expression})")["not compiled"]
