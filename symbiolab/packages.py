"""Finds the packages `sim`, `render` and `assets`, even if a user's files have those names."""

import sys
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from threading import RLock

_ROOT = Path(__file__).parents[1]
_LOADING = RLock()


def import_ours(name: str) -> None:
    """Import the package `name` from beside symbiolab, whatever comes before it on the path."""
    spec = PathFinder.find_spec(name, [str(_ROOT)])
    if not (spec and spec.loader and spec.origin):
        return  # A bundler has put the package elsewhere, and the usual import will find it.
    with _LOADING:
        if present := sys.modules.get(name):
            file = getattr(present, "__file__", None)
            if not file or Path(file).resolve() != Path(spec.origin).resolve():
                raise ImportError(
                    f"symbiolab needs its own package {name!r}, but this program has already "
                    f"imported another: {present!r}. Rename that one.",
                    name=name,
                )
            return
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        if (other := PathFinder.find_spec(name)) and other.origin not in (None, spec.origin):
            vars(module)["__getattr__"] = partial(_explain_missing, name, other.origin)
        sys.modules[name] = module


def _explain_missing(package: str, hidden_file: str, attribute: str) -> None:
    raise AttributeError(
        f"module {package!r} has no attribute {attribute!r}. It is symbiolab's own, and hides "
        f"{hidden_file}. Rename that one to import it."
    )
