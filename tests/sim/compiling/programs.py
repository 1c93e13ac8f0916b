"""Makes small programs at random, and runs each both compiled and in plain Python.

python -m tests.sim.compiling.programs SECONDS [FIRST_SEED]
"""

import itertools
import math
import random
import sys
import textwrap
import time
import warnings
from collections import Counter

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from sim.compiling import symbols
from sim.compiling.linking import link
from sim.compiling.modes import Obstacle
from sim.compiling.primitives import HOOK
from sim.records.fields import RULES_RUNNING
from sim.records.record import Records, fields_of
from sim.support.collector import collector_paused

FRAME = """
import math
from collections import namedtuple
import numpy as np
from sim.records.fields import array, field
from sim.records.record import Sealed

TABLE, PAIRS, Point = np.array([0.5, -2.0, 3.25, 0.0]), ((0, 1), (2, -3)), namedtuple("P", "p q")

def twice(value, times=2):
    return value * times

class Program(Sealed):
    i, j, x, y, flag, kept = field(0), field(0), field(0.0), field(0.0), field(False), field(0)
    u, v, w = array(np.zeros(4)), array(np.zeros(4)), array(np.zeros(300))
    n, m = array(np.zeros(4, int)), array(np.zeros((4, 4)))
    seen = array(np.zeros((200, 3)))

    def keep(self, value):
        '''Note a number, whether it is a float (by the sign of zero), and its last digits.'''
        row, self.kept = self.kept % 200, self.kept + 1
        self.seen[row, 0] = value
        if -1e300 < value < 1e300:
            self.seen[row, 1] = (value * 0) * (value * 0) * -1
            self.seen[row, 2] = value * 1 % 1009

    def run(self):
{}
"""
_NUMBERS = itertools.count()
WHOLES = 0, 1, -1, 2, 3, -4, 7, 63, 64, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)
REALS = 0.0, -0.0, 0.5, -1.5, 2.5, 0.15, 0.1, 3.0, 1e-320, 710.0, 1e308, 2.0**63, math.inf, math.nan

