"""Finds which fields a record's method may read, from the names that appear in its code."""

from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

from sim.compiling.introspection.owners import file_of, is_ours, is_users
from sim.compiling.introspection.references import cell_value, names_in
from sim.records.record import Record, fields_of
from sim.support.memo import memoized

_DYNAMIC_LOOKUPS = frozenset(("getattr", "attrgetter", "vars", "eval"))  # can read any field


@memoized
def mentioned(
    kinds: tuple[type[Record], ...], method: str, constant: tuple[str, ...]
) -> frozenset[str]:
    """Return the names and strings in a method and in every function that it may call.

    Any name may be a method of any class in `kinds`. The methods named in `constant` are not
    followed, because they read nothing that changes.
    """
    names, seen = {method, *constant}, set[FunctionType]()
    pending = list(_definitions(kinds, method))
    while pending:
        function = pending.pop()
        file = file_of(function)
        if function in seen or not (is_ours(file) or is_users(file)):
            continue
        seen.add(function)
        own = [*names_in(function.__code__), *_strings(function.__code__)]
        if is_users(file) and not _DYNAMIC_LOOKUPS.isdisjoint(own):
            own += [name for kind in kinds for name in fields_of(kind)]
        outside = [function.__globals__.get(name) for name in own]
        for value in *outside, *map(cell_value, function.__closure__ or ()):
            pending += _functions(value, own)
        pending += [each for name in set(own) - names for each in _definitions(kinds, name)]
        names.update(own)
    return frozenset(names)


def _definitions(kinds: tuple[type[Record], ...], name: str) -> Iterator[FunctionType]:
    """Yield a method from each class and each parent, because super() may reach any of them."""
    for parent in (parent for kind in kinds for parent in kind.__mro__):
        yield from _functions(vars(parent).get(name), [])


def _functions(value: object, names: list[str]) -> Iterator[FunctionType]:
    """Yield the functions in a value. In a module, look only at `names`."""
    if isinstance(value, FunctionType):
        yield value
    if isinstance(value, ModuleType):
        for name in names:
            yield from _functions(vars(value).get(name), [each for each in names if each != name])
    elif isinstance(value, type):
        if not issubclass(value, Record):
            yield from (each for each in vars(value).values() if isinstance(each, FunctionType))
    else:
        for wrapped in "fget", "__wrapped__", "py_func":
            if isinstance(inner := getattr(value, wrapped, None), FunctionType):
                yield inner


def _strings(code: CodeType) -> Iterator[str]:
    pending = list(code.co_consts)
    for constant in pending:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, tuple | CodeType):
            pending += constant if isinstance(constant, tuple) else constant.co_consts
