"""Writes the notice that users' code runs in plain Python, with advice on how to rewrite it."""

import ast
import linecache
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from sim.compiling.modes import Obstacle
from sim.compiling.reflection import file_of, users_functions

_MOST_LINES = 6  # the most lines that one piece of advice names
_DICTS = "a dict: use a list or np.zeros(now.action_count), indexed by action"
_CALLS = {
    "dict": _DICTS,
    "print": "print: remove it once you have done debugging",
    "breakpoint": "a breakpoint: remove it once you have done debugging",
    "super": "super(): move the shared part into a method of another name, and call that on self",
    "tuple": "tuple(): a state is a pair already, so compare it as it is",
    "getattr": "getattr: name the attribute",
    "isinstance": "isinstance: give each variable one type",
}
_NODES: dict[type[ast.AST], str] = {
    ast.GeneratorExp: "a generator: put square brackets round it, as in max([x for x in xs])",
    ast.Dict: _DICTS,
    ast.DictComp: _DICTS,
    ast.SetComp: "a set: use a list",
    ast.With: "a with block: do without it",
    ast.Import: "an import: move it to the top of the file",
    ast.ImportFrom: "an import: move it to the top of the file",
}
_GLOBAL_LIST = "a global list: make it a NumPy array, or a tuple with no list inside"
_OTHERWISE = (
    "if that is no slip, keep to numbers, tuples, lists, NumPy arrays and math, make a global list "
    "a tuple, and give each variable one type. Or move that part into an @numba.njit function"
)


def slow_code_notice(name: str, code: type, obstacle: Obstacle) -> str:
    """Name the line that stopped the compiler, and any other lines that are known to stop it."""
    lines: dict[tuple[str, str], list[int]] = {}
    known = sorted(set(_known_obstacles(code)))
    for file, line, advice in known:
        lines.setdefault((file, advice), []).append(line)
    if not any((file, line) == (obstacle.file, obstacle.line) for file, line, _ in known):
        advice = f"what cannot be compiled ({obstacle.cause}): {_OTHERWISE}"
        if "a constant list" in obstacle.cause:
            advice = _GLOBAL_LIST
        lines = {(obstacle.file, advice): [obstacle.line], **lines}
    places = (
        f"{Path(file).name}, line {', '.join(map(str, found[:_MOST_LINES]))}: it uses {advice}."
        for (file, advice), found in lines.items()
    )
    verdict = f"{name} runs in plain Python, about a hundred times slower than compiled."
    return " ".join([verdict, *places])


def _known_obstacles(code: type) -> Iterator[tuple[str, int, str]]:
    """Yield the file, line and advice for each piece of syntax that never compiles."""
    starts = {(file_of(each), each.__code__.co_firstlineno) for each in users_functions(code)}
    for file in {file for file, _ in starts}:
        with suppress(SyntaxError, ValueError):
            for each in ast.walk(ast.parse("".join(linecache.getlines(file)))):
                if isinstance(each, ast.FunctionDef) and (file, _first_line(each)) in starts:
                    for node in chain.from_iterable(map(ast.walk, each.body)):
                        if advice := _advice(node):
                            yield file, getattr(node, "lineno", 0), advice


def _first_line(function: ast.FunctionDef) -> int:
    return min([function.lineno, *(each.lineno for each in function.decorator_list)])


def _advice(node: ast.AST) -> str:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id in ("max", "min") and node.keywords:
            return f"{node.func.id}(…, key=): find the best in a loop"
        return _CALLS.get(node.func.id, "")
    if isinstance(node, ast.Tuple | ast.List) and ast.Starred in map(type, node.elts):
        return "*: write each part out, as in (s[0], s[1], action)"
    return _NODES.get(type(node), "")
