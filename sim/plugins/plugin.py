"""A plug-in is the class of a world, a learner or a strategy, with where it came from."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from sim.compiling.hooks import HookMethod, Program, compile_hooks
from sim.compiling.modes import NOTICES as NOTICES
from sim.compiling.modes import Obstacle
from sim.compiling.reflection import Constants
from sim.engine.layout import Agent
from sim.learners.contract.base import Learner
from sim.learners.contract.building import own_settings
from sim.plugins.advice import slow_code_notice
from sim.records.fields import Role
from sim.records.record import Sealed, fields_of
from sim.strategies.base import Strategy
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld

Code = TypeVar("Code", bound=Sealed, covariant=True)

KINDS: dict[str, type[Sealed]] = {"world": World, "learner": Learner, "strategy": Strategy}


@contextmanager
def notices_to(receiver: Callable[[str], object]) -> Iterator[None]:
    """Pass each notice to `receiver`. When there is no receiver, notices go to standard error."""

    class NoticeHandler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            receiver(record.getMessage())

    handler = NoticeHandler()
    NOTICES.addHandler(handler)
    try:
        yield
    finally:
        NOTICES.removeHandler(handler)


@dataclass
class Discoveries:
    """What this process has learned about a plug-in, which need not be found out again."""

    programs: dict[object, Program | None] = field(default_factory=dict)
    constants: Constants | None = None  # as they were when the programs were compiled
    notice: str = ""  # why it runs in plain Python, if it does
    repeatable_in: set[object] = field(default_factory=set)  # where its runs were seen to repeat
    quiet: bool = False  # whether another process has already given the notice


@dataclass(frozen=True)
class Plugin(Generic[Code]):
    """`code` is the class. Two plug-ins are equal if they have the same name and source."""

    name: str
    code: type[Code] = field(compare=False)
    fingerprint: str = ""  # a hash of a user's file, and of their modules that it imports
    path: str = field(default="", compare=False)
    syntax: str = field(default="", compare=False)  # a fingerprint that ignores comments
    _: KW_ONLY
    discoveries: Discoveries = field(default_factory=Discoveries, compare=False, repr=False)

    @property
    def built_in(self) -> bool:
        return not self.fingerprint

    @property
    def kind(self) -> str:
        return next(kind for kind, base in KINDS.items() if issubclass(self.code, base))

    @property
    def title(self) -> str:
        return getattr(self.code, "display_name", "") or self.code.__name__

    @property
    def idea(self) -> str:
        """Return the first line of the class's docstring, which the window shows to users."""
        line = (self.code.__doc__ or "").strip().partition("\n")[0]
        return line or f"A {self.kind} written in Python."

    @property
    def argument(self) -> str:
        """Return the value of the option, such as `--learner`, that loads this plug-in."""
        return self.name if self.built_in else f"{self.path}:{self.name}"

    @property
    def rules_version(self) -> int:
        return int(getattr(self.code, "rules_version"))  # noqa: B009

    @property
    def _compiles(self) -> bool:
        return not issubclass(self.code, Learner) or self.code.compiles

    @property
    def runs_plain(self) -> bool:
        """Say whether the plug-in is known to run in plain Python."""
        return not self._compiles or None in self.discoveries.programs.values()

    def identity(self) -> dict[str, str]:
        """Return what a saved run needs to recognise the code and its state, but not to run it."""
        found = {
            "file": Path(self.path).name,
            "sha256": self.fingerprint,
            "keeps": _declared_state(self.code),
        }
        return found if self.kind == "learner" else found | {"kind": self.kind}

    def is_compiled(self, hooks: Mapping[str, HookMethod]) -> bool:
        """Say whether compiling these hooks has been tried, so that `program` returns at once."""
        return tuple(hooks.values()) in self.discoveries.programs

    def constants(self) -> Constants:
        """Return what the code reads. If that has changed, it is compiled and checked again."""
        found = self.discoveries
        if found.constants is None or found.constants.changed():
            found.constants = Constants(self.code)
            found.programs.clear()
            found.repeatable_in.clear()
        return found.constants

    def program(self, hooks: Mapping[str, HookMethod]) -> Program | None:
        """Return the hooks' machine code, or None if they run in plain Python."""
        known, key = self.discoveries.programs, tuple(hooks.values())
        if not self.built_in and self._compiles and None not in known.values():
            self.constants()
        program = known.get(key)
        if key not in known or (program and program.is_discredited):
            found = compile_hooks(hooks) if self._compiles else None
            if isinstance(found, Obstacle):
                self.give_notice(slow_code_notice(self.name, self.code, found))
            known[key] = None if isinstance(found, Obstacle) else found
        return known[key]

    def give_notice(self, notice: str) -> None:
        """Tell the user why the plug-in is slow, unless they have been told already."""
        if not self.discoveries.notice:
            self.discoveries.notice = notice
            if not self.discoveries.quiet:
                NOTICES.warning("%s", notice)


WorldPlugin: TypeAlias = Plugin[AnyWorld]
LearnerPlugin: TypeAlias = Plugin[Learner]
StrategyPlugin: TypeAlias = Plugin[Strategy]
AnyPlugin: TypeAlias = Plugin[Any]


def _declared_state(code: type[Sealed]) -> str:
    """Describe the state that a class declares. Saved runs store this text, and compare it."""
    # Each class that it declares, with the base whose fields are left out.
    kept = {code: World, code.agent_class: Agent} if issubclass(code, World) else {code: Sealed}
    parts = [
        f"{name} {each.dtype}{list(each.shape)}"
        for kind, base in kept.items()
        for name, each in fields_of(kind).items()
        if each.role is Role.STATE and name not in fields_of(base)
    ]
    if issubclass(code, World):
        for group in code.actions, code.legend, code.settings:
            parts += [each.name for each in group]
    elif issubclass(code, Learner):
        arrays = {name: np.asarray(start) for name, start in code.starting_memory.items()}
        memory = [
            (name, "<f8" if each.dtype.kind == "f" else "<i8", each.shape)
            for name, each in arrays.items()
        ]
        settings = (each.name for each in own_settings(code))
        parts[:0] = code.tables, *code.side_tables, *settings, str(np.dtype(memory))
    return "; ".join(parts)
