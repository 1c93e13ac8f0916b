"""Runs the engine on one state, in slices of many steps, and grows the tables between slices.

Compiled users' code can fail, or *bail out* of a case that only Python gets right. It cannot say
more than that. So the slice is undone and replayed up to that step, and the step is then taken in
plain Python. That gives either the right result, or the error with its line.

From time to time, a few steps are taken both compiled and in plain Python, and compared.
"""

import sys
from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from itertools import accumulate

import numpy as np

from sim.compiling import watchdog
from sim.compiling.hooks import Program, run_compiled
from sim.compiling.primitives import HookError
from sim.compiling.symbols import last_place
from sim.engine import journal, loop, tables
from sim.engine.layout import MAX_TABLES
from sim.engine.watches import NO_WATCHES, Watch, Watches
from sim.plugins.failures import PRINTING_ASIDE, is_mistake, located
from sim.plugins.plugin import AnyPlugin
from sim.records.record import Bytes, Records
from sim.running.state import State
from sim.running.stepping import safety_net
from sim.running.stepping.binding import ActivePlugin, EngineBinding
from sim.running.stepping.safety_net import SafetyNet
from sim.support.errors import UserError

# A state's bytes and the tables' changed rows after some steps, or None if a step failed.
_Changes = tuple[bytes, bytes] | None

_SLICE_STEPS = 1 << 17  # It is limited, because a compiled call cannot be interrupted.
# A slice begins with a copy of the learners' arrays, so large arrays need slices of several steps.
_BYTES_PER_PLAIN_STEP = 1 << 20
_NO_CONTEXT = nullcontext()
_NO_WATCHES = Records.new(Watch, 0)


