"""Follows every path through a function, and merges the variables where paths meet.

A variable's kind can widen as a loop goes round. The next pass then starts from the wider kind.
"""

import dis
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple, NoReturn, Self

from sim.compiling.exact import runtime
from sim.compiling.exact.emitter import DeadEndError, Edge, Emitter
from sim.compiling.exact.kinds import UNSET, UnsupportedError, Value, join
from sim.compiling.reflection import is_ours

Slots = dict[str | int, Value]  # variables by name, and the stack's values by index

_MOST_NESTED_CALLS = 40
_UNSET = Value(UNSET)
_NO_FALL_THROUGH = ("RETURN_", "RAISE_", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


class Disassembly(NamedTuple):
    instructions: dict[int, dis.Instruction]  # all three dicts have offsets as keys
    following: dict[int, int]  # the next instruction's offset
    live: dict[int, frozenset[str]]  # the variables that may still be read


@lru_cache(maxsize=1024)
def disassemble(code: CodeType) -> Disassembly:
    instructions = {each.offset: each for each in dis.get_instructions(code)}
    following = dict(zip(instructions, list(instructions)[1:], strict=False))
    # Inner functions can read cell variables at any time, so those are always live.
    live = dict.fromkeys(instructions, frozenset(code.co_cellvars))
    before = None
    while before != live:
        before = dict(live)
        for offset, each in reversed(instructions.items()):
            successors = [] if each.opname.startswith(_NO_FALL_THROUGH) else [following[offset]]
            successors += [each.argval] if each.opcode in dis.hasjrel else []
            names = set[str]().union(*(live[target] for target in successors))
            for verb, name in reversed(accesses(each)):
                names = names - {name} if verb == "STORE" else names | {name}
            live[offset] |= names
    return Disassembly(instructions, following, live)


def _ends_block(instruction: dis.Instruction) -> bool:
    return instruction.opname.startswith(_NO_FALL_THROUGH) or instruction.opcode in dis.hasjrel


def accesses(instruction: dis.Instruction) -> list[tuple[str, str]]:
    """Return how an instruction uses local variables, as pairs such as ("LOAD", "x"), in order."""
    if "_FAST" not in instruction.opname:
        return []
    verbs = [word for word in instruction.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
    names = instruction.argval if len(verbs) > 1 else [instruction.argval]
    return list(zip(verbs, names, strict=True))


class CallFrame:
    """A frame is one inlined call. For an inner function, `outer` is the frame that made it."""

    def __init__(self, emitter: Emitter, function: FunctionType, outer: Self | None) -> None:
        self.emitter, self.function, self.outer = emitter, function, outer
        self.bytecode = function.__code__
        self.is_users = not is_ours(self.bytecode.co_filename)
        self.disassembly = disassemble(self.bytecode)
        self.offset = 0
        self.variables: dict[str, Value] = {}
        self.stack: list[Value] = []
        self.keywords: tuple[str, ...] = ()  # the keywords' names in the next call
        self._site = emitter.site(self.bytecode)
        self._waiting: dict[int, list[tuple[Any, Slots]]] = {}  # the jumps to each later offset
        # For each offset that has been emitted: its block, its slots, and the slots that change.
        self._begun: dict[int, tuple[Any, Slots, set[object]]] = {}
        self._returns: list[Edge] = []

    def run(self, variables: dict[str, Value], execute: Callable[[Self, Any], None]) -> Value:
        """Emit the whole function, calling `execute` on each instruction. Return its result."""
        emitter, location = self.emitter, self.emitter.location
        recurses = self.is_users and any(each.bytecode is self.bytecode for each in emitter.frames)
        if recurses or len(emitter.frames) > _MOST_NESTED_CALLS:
            raise UnsupportedError("a function that calls itself")
        emitter.frames.append(self)
        self.variables = variables
        with suppress(DeadEndError):
            self.jump(0)
        while self._waiting:
            try:
                self._begin(min(self._waiting))
                self._follow(execute)
            except DeadEndError:
                pass
            except UnsupportedError as error:
                emitter.note_obstacle(str(error))
        emitter.frames.pop()
        try:
            return emitter.meet(self._returns)
        finally:
            emitter.location = location

    def _move_to(self, offset: int) -> dis.Instruction:
        self.offset, instruction = offset, self.disassembly.instructions[offset]
        if self.is_users and instruction.positions and instruction.positions.lineno:
            self.emitter.location = self.bytecode.co_filename, instruction.positions.lineno
        return instruction

    def _follow(self, execute: Callable[[Self, Any], None]) -> None:
        """Emit instructions up to the next jump, which ends the loop with a DeadEndError."""
        if self._only_raises():
            self.emitter.bail()
        while True:
            execute(self, self._move_to(self.offset))
            self.offset = self.disassembly.following[self.offset]
            if self.disassembly.instructions[self.offset].is_jump_target:
                self.jump(self.offset)

    def _only_raises(self) -> bool:
        """Say whether this block ends in `raise`. If so, even its message need not compile."""
        later = (each for at, each in self.disassembly.instructions.items() if at >= self.offset)
        return next(filter(_ends_block, later)).opname.startswith("RAISE_")

    def live_values(self) -> list[Value]:
        """Return the values that this frame may still use."""
        return list(self._slots(self.offset).values())

    def _slots(self, offset: int) -> Slots:
        slots: Slots = dict(enumerate(self.stack))
        for name in sorted(self.disassembly.live[offset]):
            slots[name] = self.variables.get(name, _UNSET)
        return slots

    def _begin(self, offset: int) -> None:
        """Start the block at an offset, and merge the slots from all the jumps to it."""
        emitter, edges = self.emitter, self._waiting.pop(offset)
        self._move_to(offset)
        changing = emitter.inferred.loops[self._site, offset]
        block, slots = emitter.builder.append_basic_block(), Slots()
        for slot in edges[0][1]:
            brought = [(source, each[slot]) for source, each in edges]
            values = [value for _, value in brought]
            kind = join(changing[slot], emitter.common_kind(values)) if slot in changing else None
            slots[slot] = emitter.merged(brought, block, kind)
        emitter.enter(block, [source for source, _ in edges])
        self._begun[offset] = block, slots, set(changing)
        self.stack = [value for slot, value in slots.items() if isinstance(slot, int)]
        self.variables = {slot: value for slot, value in slots.items() if isinstance(slot, str)}

    def jump(self, target: int) -> None:
        """End the current block with a jump."""
        if target in self._begun:
            self._loop_back(target)
        else:
            edge = self.emitter.builder.block, self._slots(target)
            self._waiting.setdefault(target, []).append(edge)
        raise DeadEndError

    def _loop_back(self, target: int) -> None:
        """Jump back to a loop's start. If a slot has changed, note that for the next pass."""
        emitter, (header, slots, changing) = self.emitter, self._begun[target]
        if self.is_users:
            emitter.bail_if(runtime.poll_python(emitter.builder, emitter.location))
        noted = emitter.inferred.loops[self._site, target]
        for slot, value in self._slots(target).items():
            kind = join(slots[slot].kind, value.kind)
            if slot in changing and kind == slots[slot].kind:
                emitter.add_edge(slots[slot], (emitter.builder.block, value))
            elif value is not slots[slot]:
                noted[slot] = join(noted.get(slot, kind), kind)
                emitter.inferred.loop_changes += 1
        emitter.builder.branch(header)

    def fork(self, flag: Any, if_true: Callable[[], None], if_false: Callable[[], None]) -> None:
        """End the current block with two branches. Each branch must end in a jump."""
        stack = self.stack

        def branch(emit: Callable[[], None]) -> NoReturn:
            self.stack = list(stack)
            try:
                emit()
            except UnsupportedError as error:
                self.emitter.note_obstacle(str(error))
            raise DeadEndError

        self.emitter.if_else(flag, lambda: branch(if_true), lambda: branch(if_false))

    def jump_to_next(self) -> None:
        self.jump(self.disassembly.following[self.offset])

    def return_value(self, value: Value) -> None:
        """End the current block by returning a value."""
        self._returns.append((self.emitter.builder.block, value))
        raise DeadEndError

    def pop(self, count: int) -> list[Value]:
        values = self.stack[len(self.stack) - count :]
        del self.stack[len(self.stack) - count :]
        return values


class Closure(NamedTuple):
    """An inner function or a lambda that compiled code has made."""

    function: FunctionType
    frame: CallFrame  # the frame in which the function was made
