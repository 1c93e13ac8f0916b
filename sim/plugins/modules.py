"""The modules of a user's own that a file imports. Their sources travel and are hashed with it."""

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

from sim.compiling.introspection.owners import file_of, is_users

_importing = threading.RLock()


class SourceFile(NamedTuple):
    module: str  # its name, or none for the file that was asked for
    path: str
    text: str

    @property
    def is_package(self) -> bool:
        return not self.path or Path(self.path).name == "__init__.py"

    def run(self, module: ModuleType) -> None:
        # Tracebacks show the lines that ran, even once the file has changed or gone.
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
    """Return a fingerprint that comments, docstrings and layout leave alone."""
    return fingerprint([each._replace(text=_bare(each.text)) for each in sources])


def _bare(text: str) -> str:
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
    """Have imports run these sources afresh, whatever is on disk or was imported before."""
    finder = _Finder({each.module: each for each in sources if each.module})
    folder = str(Path(sources[0].path).parent)
    with _importing:
        before = {name: sys.modules.pop(name) for name in finder.sources if name in sys.modules}
        sys.meta_path.insert(0, finder)
        sys.path.append(folder)  # as for a script, the modules beside it can be imported
        try:
            yield
        finally:
            sys.meta_path.remove(finder)
            sys.path.remove(folder)
            # The program's own imports go back. Ours stay, for an import inside a method.
            sys.modules.update(
                (name, module)
                for name, module in before.items()
                if not isinstance(getattr(module, "__loader__", None), _Finder)
            )


class _Finder(MetaPathFinder, Loader):
    def __init__(self, sources: Mapping[str, SourceFile]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        found = self.sources.get(name)
        if found is None:
            return None
        spec = ModuleSpec(name, self, origin=found.path, is_package=found.is_package)
        if found.is_package and found.path:
            spec.submodule_search_locations = [str(Path(found.path).parent)]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        self.sources[module.__name__].run(module)


def _imported_names(text: str, package: str) -> Iterator[str]:
    """Yield every module that a source may import, each after the packages that hold it."""
    with suppress(SyntaxError, ValueError, ImportError):  # running it will say what is wrong
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = ""
                if isinstance(node, ast.ImportFrom):
                    base = resolve_name("." * node.level + (node.module or ""), package) + "."
                for alias in node.names:
                    parts = (base + alias.name).split(".")
                    yield from (".".join(parts[:count]) for count in range(1, len(parts) + 1))


def _find(name: str, folders: Sequence[str]) -> SourceFile | None:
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