class Stepper:
    """Takes steps on one state. After an edit, its binding must `follow` or be replaced."""

    def __init__(
        self,
        state: State,
        in_play: Sequence[ActivePlugin],
        plain: Collection[str] = (),
        net: SafetyNet | None = None,
    ) -> None:
        self._state, self._net = state, net or SafetyNet()
        self.binding = EngineBinding(state, in_play, plain)
        self._programs = self.binding.users_programs
        for program, plugin in self._programs.items():
            self._net.cover(program, plugin)
        self._has_users_code = not all(each.plugin.built_in for each in in_play)
        self._backup = np.empty(0, np.uint8)  # It is kept, as fresh memory is slow to fill.
        self._array_bytes = state.array_bytes
        self._watched = watchdog.Watched(lambda: state.world.step)
        # A step adds at most two rows to each table: for the states before it and after it.
        self._step_rows = 2 * MAX_TABLES * len(state.agents) if len(in_play) > 1 else 0

    @property
    def engine(self) -> loop.Engine:
        return self.binding.engine

    def advance(self, last_step: int, last_episode: int, watches: Watches) -> bool:
        """Go on to `last_step` or the end of `last_episode`. Return True if a watch stopped it."""
        world = self._state.world
        checks = Records(Watch, watches.view(np.uint8)) if len(watches) else _NO_WATCHES
        size, array_bytes = _SLICE_STEPS, self._array_bytes
        if self._has_users_code and self.binding.plain_hooks:
            size = 1 + array_bytes // _BYTES_PER_PLAIN_STEP
        if self._programs:
            self._net.require_unchanged()
        while world.step < last_step and world.episode < last_episode:
            megabytes = max(world.setting("memory_limit") - (array_bytes >> 20), 1)
            tables.make_room(self._state.tables, self._step_rows, megabytes)
            first, stop = world.step, min(last_step, world.step + size)
            if self._programs:
                stop = min(stop, first + self._check_if_due(last_step, last_episode))
            try:
                if self._run_slice(self.binding, stop, last_episode, checks):
                    return True
            finally:
                for program in self._programs:
                    program.steps += world.step - first
        return False

    def step(self) -> None:
        """Take one step of a world without learners. This is quicker than `advance`."""
        last_step = self._state.world.step + 1
        if self._programs:
            self.advance(last_step, sys.maxsize, NO_WATCHES)
        else:
            self._run_slice(self.binding, last_step, sys.maxsize, _NO_WATCHES)

    def _run_slice(
        self,
        binding: EngineBinding,
        last_step: int,
        last_episode: int,
        watches: Records[Watch],
        *,
        again: bool = False,
    ) -> bool:
        """Take steps in one compiled call. Return True if a watch stopped it."""
        state, engine = self._state, binding.engine
        # Steps that are taken again need no room, as their rows were added the first time.
        binding.set_limits(last_step, last_episode, 0 if again else self._step_rows, watches)
        if not self._has_users_code:
            if state.tables.past is not None:
                journal.open_journal(state.tables, self._step_rows)
            try:
                run_compiled(engine, "advance")
            except HookError:
                error = binding.take_error()
                raise error or UserError("the rules cannot go on from this state.") from None
            finally:
                if state.tables.journaling:
                    journal.close_journal(state.tables, undo=False)
            return engine.reason == loop.WATCHED
        # To undo one step, the curves need no backup: they change only after all hooks have run.
        single = last_step == state.world.step + 1
        self._attempt(binding, state.without_curves if single else state.data)
        if engine.reason == loop.UNDER_WAY:
            return self._recover(binding, last_episode, watches)
        return engine.reason == loop.WATCHED

    def _attempt(self, binding: EngineBinding, part: Bytes, *, trial: bool = False) -> _Changes:
        """Run the engine. If a step fails, undo all changes to the tables, the arrays and `part`.

        A `trial` is always undone. It returns what the steps had changed.
        """
        engine, store = binding.engine, self._state.tables
        parts = [part, *(each._bytes for each in self._state.arrays.values())]
        if len(self._backup) < (size := len(part) + self._array_bytes):
            self._backup = np.empty(size, np.uint8)
        before, engine.reason = np.concatenate(parts, out=self._backup[:size]), loop.DONE

        def end() -> None:
            undo = trial or engine.reason == loop.UNDER_WAY
            if undo:
                for each, stop in zip(parts, accumulate(map(len, parts)), strict=True):
                    each[:] = before[stop - len(each) : stop]
            journal.close_journal(store, undo=undo)

        try:
            journal.open_journal(store, self._step_rows)
            aside = PRINTING_ASIDE if binding.plain_hooks else _NO_CONTEXT
            with aside, self._watched, suppress(HookError):
                run_compiled(engine, "advance")
            if trial and engine.reason != loop.UNDER_WAY:
                return np.concatenate(parts).tobytes(), journal.changed_rows(store).tobytes()
            return None
        finally:
            try:
                end()
            except KeyboardInterrupt:  # A half-done undo would leave the tables wrong.
                end()
                raise

    def _recover(self, binding: EngineBinding, last_episode: int, watches: Records[Watch]) -> bool:
        """After a slice was undone, replay its good steps and deal with the step that failed."""
        world, whole, place = self._state.world, binding.engine.whole_steps, last_place()
        error = binding.take_error() or self._interruption(place)
        if whole > world.step and not isinstance(error, KeyboardInterrupt | tables.NoRoomError):
            hit = self._run_slice(binding, whole, last_episode, watches, again=True)
            if error is None:
                return hit
        if error is None and binding is self.binding:
            hit = self._run_slice(binding.in_plain_python(), world.step + 1, last_episode, watches)
            if world.step > whole and (blamed := self._blamed(place)):
                safety_net.note_bail(*blamed, place)
            return hit
        if error is not None and not isinstance(error, tables.NoRoomError):
            raise error
        self._step_rows *= 2  # The step needed more rows, so `advance` makes room and tries again.
        return False

    def _interruption(self, place: tuple[str, int] | None) -> BaseException | None:
        """Return what stopped a compiled loop, such as Ctrl+C, with the line where it stopped."""
        error, blamed = watchdog.take_error(), self._blamed(place)
        return located(blamed[1].name, error, place) if error and blamed else error

    def _blamed(self, place: tuple[str, int] | None) -> tuple[Program, AnyPlugin] | None:
        """Return the user's program from the file of this place, or else the first program."""
        programs = list(self._programs.items())
        in_file = [each for each in programs if place and each[1].path == place[0]]
        return next(iter(in_file or programs), None)

    def _check_if_due(self, last_step: int, last_episode: int) -> int:
        """Compare compiled code with Python, if it is time. Return the steps to the next check."""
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
        """Say whether the next steps give another result compiled than in plain Python."""
        trial = partial(self._trial, last_step=last_step, last_episode=last_episode)

        def both_results() -> list[_Changes]:
            compiled = trial(self.binding)
            return [compiled, compiled and trial(self.binding.in_plain_python())]

        compiled, plain = first = both_results()
        # A difference counts only if it repeats. The user's code may differ on every call.
        return compiled != plain and first == both_results() == both_results()

    def _trial(self, binding: EngineBinding, last_step: int, last_episode: int) -> _Changes:
        """Take some steps and undo them. Return what they had changed."""
        state, engine = self._state, binding.engine
        recording, engine.recording = engine.recording, False
        binding.set_limits(last_step, last_episode, 0, _NO_WATCHES)
        try:
            with safety_net.rehearsal() if self.binding.plain_hooks else _NO_CONTEXT:
                found = self._attempt(binding, state.data, trial=True)
        finally:
            engine.recording = recording
        error = binding.take_error() or self._interruption(last_place())
        if error and not (is_mistake(error) or isinstance(error, tables.NoRoomError)):
            raise error
        return found