# A capital letter stands for an expression of that sort: Integer, Real, Number, Boolean, List,
# Tuple, Array or Matrix. A few forms are ones that Python refuses, or that must not compile.
FORMS = {
    "I": "{I} + {I}; {I} - {I}; {I} * {I}; {I} // {I}; {I} % {I}; {I} << {S}; {I} >> {S}; -{I};"
    "{I} & {I}; {I} | {I}; {I} ^ {I}; ~{I}; {I} ** 2; int({N}); round({R}); math.floor({N});"
    "math.ceil({R}); math.trunc({R}); len({L}); {B} + {B}; {B} - {B}; {B} * {I}; ~{B}; abs({I});"
    "self.n[{S}]; {L}.index({N}); {L}.count({N}); np.argmax({A}); {A}.argmin(); self.n.sum();"
    "sum(range({S}, {S})); range({S}, 9, {S})[{S}]; PAIRS[{S} % 2][{S} % 2]; (k := {I});"
    "np.count_nonzero({A} > {N}); ({A} > {N}).sum(); max({I}, {I}); np.minimum({I}, {I});"
    "np.where({A} > {N})[0][{S}]; len({A}.nonzero()[0]); np.flatnonzero({A} == {A}.max())[0];"
    "divmod({I}, {I})[{S} % 2]; np.int64({N}); sum([{B} for e in {L}]); (self.n * {I})[{S}]",
    "R": "{R} + {N}; {N} - {R}; {R} * {N}; {N} / {N}; {R} // {N}; {N} % {R}; {R} ** {N}; -{R};"
    "abs({R}) ** 0.5; {R} ** 2; float({N}); math.exp({N}); math.log({N}); math.sqrt({N});"
    "math.log({N}, {N}); math.tanh({R}); math.sin({N}); math.pow({N}, {N}); math.log1p({R});"
    "math.atan2({N}, {N}); math.copysign({N}, {R}); math.fmod({N}, {N}); math.log2({N});"
    "round({R}, {S}); {A}[{S}]; {M}[{S}, {S}]; {A}.sum(); np.mean({A}); {A}.max(); np.min({L});"
    "{M}.sum(); self.w[{S}:self.j % 300].sum(); np.exp({N}); np.maximum({N}, {R}); np.sqrt({N});"
    "np.clip({N}, {N}, {R}); {A} @ {A}; np.dot({A}, {A}); sum({A}); np.sum({L}); np.sign({R});"
    "self.w[:{S}] @ self.w[:{S}]; (self.w.reshape(15, 20) @ self.w[:20])[{S}]; np.cos({N});"
    "np.dot(self.w[:150], self.w[150:]); self.w[:20].dot(self.w.reshape(20, 15))[{S}];"
    "np.dot(self.w.reshape(15, 20), self.w.reshape(20, 15))[{S}, {S}]; self.n.mean();"
    "TABLE[{S}]; np.log({R}); np.tanh({R}); np.floor({R}); self.w[::{S}].mean(); np.abs({R})",
    "N": "{I}; {I}; {R}; {R}; {B}; {N} + {N}; {N} - {N}; {N} * {N}; {N} // {N}; {N} % {N}; -{N};"
    "{I} ** {S}; pow({N}, {S}); abs({N}); {N} if {B} else {N}; {N} or {N}; {N} and {N}; {L}[{S}];"
    "max({N}, {N}); min({N}, {N}, {N}); max({L}); min({T}); sum({L}); sum({T}, {N}); {T}[{S}];"
    "{L}.pop(); twice({N}); twice(times={N}, value={N}); (lambda e: e + a)({N}); +{N};"
    "Point({N}, q={N}).q; max([(e, f) for f, e in enumerate({L})])[1]; o if o is not None else 0",
    "B": "{N} < {N}; {N} <= {N}; {N} == {N}; {N} != {N}; {N} > {N} >= {N}; not {N}; {B} and {B};"
    "{B} or {B}; {B} & {B}; {B} ^ {B}; {N} in {L}; {N} not in {T}; {N} in {{2, 3}}; bool({L});"
    "{N} in range({S}, 8, {S}); {L} == {L}; {T} != {T}; {T} < {T}; {L} >= {L}; any({L}); all({T});"
    "math.isnan({N}); math.isfinite({R}); o is None; o == {N}; not o; ({A} < {N}).any();"
    "{N} in {A}; o != {N}; {N} != o; np.all({A}); ('a' if {B} else 'b') == 'a'; np.isfinite({R})",
    "L": "[{N}, {N}, {N}]; [{I}, {I}]; [0] * {S}; {S} * [{N}]; {L} + {L}; {L}[{S}:{S}]; list({T});"
    "{L}[::{S}]; {L}[{S}::-1]; [{N} for e in range({S})]; [e * {N} for e in {L} if e != {N}];"
    "[e + f for e, f in zip({L}, {A})]; sorted({L}); sorted({T}, reverse={B}); {A}.tolist();"
    "list(reversed({L})); {L}.copy(); grid[{S} % 2]; [f - e for e, f in enumerate({L}, {S})];"
    "[e * f for e in {T} for f in {L}]; list(range({S}, {S}, {S})); [*{L}, {N}]; list({A})",
    "T": "({N}, {N}); ({I}, {I}); ({R}, {N}); divmod({N}, {N}); {T}[::-1]; ({T} + {T})[1:3]",
    "A": "{A} + {A}; {A} - {N}; {N} * {A}; {A} / {N}; {A} // {R}; {A} % {R}; -{A}; abs({A});"
    "{A} ** 2; {A}[::-1]; {M}[{S}]; {M}[:, {S}]; self.n * {R}; self.n / {I}; np.zeros(4);"
    "np.full(4, {R}); np.array([{N}, {R}, {N}, {N}]); {A}.copy(); np.maximum({A}, {N}); TABLE;"
    "np.minimum({A}, {A}); np.where({A} > {N}, {A}, {N}); np.clip({A}, {N}, {N}); np.exp({A});"
    "np.clip(self.n, {I}, {R}); np.sqrt(np.abs({A})); np.cumsum({A}); {M} @ {A}; {A} @ {M};"
    "np.dot({M}, {A}); {A}.dot({M}); {M}.sum(axis={S}); {A}[[{S}, {S}, 0, -1]]; np.tanh({A});"
    "{A}[self.n]; np.arange(4) * {R}; ({A} > {N}) * {R}; {A}.astype(int) + 0.5; np.ones_like({A});"
    "np.concatenate(({A}[:1], {A}[1:])); np.round({A}); np.sin({A}); np.log1p({A}); {A} ** 0.5;"
    "({M}[:, :3] @ {A}[:3]); {A}[::2] @ {M}[1:3]; {M}[:1].T @ {A}[:1]; np.asarray({L})[:4] * 1.0;"
    "{M}.ravel()[4:8]; self.w[{S}:][:4]; {A} + [{N}, {N}, {N}, {N}]; np.sign({A}); {M}.T[{S}]",
    "M": "{M} + {A}; {M} * {M}; {M} - {A}[:, None]; np.outer({A}, {A}); {M} @ {M}; {M}.T;"
    "{M}[::-1];"
    "{M}.copy(); np.array([{A}, {A}, {A}, {A}]); self.w[:16].reshape(4, 4); np.dot({M}, {M})",
}
LEAVES = {
    "I": "self.i; self.j; k; 0; 1; 2; 3; -1; 5",
    "S": "0; 1; 1; 2; 3; -1; -2; self.j % 4; self.j % 3 - 3; self.flag; self.n[0] % 3; self.i",
    "R": "self.x; self.y; 0.5; 0.0; -0.0; 2.0; 0.1; -2.5; self.u[1]; math.inf; float('-inf')",
    "N": "a; b; a; b; self.i; self.x; self.y; 0; 1; 0.25",
    "B": "self.flag; True; False; self.x > self.y; self.u[0] > 0",
    "L": "xs; ys; xs; ys; [1, 2, 3]; [self.x, self.y, 0.1]",
    "T": "t; (1, 2.5); (self.i, self.j)",
    "A": "self.u; self.v; z",
    "M": "self.m",
}
STATEMENTS = (
    "a = {N}; b = {N}; a += {N}; b *= {N}; a, b = b, {N}; a = b = {N}; k = {I}; k -= {I};"
    "self.i = {N}; self.x = {N}; self.flag = {N}; self.y += {N}; o = None; o = {N}; t = {T};"
    "a, b = {T}; a, b, k = {L}; xs = {L}; ys = xs; xs[{S}] = {N}; ys[{S}] += {N}; xs += {L};"
    "xs.append({N}); ys.extend({T}); xs.insert({S}, {N}); xs.remove({N}); del ys[{S}]; xs.sort();"
    "ys.reverse(); xs.pop({S}); xs.clear(); grid[{S} % 2][{S}] += {N}; grid[1] = {L}; z = {A};"
    "z += {A}; z[{S}] = {N}; self.u[1:] += self.u[:-1]; self.u[{S}:] = {N}; self.u = {A};"
    "self.v[:-1] = self.v[1:]; self.v[1:] = z[:3]; self.v[::2] = self.v[:2]; self.u *= {N};"
    "self.u[:] = self.u[::-1]; self.w[:9:{S}] = self.w[8::-1][::{S}]; self.m[:] = np.tanh(self.m);"
    "self.u[:] = {A}; self.u, self.v = self.v, self.u; self.m -= self.m[{S}]; self.m = {M};"
    "self.m[{S}] = {A}; self.m[:, {S}] /= {N}; self.m += {M}; self.n[{S}] = {N}; self.n += {I};"
    "self.u[self.v > {N}] = {N}; self.v[[{S}, {S}]] += {N}; self.v.fill({N}); self.m[{S}] = {L};"
    "self.keep({N}); self.keep({I}); self.keep({R}); self.keep({B}); self.keep(later);"
    "later = {N}; assert {B} or {B}, f'{{a}}'"
)
BLOCKS = (
    "if {B}:\n{X}; if {N}:\n{X}\nelse:\n{X}; for k in range({S}, 4):\n{X}; for a in {T}:\n{X};"
    "for b in {L}[:5]:\n{X}\n    if {B}:\n        break\nelse:\n{X};"
    "for k, b in enumerate({A}):\n    if {B}:\n        continue\n{X};"
    "c = 0\nwhile c < 3 and {B} and self.kept < 50:\n    self.keep(c)\n{X}\n    c += 1;"
    "try:\n{X}\nexcept (ArithmeticError, IndexError, ValueError):\n    self.keep(-1);"
    "try:\n{X}\nfinally:\n    self.keep(a); if {B} and {B}:\n    return"
)
START = """a, b, k, o, t, z = self.i, self.x, 1, None, (0, 1), self.v * 1
xs, ys, grid = [0] * 4, [self.x, 1.5, self.y], [[0] * 4 for _ in range(2)]
if self.j != 3:
    later = 0
"""
END = """for each in (a, b, k) + t:
    self.keep(each)
for each in xs + ys + grid[0] + grid[1] + z.tolist():
    self.keep(each)
"""


