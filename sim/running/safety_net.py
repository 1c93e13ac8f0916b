"""What a run relies on when users' code is compiled, and what happens if that stops holding."""

import io
import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from sim.compiling.constants import Constants
from sim.compiling.hooks import Program
from sim.compiling.sources import Obstacle
from sim.plugins.plugin import AnyPlugin
from sim.support.errors import LearnerError

CHECKED_STEPS = 3  # that are taken both ways at a time
_FEWEST_BAILS, _NOTICED_SHARE = 20, 0.001  # from which users are told of steps left to Python
_rehearsing = threading.RLock()  # or two threads could leave the stream redirected


class DisagreementError(LearnerError):
    """Compiled code gave another answer than Python. Nothing that it gave can be trusted."""


class SafetyNet:
    """A run and all its copies share one."""

    def __init__(self) -> None:
        self._constants: dict[AnyPlugin, Constants] = {}
        self._programs: dict[Program, AnyPlugin] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return SafetyNet, ()  # another process compiles for itself

    def cover(self, program: Program, plugin: AnyPlugin) -> None:
        self._programs[program] = plugin
        if plugin not in self._constants:
            self._constants[plugin] = plugin.constants()

    @property
    def share_in_python(self) -> float:
        """Return the share of steps that compiled code has had to leave to Python."""
        return max((each.bails / each.steps for each in self._programs if each.steps), default=0.0)

    def require_trusted(self) -> None:
        if names := {plugin.name for each, plugin in self._programs.items() if each.is_discredited}:
            raise DisagreementError(
                f"{' or '.join(sorted(names))} gave another answer compiled than in plain Python, "
                "so this run's results cannot be trusted. That is a fault of symbiolab's. "
                "Start again: from now on that code runs in plain Python."
            )

    def require_unchanged(self) -> None:
        self.require_trusted()
        for plugin, constants in self._constants.items():
            if name := constants.changed():
                raise LearnerError(
                    f"{name}, which {plugin.name} reads, has changed since this run began, so the "
                    "run could no longer be rewound. Set it back, or start a new run. To change a "
                    "value during a run, declare it as a Setting."
                )


def plan_next_check(program: Program, steps_to_cut: int) -> None:
    """Checks come ever more rarely. Every other one is at the end of an episode."""
    program.checks += 1
    gap = min(2 * program.steps + 8, 200 * math.isqrt(program.steps + 1))
    to_end = max(steps_to_cut - CHECKED_STEPS // 2, 1)
    program.next_check = program.steps + (min(gap, to_end) if program.checks % 2 else gap)


def discredit(program: Program, plugin: AnyPlugin) -> None:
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
    """Keep users' code quiet. The run itself will print or stop at a breakpoint in its own time."""
    with _rehearsing, redirect_stderr(io.StringIO()):
        usual, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
        try:
            yield
        finally:
            sys.breakpointhook = usual
