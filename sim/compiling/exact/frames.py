"""Follows every path through a function, and joins the variables where paths meet.

A loop's variables can widen as it goes round. That is noted, and the next pass starts from it.
"""

import dis
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from sim.compiling.exact import runtime
from sim.compiling.exact.emitter import DeadEndError, Edge, Emitter
from sim.compiling.exact.kinds import UNSET, UnsupportedError, Value, join
from sim.compiling.introspection.owners import is_ours

Slots = dict[str | int, Value]  # variables by name, and the stack's values by place

_MOST_DEPTH = 40
_UNSET = Value(UNSET)
_ENDS = ("RETURN_", "RAISE_", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")  # none follows these


class Listing(NamedTuple):
    instructions: dict[int, dis.Instruction]  # each of these is by offset
    following: dict[int, int]
    needed: dict[int, frozenset[str]]  # the variables that may yet be read


@lru_cache(maxsize=1024)
def listing(code: CodeType) -> Listing:
    instructions = {each.offset: each for each in dis.get_instructions(code)}
    following = dict(zip(instructions, list(instructions)[1:], strict=False))
    # Inner functions can read these at any time.
    needed = dict.fromkeys(instructions, frozenset(code.co_cellvars))
    before = None
    while before != needed:
        before = dict(needed)
        for offset, each in reversed(instructions.items()):
            onward = [] if each.opname.startswith(_ENDS) else [following[offset]]
            onward += [each.argval] if each.opcode in dis.hasjrel else []
            names = set[str]().union(*(needed[target] for target in onward))
            for verb, name in reversed(accesses(each)):
                names = names - {name} if verb == "STORE" else names | {name}
            needed[offset] |= names
    return Listing(instructions, following, needed)


def accesses(instruction: dis.Instruction) -> list[tuple[str, str]]:
    """Return what an instruction does to local variables, in order. Some do two things."""
    if "_FAST" not in instruction.opname:
        return []
    verbs = [word for word in instruction.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
    names = instruction.argval if len(verbs) > 1 else [instruction.argval]
    return list(zip(verbs, names, strict=True))


class Frame:
    """A frame is one call of a function. An inner function was made in its `outer` frame."""

    def __init__(self, emitter: Emitter, function: FunctionType, outer: "Frame | None") -> None:
        self.emitter, self.function, self.outer = emitter, function, outer
        self.bytecode = function.__code__
        self.is_users = not is_ours(self.bytecode.co_filename)
        self.listing = listing(self.bytecode)
        self.offset = 0
        self.variables: dict[str, Value] = {}
        self.stack: list[Value] = []
        self.keywords: tuple[str, ...] = ()  # of the next call
        self._site = emitter.site(self.bytecode)
        self._waiting: dict[int, list[tuple[Any, Slots]]] = {}
        self._begun: dict[int, tuple[Any, Slots, set[object]]] = {}
        self._returns: list[Edge] = []

    def run(self, variables: dict[str, Value], execute: Callable[["Frame", Any], None]) -> Value:
        emitter, place = self.emitter, self.emitter.location
        if len(emitter.frames) > _MOST_DEPTH or any(
            self.is_users and each.bytecode is self.bytecode for each in emitter.frames
        ):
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
                emitter.obstacles.append((emitter.location, str(error)))
        emitter.frames.pop()
        try:
            return emitter.meet(self._returns)
        finally:
            emitter.location = place

    def _move_to(self, offset: int) -> dis.Instruction:
        self.offset, instruction = offset, self.listing.instructions[offset]
        if self.is_users and instruction.positions and instruction.positions.lineno:
            self.emitter.location = self.bytecode.co_filename, instruction.positions.lineno
        return instruction

    def _follow(self, execute: Callable[["Frame", Any], None]) -> None:
        """Emit instructions up to the next jump, at which a DeadEndError ends this."""
        if self._only_raises():
            self.emitter.bail()
        while True:
            execute(self, self._move_to(self.offset))
            self.offset = self.listing.following[self.offset]
            if self.listing.instructions[self.offset].is_jump_target:
                self.jump(self.offset)

    def _only_raises(self) -> bool:
        """Say whether the next instructions lead straight to `raise`. Python words the message."""
        offset = self.offset
        while not (each := self.listing.instructions[offset]).opname.startswith(_ENDS):
            if each.opcode in dis.hasjrel:
                return False
            offset = self.listing.following[offset]
        return each.opname.startswith("RAISE_")

    def held(self) -> Iterator[Value]:
        """Yield the values that this frame may yet use."""
        yield from self._slots(self.offset).values()

    def _slots(self, offset: int) -> Slots:
        slots: Slots = dict(enumerate(self.stack))
        for name in sorted(self.listing.needed[offset]):
            slots[name] = self.variables.get(name, _UNSET)
        return slots

    def _begin(self, offset: int) -> None:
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
        """End the present block with a jump."""
        if target in self._begun:
            self._loop_back(target)
        else:
            edge = self.emitter.builder.block, self._slots(target)
            self._waiting.setdefault(target, []).append(edge)
        raise DeadEndError

    def _loop_back(self, target: int) -> None:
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
        """End the present block with a branch. Each of its two ways must end in a jump."""
        stack = self.stack

        def way(emit: Callable[[], None]) -> Callable[[], Any]:
            def from_here() -> None:
                self.stack = list(stack)
                try:
                    emit()
                except UnsupportedError as error:
                    self.emitter.obstacles.append((self.emitter.location, str(error)))
                raise DeadEndError

            return from_here

        self.emitter.if_else(flag, way(if_true), way(if_false))

    def go_on(self) -> None:
        self.jump(self.listing.following[self.offset])

    def give(self, value: Value) -> None:
        """End the present block by returning."""
        self._returns.append((self.emitter.builder.block, value))
        raise DeadEndError

    def pop(self, count: int) -> list[Value]:
        values = self.stack[len(self.stack) - count :]
        del self.stack[len(self.stack) - count :]
        return values


class Closure(NamedTuple):
    function: FunctionType
    frame: Frame  # that it was made in
