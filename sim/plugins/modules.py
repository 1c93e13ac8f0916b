"""Finds the user's own modules that a file imports, so that they are hashed and sent with it."""

import ast
import hashlib
import linecache
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from sim.compiling.reflection import file_of, is_users

_importing = threading.RLock()


class SourceFile(NamedTuple):
    module: str  # the module's name, which is empty for the main file
    path: str
    text: str

    @property
    def is_package(self) -> bool:
        return not self.path or Path(self.path).name == "__init__.py"

    def run(self, module: ModuleType) -> None:
        """Run the text as the body of a module."""
        # This lets tracebacks show the lines that ran, even if the file changes or is deleted.
        lines = self.text.splitlines(keepends=True)
        linecache.cache[self.path] = (len(self.text), None, lines, self.path)
        module.__file__ = self.path
        exec(compile(self.text, self.path, "exec"), vars(module))


def with_imports(main: SourceFile, package: str = "") -> tuple[SourceFile, ...]:
    """Return `main`, and then each of the user's modules that it imports, directly or not."""
    folders = [*sys.path, str(Path(main.path).parent)]
    found, queue = {"": main}, [main]
    for source in queue:
        own = source.module if source.is_package else source.module.rpartition(".")[0]
        for name in _imported_names(source.text, own if source.module else package):
            if name not in found and (other := _find(name, folders)):
                found[name] = other
                queue.append(other)
    return tuple(found[name] for name in sorted(found))


def fingerprint(sources: Sequence[SourceFile]) -> str:
    main, *others = sources
    text = "".join([main.text, *(f"\0{each.module}\0{each.text}" for each in others)])
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def syntax_hash(sources: Sequence[SourceFile]) -> str:
    """Return a fingerprint that does not change with comments, docstrings or layout."""
    return fingerprint([each._replace(text=_syntax_only(each.text)) for each in sources])


def _syntax_only(text: str) -> str:
    """Return a dump of a source's syntax tree, without docstrings."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return text
    for node in ast.walk(tree):
        documented = ast.Module | ast.ClassDef | ast.FunctionDef
        if isinstance(node, documented) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


@contextmanager
def importing(sources: Sequence[SourceFile]) -> Iterator[None]:
    """Make imports run these sources, whatever is on disk or has been imported before."""
    finder = _Finder({each.module: each for each in sources if each.module})
    folder = str(Path(sources[0].path).parent)
    with _importing:
        before = {name: sys.modules.pop(name) for name in finder.sources if name in sys.modules}
        sys.meta_path.insert(0, finder)
        sys.path.append(folder)  # so that the file can import the modules beside it
        try:
            yield
        finally:
            sys.meta_path.remove(finder)
            sys.path.remove(folder)
            # Put back what the program had imported. Keep the rest, for imports inside methods.
            sys.modules.update(
                (name, module)
                for name, module in before.items()
                if not isinstance(getattr(module, "__loader__", None), _Finder)
            )


class _Finder(MetaPathFinder, Loader):
    def __init__(self, sources: Mapping[str, SourceFile]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (found := self.sources.get(name)) is None:
            return None
        spec = ModuleSpec(name, self, origin=found.path, is_package=found.is_package)
        if found.is_package and found.path:
            spec.submodule_search_locations = [str(Path(found.path).parent)]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        self.sources[module.__name__].run(module)


def _imported_names(text: str, package: str) -> Iterator[str]:
    """Yield every module that a source may import, each after the packages that contain it."""
    with suppress(SyntaxError, ValueError, ImportError):  # running it will give the error
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = ""
                if isinstance(node, ast.ImportFrom):
                    base = resolve_name("." * node.level + (node.module or ""), package) + "."
                for alias in node.names:
                    parts = (base + alias.name).split(".")
                    yield from (".".join(parts[:count]) for count in range(1, len(parts) + 1))


def _find(name: str, folders: Sequence[str]) -> SourceFile | None:
    """Return a module's source if it is the user's, without importing it."""
    first, *rest = name.split(".")
    loaded = sys.modules.get(first)
    if first in sys.stdlib_module_names or (file_of(loaded) and not is_users(file_of(loaded))):
        return None
    spec = PathFinder.find_spec(first, folders)
    for part in rest:
        inside = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(inside)) if inside else None
    if spec is None:
        return None
    if not spec.origin:  # a folder with no __init__.py
        theirs = all(map(is_users, list(spec.submodule_search_locations or ())))
        return SourceFile(name, "", "") if theirs else None
    if not (spec.origin.endswith(".py") and is_users(spec.origin)):
        return None
    with suppress(OSError, SyntaxError, ValueError):
        return SourceFile(name, spec.origin, decode_source(Path(spec.origin).read_bytes()))
    return None
