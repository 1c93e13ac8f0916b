"""Runs the engine on one state: makes room for it, and takes back a step that fails.

Machine code can say only that it failed or bailed out. So a slice with users' code in it is undone,
replayed to its last whole step, and that step is taken in plain Python, which has the answer or
the error and its line. Now and then a few steps are also taken both ways, and compared.
"""

import sys
from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property

import numpy as np

from sim.compiling import watchdog
from sim.compiling.hooks import Program, run_compiled
from sim.compiling.primitives import HookError
from sim.compiling.records import Bytes, Records
from sim.compiling.symbols import last_place
from sim.engine import journal, loop, tables
from sim.engine.layout import MAX_TABLES
from sim.engine.watches import NO_WATCHES, Watch, Watches
from sim.plugins.failures import PRINTING_ASIDE, is_mistake, located
from sim.plugins.plugin import AnyPlugin
from sim.running import safety_net
from sim.running.safety_net import SafetyNet
from sim.running.state import State
from sim.running.wiring import Use, Wiring
from sim.support.errors import UserError

Outcome = tuple[bytes, bytes]  # a state's bytes, and the rows of its tables that have changed

_SLICE = 1 << 17  # steps: a compiled call of ours cannot be interrupted
_AS_IT_IS = nullcontext()
_NO_WATCHES = Records.new(Watch, 0)


