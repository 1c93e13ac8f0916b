"""The source keeps its shape. Above all, no shared code asks which world or learner it has."""

import ast
import re
from collections import Counter
from fnmatch import fnmatch

import pytest

from sim.plugins.built_in import LEARNERS, WORLDS
from tests.helpers import ROOT

NAMES = {*WORLDS, *LEARNERS}
CLASSES = {plugin.code.__name__ for plugin in (*WORLDS.values(), *LEARNERS.values())}
HOMES = [
    *(f"{package}.worlds.{name}" for package in ("sim", "render") for name in WORLDS),
    *(f"sim.learners.{name}" for name in LEARNERS),
]
ALLOWED = [
    *(f"{home.replace('.', '/')}*" for home in HOMES),
    # The registries, and the code for files of earlier releases.
    "*/built_in.py",
    "sim/storage/migrations/*",
    # The papers' experiments are data about their own worlds and learners.
    "sim/experiments/kinds/papers.py",
]


def names_one(node):
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(names_one, node.elts))
    if isinstance(node, ast.Constant):
        return node.value in NAMES
    return isinstance(node, ast.Name) and node.id in CLASSES


def asks(node):
    match node:
        case ast.Compare(left=left, comparators=others):
            return any(map(names_one, (left, *others)))
        case ast.Dict(keys=keys):
            # One such key is an ordinary word, as "goals" is in an outcome.
            return sum(map(names_one, keys)) > 1
        case ast.MatchValue(value=value):
            return names_one(value)
        case ast.Subscript(value=ast.Name(id="WORLDS" | "LEARNERS"), slice=key):
            return names_one(key)
        case ast.Import(names=names):
            modules = [each.name for each in names]
        case ast.ImportFrom(module=module, names=names):
            modules = [f"{module}.{each.name}" for each in names]
        case _:
            return False
    return any(f"{module}.".startswith(f"{home}.") for module in modules for home in HOMES)


def asking_lines(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if asks(node)})


@pytest.mark.parametrize("package", ["sim", "render", "symbiolab"])
def test_no_shared_code_asks_which_world_or_learner_it_has(package):
    files = {path.relative_to(ROOT).as_posix(): path for path in ROOT.glob(f"{package}/**/*.py")}
    found = [
        f"{name}:{line}"
        for name, path in files.items()
        if not any(fnmatch(name, pattern) for pattern in ALLOWED)
        for line in asking_lines(path.read_text(encoding="utf-8"))
    ]
    assert files
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        "world.name == 'garbage'",
        "name not in ('q', 'mine')",
        "type(world) is Coins",
        "{'goals': 1, 'garbage': 2}[name]",
        "WORLDS['coins']",
        "match name:\n case 'team': pass",
        "import sim.worlds.goals.world",
        "from sim.worlds import garbage",
        "from sim.learners.team.pooling import TRAIL",
    ],
)
def test_each_way_of_asking_is_found(source):
    assert asking_lines(source)


def test_every_file_that_the_tour_names_exists():
    tour = (ROOT / "docs/reference/tour.md").read_text(encoding="utf-8")
    named = re.findall(r"`((?:sim|render|symbiolab|tests|docs)/[\w/.]*)`", tour)
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name
        for package in ("sim", "render", "symbiolab")
        for path in ROOT.glob(f"{package}/**/*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
