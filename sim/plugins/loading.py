"""Makes a plug-in from a user's class, or from the file that holds the class."""

import inspect
import operator
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from sim.compiling.reflection import instructions, is_ours, members
from sim.plugins.checks import check_class
from sim.plugins.failures import running_code_of
from sim.plugins.mixes import split_count
from sim.plugins.modules import SourceFile, fingerprint, importing, syntax_hash, with_imports
from sim.plugins.plugin import KINDS, AnyPlugin, Code, Plugin
from sim.strategies.weights import split_start
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.memo import forget_classes

# Each class's attributes when it was last loaded. A user's script may change them between runs.
_attributes = WeakKeyDictionary[type, list[object]]()


@dataclass(frozen=True)
class Loaded(Plugin[Code]):
    """A user's plug-in, with the source of its file and of the user's modules that it imports."""

    sources: tuple[SourceFile, ...] = field(default=(), compare=False, repr=False)
    from_file: bool = field(default=False, compare=False)  # whether we ran the file ourselves

    def __reduce__(self) -> tuple[Any, ...]:
        # Send the sources, because a worker may not have the files, or they may have changed.
        given = (self.name, self.sources) if self.from_file else (self.code,)
        return _unpickle, (self.kind, bool(self.discoveries.notice), *given)

    def file_times(self) -> list[int]:
        """Return when each file last changed, so that the window can see the user save one."""
        times = []
        for source in self.sources if self.from_file else ():
            with suppress(OSError):  # an editor may be replacing it
                times.append(Path(source.path or self.path).stat().st_mtime_ns)
        return times


def names_code(name: object) -> bool:
    """Say whether a name is meant as FILE.py:Class, and not as a built-in's name."""
    return ".py:" in str(name).lower() or str(name).strip().lower().endswith(".py")


def load_listed(kind: str, names: str) -> tuple[str, tuple[AnyPlugin, ...]]:
    """Load each FILE.py:Class in a list. Return the list with bare class names, and the code."""
    loaded: dict[str, AnyPlugin] = {}

    def bare(item: str) -> str:
        if not names_code(item):
            return item
        start, rest = split_start(item)
        # A plus sign may also be part of a file's path.
        if kind == "strategy" and start and not _is_in_a_file(item):
            return f"{bare(start)}+{bare(rest)}"
        if item not in loaded:
            loaded[item] = load_plugin(kind, item)
        return loaded[item].name

    items = [bare(item) + count for item, count in map(split_count, names.split(","))]
    return ",".join(items), tuple(loaded.values())


def _is_in_a_file(given: str) -> bool:
    with suppress(OSError, RuntimeError):  # The name may be too long, or no user's home.
        return Path(given.strip().rpartition(":")[0]).expanduser().is_file()
    return False


def load_plugin(kind: str, given: str) -> Loaded[Any]:
    """Load FILE.py:Class. `kind` is "world", "learner" or "strategy"."""
    file, _, name = given.strip().rpartition(":")
    if not name.isidentifier():
        raise UserError(f"{quoted(given)} names no class. Write FILE.py:ClassName.")
    path = Path(file).expanduser()
    with within(file):
        data = path.read_bytes()
        with running_code_of(name):
            main = SourceFile("", str(path.resolve()), decode_source(data))
        return _from_sources(kind, name, with_imports(main))


def plugin_from_class(kind: str, code: Any) -> Loaded[Any]:
    if not (isinstance(code, type) and issubclass(code, KINDS[kind])):
        raise UserError(f"{quoted(code)} is not a class that extends symbiolab.{kind.title()}.")
    try:
        path = inspect.getfile(code)
        main = SourceFile("", path, decode_source(Path(path).read_bytes()))
        package = getattr(sys.modules.get(code.__module__), "__package__", "")
        sources = with_imports(main, package or "")
    except (OSError, TypeError):
        # A class typed at a prompt has no file, so its methods' bytecode stands for its source.
        own = (each for each in members(code).values() if isinstance(each, FunctionType))
        methods = (each.__code__ for each in own if not is_ours(each.__code__.co_filename))
        steps = (each for method in methods for each in instructions(method))
        sources = (SourceFile("", "FILE.py", repr([(each.opname, each.argval) for each in steps])),)
    return _checked(code, sources, from_file=False)


def _unpickle(kind: str, quiet: bool, *given: Any) -> Loaded[Any]:
    """Rebuild a plug-in that was sent from another process."""
    plugin = _from_sources(kind, *given) if len(given) > 1 else plugin_from_class(kind, *given)
    plugin.discoveries.quiet |= quiet
    return plugin


@lru_cache(maxsize=32)
def _from_sources(kind: str, name: str, sources: tuple[SourceFile, ...]) -> Loaded[Any]:
    # The hash covers the paths too, so that equal files in two folders are two modules.
    unique = fingerprint([sources[0]._replace(text=repr(sources))])[:16]
    module = ModuleType(f"symbiolab_code_{unique}")
    sys.modules[module.__name__] = module
    with importing(sources), running_code_of(name):
        sources[0].run(module)
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and KINDS[kind] in value.__mro__[1:] and key == value.__name__
    }
    if not classes:
        raise UserError(f"it has no {kind}. Write: class {name}(symbiolab.{kind.title()}).")
    return _checked(classes[known_name(kind, name, classes)], sources, from_file=True)


def _checked(code: Any, sources: tuple[SourceFile, ...], *, from_file: bool) -> Loaded[Any]:
    """Check a class, and make its plug-in."""
    now = list(members(code).values())
    then = _attributes.setdefault(code, now)
    if len(then) != len(now) or not all(map(operator.is_, then, now)):
        _attributes[code] = now
        forget_classes()
    with within(code.__name__):
        check_class(code)
    hashed, syntax = fingerprint(sources), syntax_hash(sources)
    return Loaded(code.__name__, code, hashed, sources[0].path, syntax, sources, from_file)
