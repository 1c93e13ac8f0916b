"""Says whose code a file or a function is: ours, a user's, or an installed package's."""

import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

OUR_FOLDER = Path(__file__).resolve().parents[2]
# On Windows the first of the site folders is the whole environment, where users' files may lie.
_SITE_FOLDERS = [
    Path(each).resolve()
    for each in (*site.getsitepackages(), site.getusersitepackages())
    if each.endswith("-packages")
]
_OUR_FOLDERS = OUR_FOLDER, OUR_FOLDER.with_name("symbiolab")
_NOT_FOLLOWED = {*sys.stdlib_module_names, "numpy", "numba"}


@cache
def is_ours(file: str) -> bool:
    """Say whether a file is part of the package `sim`."""
    return Path(file).resolve().is_relative_to(OUR_FOLDER)


@cache
def is_users(file: str) -> bool:
    """Say whether a file is neither ours, nor Python's, nor an installed package's."""
    others = Path(sysconfig.get_path("stdlib")).resolve(), *_SITE_FOLDERS, *_OUR_FOLDERS
    return not file.startswith("<frozen") and not _lies_in(file, others)


def is_installed(file: str) -> bool:
    """Say whether a file belongs to an installed package other than ours."""
    return _lies_in(file, _SITE_FOLDERS) and not _lies_in(file, _OUR_FOLDERS)


def _lies_in(file: str, folders: Iterable[Path]) -> bool:
    return any(map(Path(file).resolve().is_relative_to, folders))


def file_of(value: object) -> str:
    """Return the file of a function or a module, or an empty string for any other value."""
    if isinstance(value, FunctionType):
        return value.__code__.co_filename
    return (vars(value).get("__file__") or "") if isinstance(value, ModuleType) else ""


def is_followed(value: FunctionType | type) -> bool:
    """Say whether the compiler may look into a function or class that users' code refers to.

    It looks into everything but Python's standard library, NumPy and numba.
    """
    module = (
        value.__globals__.get("__name__") if isinstance(value, FunctionType) else value.__module__
    )
    return str(module).partition(".")[0] not in _NOT_FOLLOWED
