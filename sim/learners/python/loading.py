"""From a user's class, or the file that holds it, to a learner that a scenario can carry."""

import hashlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, fields
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from sim.engine.layout import OWN_SETTINGS, Field, Record, Records
from sim.engine.tables import TablesFullError
from sim.learners.base import Learner
from sim.learners.python.base import PythonLearner
from sim.learners.python.checks import check_class, instructions, methods
from sim.learners.q import Q
from sim.learners.symbiotic import SYMBIOTIC
from sim.strategies.weights import STRATEGIES
from sim.support.errors import LearnerError, UserError, known_name, quoted, within
from sim.support.settings import Setting, Value


@dataclass(frozen=True)
class OwnSetting(Setting):
    """Kept in one of a mind's spare fields, as a field of its own would recompile the engine."""

    slot: int = 0

    @property
    def field(self) -> Field:
        return OWN_SETTINGS[self.slot]

    def read(self, record: Record) -> Value:
        stored = record[self.field[0]]
        value: Value = self.choices[int(stored)] if self.choices else self.kind(stored)
        return value


@dataclass(frozen=True, kw_only=True)
class LoadedLearner(Learner):
    fingerprint: str  # of its source
    code: type[PythonLearner] = field(compare=False)
    path: str = field(compare=False)
    source: str | None = field(compare=False, repr=False)  # if it was we who read the file
    starting_memory: Records = field(compare=False, repr=False)  # (1,), a field for each array

    @property
    def argument(self) -> str:
        """What --learner takes to load it."""
        return f"{self.path}:{self.name}"

    def identity(self) -> dict[str, str]:
        """Enough to recognise the code and what it keeps, and never enough to run it."""
        keeps = [
            self.code.tables,
            *self.code.side_tables,
            *(setting.name for setting in self.settings),
            str(self.starting_memory.dtype),
        ]
        return {"file": Path(self.path).name, "sha256": self.fingerprint, "keeps": "; ".join(keeps)}

    def __reduce__(self) -> tuple[Any, ...]:
        # The source travels, as a worker may not have the file, and the file may have changed.
        if self.source is None:
            return learner_from_class, (self.code,)
        return _from_source, (self.path, self.name, self.source)


def names_code(name: str) -> bool:
    return ".py:" in name.lower() or name.strip().lower().endswith(".py")


def load_learners(names: str) -> tuple[str, tuple[LoadedLearner, ...]]:
    """Run each FILE.py:Class in a comma-separated list, and put its name in its place."""
    parts = names.split(",")
    loaded = {part: load_learner(part) for part in parts if names_code(part)}
    plain = (loaded[part].name if part in loaded else part for part in parts)
    return ",".join(plain), tuple(loaded.values())


def load_learner(given: str) -> LoadedLearner:
    file, _, name = given.strip().rpartition(":")
    if not name.isidentifier():
        raise UserError(f"{quoted(given)} names no class. Write FILE.py:ClassName.")
    path = Path(file).expanduser()
    with within(file):
        data = path.read_bytes()
        with blaming(name, file):
            source = decode_source(data)
        return _from_source(str(path.resolve()), name, source)


def learner_from_class(code: type[PythonLearner]) -> LoadedLearner:
    if not (isinstance(code, type) and issubclass(code, PythonLearner)):
        raise UserError(f"{quoted(code)} is not a class that extends symbiolab.Learner.")
    try:
        path = inspect.getfile(code)
        text = decode_source(Path(path).read_bytes())
    except (OSError, TypeError):
        # A class typed at a prompt has no file.
        steps = (each for method in methods(code) for each in instructions(method.__code__))
        path, text = "FILE.py", repr([(each.opname, each.argval) for each in steps])
    return _describe(code, path, text, None)


@contextmanager
def blaming(learner: str, path: str) -> Iterator[None]:
    """Turn whatever a user's code raises into a LearnerError."""
    try:
        # Standard output is for results, and may have to be one JSON object.
        with redirect_stdout(sys.stderr):
            yield
    except TablesFullError:
        raise
    except (Exception, SystemExit) as error:
        report = traceback.TracebackException.from_exception(error)
        theirs = [index for index, frame in enumerate(report.stack) if frame.filename == path]
        place = f"{Path(path).name}, line {report.stack[theirs[-1]].lineno}: " if theirs else ""
        del report.stack[: theirs[0] if theirs else 2]  # this function's frame, and its caller's
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        raise LearnerError(f"{learner} failed: {place}{cause}", "".join(report.format())) from error


@lru_cache(maxsize=32)
def _from_source(path: str, name: str, source: str) -> LoadedLearner:
    module = ModuleType(f"symbiolab_learner_{_fingerprint(path + source)[:16]}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    # As for a script, the modules beside it can be imported.
    folder = str(Path(path).parent)
    sys.path.append(folder)
    try:
        with blaming(name, path):
            exec(compile(source, path, "exec"), vars(module))
    finally:
        sys.path.remove(folder)
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and PythonLearner in value.__mro__[1:] and key == value.__name__
    }
    if not classes:
        raise UserError(f"it has no learner. Write: class {name}(symbiolab.Learner).")
    return _describe(classes[known_name("learner", name, classes)], path, source, source)


def _describe(code: type[PythonLearner], path: str, text: str, source: str | None) -> LoadedLearner:
    with within(code.__name__):
        check_class(code)
        like = {"one": Q, "tasks": SYMBIOTIC}
        model = like[known_name("kind of tables", code.tables, like)]
        strategy = known_name("strategy", code.default_strategy, STRATEGIES)
    own = (
        OwnSetting(
            **{each.name: getattr(setting, each.name) for each in fields(Setting)}, slot=slot
        )
        for slot, setting in enumerate(code.settings)
    )
    return LoadedLearner(
        name=code.__name__,
        title=code.__name__,
        idea=(code.__doc__ or "").strip().partition("\n")[0] or "A learner written in Python.",
        default_strategy=strategy,
        views=model.views,
        settings=(*model.settings, *own),
        fingerprint=_fingerprint(text),
        code=code,
        path=path,
        source=source,
        starting_memory=_memory_record(code),
    )


def _memory_record(code: type[PythonLearner]) -> Records:
    """In a byte order of its own, as saved runs and digests take these bytes as they are."""
    arrays = {name: np.asarray(value) for name, value in code.starting_memory.items()}
    layout = [
        (name, "<f8" if array.dtype.kind == "f" else "<i8", array.shape)
        for name, array in arrays.items()
    ]
    return np.array([tuple(arrays.values())], layout)


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
