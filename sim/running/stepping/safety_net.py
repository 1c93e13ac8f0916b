"""Notices if compiled users' code disagrees with Python, or if a global that it reads changes."""

import io
import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from sim.compiling.hooks import Program
from sim.compiling.modes import Obstacle
from sim.compiling.reflection import Constants
from sim.plugins.plugin import AnyPlugin
from sim.support.errors import LearnerError

CHECKED_STEPS = 3  # One check takes this many steps, both compiled and in plain Python.
# The user gets a notice once this many steps, and this share of all steps, have needed Python.
_FEWEST_BAILS, _NOTICED_SHARE = 20, 0.001
_rehearsing = threading.RLock()  # Without it, two threads could leave stderr redirected.


class DisagreementError(LearnerError):
    """Compiled code gave another result than Python, so none of its results can be trusted."""


class SafetyNet:
    """Watches the compiled users' code of a run. A run and all its copies share one net."""

    def __init__(self) -> None:
        self._constants: dict[AnyPlugin, Constants] = {}
        self._programs: dict[Program, AnyPlugin] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return SafetyNet, ()  # Another process compiles its own programs.

    def cover(self, program: Program, plugin: AnyPlugin) -> None:
        """Start watching a program, and the globals that its plug-in reads."""
        self._programs[program] = plugin
        if plugin not in self._constants:
            self._constants[plugin] = plugin.constants()

    @property
    def share_in_python(self) -> float:
        """Return the share of steps that compiled code has had to leave to Python."""
        return max((each.bails / each.steps for each in self._programs if each.steps), default=0.0)

    def require_trusted(self) -> None:
        """Raise if a program has ever disagreed with plain Python."""
        if names := {plugin.name for each, plugin in self._programs.items() if each.is_discredited}:
            raise DisagreementError(
                f"{' or '.join(sorted(names))} gave another answer compiled than in plain Python, "
                "so this run's results cannot be trusted. That is a fault of symbiolab's. "
                "Start again: from now on that code runs in plain Python."
            )

    def require_unchanged(self) -> None:
        """Raise as `require_trusted` does, or if a global that a program reads has changed."""
        self.require_trusted()
        for plugin, constants in self._constants.items():
            if name := constants.changed():
                raise LearnerError(
                    f"{name}, which {plugin.name} reads, has changed since this run began, so the "
                    "run could no longer be rewound. Set it back, or start a new run. To change a "
                    "value during a run, declare it as a Setting."
                )


def plan_next_check(program: Program, steps_left_in_episode: int) -> None:
    """Set the step of the next check. The gaps grow, and every second check ends an episode."""
    program.checks += 1
    gap = min(2 * program.steps + 8, 200 * math.isqrt(program.steps + 1))
    to_end = max(steps_left_in_episode - CHECKED_STEPS // 2, 1)
    program.next_check = program.steps + (min(gap, to_end) if program.checks % 2 else gap)


def discredit(program: Program, plugin: AnyPlugin) -> None:
    """Mark a program as wrong, so that its code runs in plain Python from now on."""
    cause = "something whose compiled answer was found to differ from Python's"
    line = getattr(plugin.code, "__firstlineno__", 1)
    program.discredit(Obstacle(plugin.path, line, cause))


def note_bail(program: Program, plugin: AnyPlugin, place: tuple[str, int] | None) -> None:
    """Count a step that Python had to take, and tell the user once if there are many."""
    program.bails += 1
    if place and program.bails >= max(_FEWEST_BAILS, program.steps * _NOTICED_SHARE):
        plugin.give_notice(
            f"{plugin.name} runs in plain Python on {program.bails / program.steps:.1%} of its "
            f"steps, each some thousand times slower than compiled. {Path(place[0]).name}, line "
            f"{place[1]}: it meets a case that only Python gets right, such as an exception, a "
            "whole number of over 64 bits, a NaN, very many arrays, or an array field that is "
            "replaced while a variable holds it."
        )


@contextmanager
def rehearsal() -> Iterator[None]:
    """Hide the output and breakpoints of users' code, during steps that will be taken again."""
    with _rehearsing, redirect_stderr(io.StringIO()):
        usual, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
        try:
            yield
        finally:
            sys.breakpointhook = usual