class Writer:
    """Fills each {X} in a form with a random piece of code of that sort."""

    def __init__(self, chance, depth):
        self.chance, self.depth = chance, depth

    def filled(self, forms, depth):
        form = self.chance.choice(forms.split(";")).strip(" ")
        return form.format_map(Writer(self.chance, depth))

    def statements(self, count):
        def one():
            nests = self.depth > 0 and self.chance.random() < 0.3
            if nests:
                return self.filled(BLOCKS, self.depth - 1)
            return self.filled(STATEMENTS, self.chance.randint(1, 2))

        return "\n".join(one() for _ in range(count))

    def __getitem__(self, sort):
        if sort == "X":
            return textwrap.indent(self.statements(self.chance.randint(1, 2)), "    ")
        if sort == "S" or self.depth <= 0 or self.chance.random() < 0.15:
            return f"({self.filled(LEAVES[sort], 0)})"
        return f"({self.filled(FORMS[sort], self.depth - 1)})"


def body_of(seed):
    chance = random.Random(seed)
    middle = Writer(chance, 2).statements(chance.randint(1, 4))
    if seed % 2:  # half of the programs try one form directly, so that every form is tried
        sort = chance.choice("IRNBLA")
        shown = Writer(chance, 2).filled(FORMS[sort], chance.randint(0, 1))
        middle = f"for each in {shown if sort in 'LA' else f'[{shown}]'}:\n    self.keep(each)"
    return f"{START}{middle}\n{END}"


