"""Runs the engine on one state: makes room for it, and takes back a step that fails.

Machine code can say only that it failed. So a slice with users' code in it is undone, replayed to
its last whole step, and that step is taken in plain Python, which has the error and its line.
"""

import sys
from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property

import numpy as np

from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import HookError
from sim.compiling.records import Records
from sim.engine import journal, loop, tables
from sim.engine.layout import MAX_TABLES
from sim.engine.watches import Watch, Watches
from sim.plugins.failures import PRINTING_ASIDE
from sim.running.state import State
from sim.running.wiring import Use, Wiring
from sim.support.errors import UserError

_SLICE = 1 << 17  # steps: a compiled call cannot be interrupted
_AS_IT_IS = nullcontext()
_NO_WATCHES = Records.new(Watch, 0)


class Stepper:
    def __init__(self, state: State, in_play: Sequence[Use], plain: Collection[str] = ()) -> None:
        self._state, self._in_play = state, in_play
        self.wiring = Wiring(state, in_play, plain)
        self.guarded = not all(use.plugin.built_in for use in in_play)
        # The most that a step can add: each table's state before it and after it.
        self._step_rows = 2 * MAX_TABLES * len(state.agents) if len(in_play) > 1 else 0

    @property
    def engine(self) -> loop.Engine:
        return self.wiring.engine

    def advance(self, last_step: int, last_episode: int, watches: Watches) -> bool:
        """Go on to `last_step` or the end of `last_episode`. Return True if a watch stopped it."""
        world, watched = self._state.world, watches.view(np.uint8)
        checks = Records(Watch, watched) if len(watches) else _NO_WATCHES
        size = 1 if self.guarded and self.wiring.plain_hooks else _SLICE
        while world.step < last_step and world.episode < last_episode:
            tables.make_room(self._state.tables, self._step_rows, world.setting("memory_limit"))
            if self._slice(self.wiring, min(last_step, world.step + size), last_episode, checks):
                return True
        return False

    def step(self) -> None:
        """Take one step of a world that has no learners, and so needs no room."""
        self._slice(self.wiring, self._state.world.step + 1, sys.maxsize, _NO_WATCHES)

    def _slice(
        self,
        wiring: Wiring,
        last_step: int,
        last_episode: int,
        watches: Records[Watch],
        *,
        again: bool = False,
    ) -> bool:
        state, engine = self._state, wiring.engine
        engine.last_step, engine.last_episode, engine.step_rows = (
            last_step,
            last_episode,
            0 if again else self._step_rows,  # steps that were taken back have left their rows
        )
        if engine.watches is not watches:
            engine.watches = watches
        if not self.guarded and state.tables.past is None:
            try:
                run_compiled(engine, "advance")
            except HookError:
                raise wiring.take_error() or UserError(
                    "the rules cannot go on from this state."
                ) from None
            return engine.reason == loop.WATCHED
        # The curves change only once every hook of a step has run.
        single = last_step == state.world.step + 1
        part = state.data[: state.blueprint.parts["curve"].start if single else None]
        before, engine.reason = part.copy(), loop.DONE
        journal.open_journal(state.tables, self._step_rows)
        try:
            with PRINTING_ASIDE if wiring.plain_hooks else _AS_IT_IS, suppress(HookError):
                run_compiled(engine, "advance")
        finally:
            if failed := engine.reason == loop.UNDER_WAY:
                part[:] = before
            journal.close_journal(state.tables, undo=failed)
        return (
            self._recover(wiring, last_episode, watches)
            if failed
            else engine.reason == loop.WATCHED
        )

    def _recover(self, wiring: Wiring, last_episode: int, watches: Records[Watch]) -> bool:
        """Go on from the start of a slice that has been taken back."""
        error, world, whole = wiring.take_error(), self._state.world, wiring.engine.whole_steps
        if error is None and wiring is not self._all_plain:
            if whole > world.step:
                return self._slice(wiring, whole, last_episode, watches, again=True)
            ours, plain = wiring.engine, self._all_plain.engine
            plain.frozen, plain.stream_shift = ours.frozen, ours.stream_shift
            plain.recording = ours.recording
            if ours.recording:
                plain.recorder = ours.recorder
            return self._slice(self._all_plain, world.step + 1, last_episode, watches)
        if error is not None and not isinstance(error, tables.NoRoomError):
            raise error
        self._step_rows *= 2
        return False

    @cached_property
    def _all_plain(self) -> Wiring:
        return Wiring(self._state, self._in_play, [use.plugin.name for use in self._in_play])