class Stepper:
    def __init__(
        self,
        state: State,
        in_play: Sequence[Use],
        plain: Collection[str] = (),
        net: SafetyNet | None = None,
    ) -> None:
        self._state, self._in_play, self._net = state, in_play, net or SafetyNet()
        self.wiring = Wiring(state, in_play, plain)
        self._programs = self.wiring.users_programs
        for program, plugin in self._programs.items():
            self._net.cover(program, plugin)
        self.guarded = not all(use.plugin.built_in for use in in_play)
        self._watched = watchdog.Watched(lambda: state.world.step)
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
        if self._programs:
            self._net.require_unchanged()
        while world.step < last_step and world.episode < last_episode:
            tables.make_room(self._state.tables, self._step_rows, world.setting("memory_limit"))
            first, stop = world.step, min(last_step, world.step + size)
            if self._programs:
                stop = min(stop, first + self._check_if_due(last_step, last_episode))
            try:
                if self._slice(self.wiring, stop, last_episode, checks):
                    return True
            finally:
                for program in self._programs:
                    program.steps += world.step - first
        return False

    def step(self) -> None:
        """Take one step of a world that has no learners, and so needs no room."""
        last_step = self._state.world.step + 1
        if self._programs:
            self.advance(last_step, sys.maxsize, NO_WATCHES)
        else:
            self._slice(self.wiring, last_step, sys.maxsize, _NO_WATCHES)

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
        # Steps that were taken back have left their rows.
        _aim(engine, last_step, last_episode, 0 if again else self._step_rows, watches)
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
        self._attempt(
            wiring, state.data[: state.blueprint.parts["curve"].start if single else None]
        )
        if engine.reason == loop.UNDER_WAY:
            return self._recover(wiring, last_episode, watches)
        return engine.reason == loop.WATCHED

    def _attempt(self, wiring: Wiring, part: Bytes, *, trial: bool = False) -> Outcome | None:
        """Run the engine, and undo its steps if one fails. A trial undoes and returns them."""
        engine, store = wiring.engine, self._state.tables
        before, engine.reason = part.copy(), loop.DONE
        journal.open_journal(store, self._step_rows)
        try:
            aside = PRINTING_ASIDE if wiring.plain_hooks else _AS_IT_IS
            with aside, self._watched if self.guarded else _AS_IT_IS, suppress(HookError):
                run_compiled(engine, "advance")
            succeeded = engine.reason != loop.UNDER_WAY
            return (
                (part.tobytes(), journal.changed_rows(store).tobytes())
                if trial and succeeded
                else None
            )
        finally:
            if undo := trial or engine.reason == loop.UNDER_WAY:
                part[:] = before
            journal.close_journal(store, undo=undo)

    def _recover(self, wiring: Wiring, last_episode: int, watches: Records[Watch]) -> bool:
        """Go on from the start of a slice that has been taken back."""
        world, whole, place = self._state.world, wiring.engine.whole_steps, last_place()
        error = wiring.take_error() or self._interruption(place)
        if whole > world.step and not isinstance(error, KeyboardInterrupt | tables.NoRoomError):
            hit = self._slice(wiring, whole, last_episode, watches, again=True)
            if error is None:
                return hit
        if error is None and wiring is not self._all_plain:
            hit = self._slice(self._plain_twin(), world.step + 1, last_episode, watches)
            for program, plugin in self._blamed(place) if world.step > whole else ():
                safety_net.note_bail(program, plugin, place)
            return hit
        if error is not None and not isinstance(error, tables.NoRoomError):
            raise error
        self._step_rows *= 2
        return False

    def _interruption(self, place: tuple[str, int] | None) -> BaseException | None:
        """Return what stopped a compiled loop, such as Ctrl+C, with the line that it was at."""
        error, blamed = watchdog.take_error(), self._blamed(place)
        return located(blamed[0][1].name, error, place) if error and blamed else error

    def _blamed(self, place: tuple[str, int] | None) -> list[tuple[Program, AnyPlugin]]:
        """Return the program that a line is in, as far as its file tells."""
        found = self._programs.items()
        return sorted(found, key=lambda each: not place or each[1].path != place[0])[:1]

    def _check_if_due(self, last_step: int, last_episode: int) -> int:
        """Take the next steps both ways if that is due. Return how many may follow."""
        world = self._state.world
        if due := [each for each in self._programs if each.steps >= each.next_check]:
            if self._disagree(min(last_step, world.step + safety_net.CHECKED_STEPS), last_episode):
                for program, plugin in self._programs.items():
                    safety_net.discredit(program, plugin)
                self._net.require_trusted()
            left = world.setting_max_steps - (0 if world.over else world.episode_step)
            for program in due:
                safety_net.plan_next_check(program, left)
        return min(each.next_check - each.steps for each in self._programs)

    def _disagree(self, last_step: int, last_episode: int) -> bool:
        def both_ways() -> list[Outcome | None]:
            compiled = self._trial(self.wiring, last_step, last_episode)
            return [compiled, compiled and self._trial(self._plain_twin(), last_step, last_episode)]

        # Other code may give another run each time, which is no fault of the compiler's.
        return (found := both_ways())[0] != found[1] and found == both_ways() == both_ways()

    def _trial(self, wiring: Wiring, last_step: int, last_episode: int) -> Outcome | None:
        """Return all that some steps would change, or None if they fail. They are taken back."""
        state, engine = self._state, wiring.engine
        recording, engine.recording = engine.recording, False
        _aim(engine, last_step, last_episode, 0, _NO_WATCHES)
        try:
            with safety_net.rehearsal() if self.wiring.plain_hooks else _AS_IT_IS:
                found = self._attempt(wiring, state.data, trial=True)
        finally:
            engine.recording = recording
        error = wiring.take_error() or self._interruption(last_place())
        if error and not (is_mistake(error) or isinstance(error, tables.NoRoomError)):
            raise error
        return found

    def _plain_twin(self) -> Wiring:
        """Return the same engine with every hook in plain Python."""
        ours, plain = self.engine, self._all_plain.engine
        plain.frozen, plain.stream_shift = ours.frozen, ours.stream_shift
        plain.recording = ours.recording
        if ours.recording:
            plain.recorder = ours.recorder
        return self._all_plain

    @cached_property
    def _all_plain(self) -> Wiring:
        return Wiring(self._state, self._in_play, [use.plugin.name for use in self._in_play])


def _aim(
    engine: loop.Engine, last_step: int, last_episode: int, rows: int, watches: Records[Watch]
) -> None:
    engine.last_step, engine.last_episode, engine.step_rows = last_step, last_episode, rows
    if engine.watches is not watches:
        engine.watches = watches