def class_of(body):
    names = {"__name__": "generated"}
    with warnings.catch_warnings(action="ignore"):
        source = FRAME.format(textwrap.indent(textwrap.dedent(body), " " * 8))
        exec(compile(source, "generated.py", "exec"), names)
    return names["Program"]


def inputs(kind, chance, edges=None):
    """Return a row of one record with random numbers. The share `edges` of them are extreme."""
    row, edges = Records.new(kind, 1), edges or chance.choice((0, 0, 0.1, 0.4))
    record = row[0]

    def whole():
        return chance.choice(WHOLES) if chance.random() < edges else chance.randint(-4, 4)

    def real():
        return chance.choice(REALS) if chance.random() < edges else chance.uniform(-1, 3)

    record.i, record.j, record.x, record.y = whole(), whole(), real(), real()
    record.flag, record.n = chance.random() < 0.5, [whole() for _ in range(4)]
    record.u, record.v = ([real() for _ in range(4)] for _ in range(2))
    record.m = [[real() for _ in range(4)] for _ in range(4)]
    record.w = [chance.uniform(-1, 3) for _ in range(300)]
    return row


def both_ways(body, seed=0, cases=40, edges=None):
    """Count how each case of a program ends, and fail where machine code differs from Python."""
    kind, endings, chance = class_of(body), Counter(), random.Random(seed)
    symbol = f"program_{next(_NUMBERS)}"
    symbols.register()
    with global_compiler_lock, collector_paused():
        library = link({symbol: (kind, "run")})
    if isinstance(library, Obstacle):
        assert "our compiler failed" not in library.cause, f"{library}\n{body}"
        assert "a result of" not in library.cause, f"{library}\n{body}"
        return Counter({"not compiled": 1, f"? {library.cause}": 1})
    hook = HOOK(library.get_pointer_to_function(symbol))
    for _ in range(cases):
        row = inputs(kind, chance, edges)
        plain, compiled = row[0], Records(kind, row.data.copy())
        given = {name: plain[name] for name in "ijxy"} | {n: plain[n].tolist() for n in "uvn"}
        if hook(compiled.data.ctypes.data):
            endings["bailed out"] += 1
            continue
        try:
            with warnings.catch_warnings(action="ignore"), RULES_RUNNING:
                plain.run()
        except Exception as error:
            raise AssertionError(f"only Python raises {error!r} on {given}:\n{body}") from None
        for name in fields_of(kind):
            ours, pythons = compiled[name], row[name]
            differs = ours.view(np.int64) != pythons.view(np.int64)  # to the last bit
            assert not differs.any(), (
                f"{name} at {np.argwhere(differs)[:3, 1:].tolist()} is {ours[differs][:3]} compiled"
                f" and {pythons[differs][:3]} in Python, on {given}:\n{body}"
            )
        endings["the same"] += 1
    return endings + Counter({"compiled": 1})


if __name__ == "__main__":
    end, seed, total = time.monotonic() + float(sys.argv[1]), int([*sys.argv, 0][2]), Counter()
    while time.monotonic() < end:
        try:
            total += both_ways(body_of(seed), seed)
        except AssertionError as error:
            total["DIFFERENT"] += 1
            print(f"seed {seed}: {error}".replace(START, "").replace(END, ""), flush=True)
        seed += 1
    print(*(f"{count:,} {ending}" for ending, count in total.most_common(30)), sep="\n")
    sys.exit(bool(total["DIFFERENT"]))
