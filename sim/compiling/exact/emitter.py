"""The emitter writes LLVM's instructions, and finds the rule for each operation."""

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn, TypeVar

from llvmlite import ir
from numba.core import cgutils

from sim.compiling.exact import runtime
from sim.compiling.exact.kinds import (
    BOOL,
    F64,
    I1,
    I64,
    NEVER,
    NONE,
    Fixed,
    Group,
    Kind,
    List,
    Maybe,
    Number,
    UnsupportedError,
    Value,
    items_of,
    join,
)

Function = TypeVar("Function", bound=Callable[..., Any])
Edge = tuple[Any, Value]  # a block that has not been ended, and the value that it brings
CALL = "call"  # the operation of calling a value

NO_VALUE = Value(NONE)


class DeadEndError(Exception):
    """The code that is being written always bails out, so nothing after it is reached."""


class Rule(NamedTuple):
    kinds: tuple[Any, ...]  # for each of the first arguments, its class of kind or a tuple of such
    keywords: Sequence[str] | None  # that it takes, or None for any
    form: inspect.Signature
    emit: Callable[..., Value]

    def fits(self, args: Sequence[Value], named: dict[str, Value]) -> bool:
        if not all(map(isinstance, (each.kind for each in args), self.kinds)):
            return False
        try:
            self.form.bind(*args, **named)
        except TypeError:
            return False
        return self.keywords is None or set(named) <= set(self.keywords)


RULES: dict[object, list[Rule]] = defaultdict(list)


def rule(
    operation: object, *kinds: Any, keywords: Sequence[str] | None = ()
) -> Callable[[Function], Function]:
    """Register a function that emits an operation for arguments of these kinds.

    An operation is a Python function, a method's name, or an attribute's name after a dot.
    """

    def register(emit: Function) -> Function:
        form = inspect.signature(emit)
        form = form.replace(parameters=list(form.parameters.values())[1:])
        RULES[operation].append(Rule(kinds, keywords, form, emit))
        return emit

    return register


def inlined(
    operation: object, *kinds: Any, keywords: Sequence[str] = ()
) -> Callable[[Function], Function]:
    """Register a Python function that does the operation, and that is compiled in its place."""

    def register(function: Function) -> Function:
        def emit(code: "Emitter", *args: Value, **named: Value) -> Value:
            return code.inline(function, *args, **named)

        RULES[operation].append(Rule(kinds, keywords, inspect.signature(function), emit))
        return function

    return register


@dataclass
class Inferred:
    """What earlier passes over the code have found out. The last pass finds nothing new."""

    lists: dict[object, List] = field(default_factory=lambda: defaultdict(List))
    loops: dict[object, dict[object, Kind]] = field(default_factory=lambda: defaultdict(dict))
    loop_changes: int = 0
    texts: dict[str, int] = field(default_factory=dict)  # the number of each
    arrays: dict[int, Any] = field(default_factory=dict)  # copies of constant ones, by their id

    @property
    def version(self) -> int:
        return self.loop_changes + sum(each.version for each in self.lists.values())


class Emitter:
    """An emitter makes one pass over a function, with all that it calls written in line."""

    def __init__(self, context: Any, builder: Any, inferred: Inferred) -> None:
        self.context, self.builder, self.inferred = context, builder, inferred
        self.frames: list[Any] = []  # the functions under way, the innermost last
        self.location = "", 0  # the user's file and line
        self.obstacles: list[tuple[tuple[str, int], str]] = []
        self._visits = Counter[object]()
        self._exits: dict[tuple[str, int], Any] = {}
        self._first_block = len(builder.function.blocks)
        self.arena = runtime.Arena(builder)
        builder.branch(start := builder.append_basic_block())
        builder.position_at_end(start)

    def site(self, purpose: object) -> object:
        """Return a name for this place in the code, which is the same in every pass."""
        path = purpose, *((id(frame.bytecode), frame.offset) for frame in self.frames)
        self._visits[path] += 1
        return path, self._visits[path]

    # Operations

    def apply(self, operation: Any, /, *args: Value, **named: Value) -> Value:
        for each in RULES.get(operation, ()) if isinstance(operation, Hashable) else ():
            if each.fits(args, named):
                return each.emit(self, *args, **named)
        if any(isinstance(each.kind, Maybe) or each.kind == NONE for each in args):
            return self.apply(operation, *map(self.unwrap, args), **named)
        name = str(getattr(operation, "__name__", operation))[:40].lstrip(".")
        given = [*(str(each.kind) for each in args), *(f"{key}=" for key in named)]
        raise UnsupportedError(f"{name}({', '.join(given)})")

    def inline(self, function: Callable[..., Any], /, *args: Value, **named: Value) -> Value:
        return self.apply("inline", Value(Fixed(function)), *args, **named)

    def truth_flag(self, value: Value) -> Any:
        """Return a flag for whether Python takes a value as true."""
        (word,) = self.apply(bool, value).parts
        if isinstance(word, ir.Constant):
            return I1(word.constant)
        return self.builder.trunc(word, I1)

    def boolean(self, flag: Any, kind: Number = BOOL) -> Value:
        known = isinstance(flag, bool)
        return Value(kind, (I64(int(flag)) if known else self.builder.zext(flag, I64),))

    # Bailing out

    def bail_if(self, flag: Any) -> None:
        builder, rest = self.builder, self.builder.append_basic_block()
        builder.cbranch(flag, self._exit(), rest).set_weights([1, 2000])
        builder.position_at_end(rest)

    def bail_when(self, first: Any, comparison: str, second: Any) -> None:
        """Bail out if two whole numbers compare so. "beyond" means outside 0 to `second` − 1."""
        second = I64(second) if isinstance(second, int) else second
        if comparison == "beyond":
            self.bail_if(self.builder.icmp_unsigned(">=", first, second))
        else:
            self.bail_if(self.builder.icmp_signed(comparison, first, second))

    def bail(self) -> NoReturn:
        self.builder.branch(self._exit())
        raise DeadEndError

    def _exit(self) -> Any:
        if self.location not in self._exits:
            self._exits[self.location] = self.builder.append_basic_block()
        return self._exits[self.location]

    def finish(self) -> None:
        """Free the memory, and have every block that was left open bail out."""
        builder, last = self.builder, self.builder.block
        self.arena.free()
        failure, places = builder.append_basic_block(), {b: p for p, b in self._exits.items()}
        for block in builder.function.blocks[self._first_block : -1]:
            if block is not last and not block.is_terminated:
                builder.position_at_end(block)
                runtime.report_location(builder, places.get(block, self.location))
                builder.branch(failure)
        builder.position_at_end(failure)
        self.arena.free()
        self.context.call_conv.return_user_exc(builder, IndexError, ())
        builder.position_at_end(last)

    # Values

    def unwrap(self, value: Value, absent: Fixed = NONE) -> Value:
        """Return a value that is not None, or not unset, and bail out if it is."""
        if value.kind == absent:
            self.bail()
        if not (isinstance(value.kind, Maybe) and value.kind.absent == absent):
            return value
        self.bail_if(self.builder.not_(value.parts[0]))
        return Value(value.kind.present, value.parts[1:])

    def converted(self, value: Value, wider: Any) -> Value:
        """Return the same value, held as a kind that `joined` made from its own."""
        kind, parts = value
        if kind == wider:
            return value
        if isinstance(wider, Maybe):
            if kind == wider.absent:
                return Value(wider, tuple(part(None) for part in wider.parts))
            flag = I1(1)
            if isinstance(kind, Maybe) and kind.absent == wider.absent:
                flag, value = parts[0], Value(kind.present, parts[1:])
            parts = flag, *self.converted(value, wider.present).parts
        elif isinstance(wider, Group):
            items = map(self.converted, items_of(value), wider.items)
            parts = tuple(part for item in items for part in item.parts)
        elif isinstance(wider, Number) and len(wider.parts) > len(parts):
            float_flag = parts[0].type == F64
            parts = I1(float_flag), self.builder.bitcast(parts[0], I64)
        return Value(wider, parts)

    def common_kind(self, values: Sequence[Value]) -> Any:
        kind: Any = NEVER
        for each in values:
            kind = join(kind, each.kind)
        return kind

    def merged(self, edges: Sequence[Edge], into: Any, kind: Any = None) -> Value:
        """Return what the edges bring to a block. With a `kind`, more edges can be added later."""
        first = edges[0][1]
        if kind is None and all(each is first for _, each in edges):
            return first
        kind = self.common_kind([each for _, each in edges]) if kind is None else kind
        self.builder.position_at_start(into)
        value = Value(kind, tuple(self.builder.phi(part) for part in kind.parts))
        for edge in edges:
            self.add_edge(value, edge)
        return value

    def add_edge(self, merged: Value, edge: Edge) -> None:
        block, value = edge
        self.builder.position_at_end(block)
        for phi, part in zip(merged.parts, self.converted(value, merged.kind).parts, strict=True):
            phi.add_incoming(part, block)

    def meet(self, edges: Sequence[Edge]) -> Value:
        """Go on from where some branches meet, with the value that the one taken brings."""
        if not edges:
            raise DeadEndError
        after = self.builder.append_basic_block()
        value = self.merged(edges, after)
        self.enter(after, [block for block, _ in edges])
        return value

    def enter(self, block: Any, sources: Sequence[Any]) -> None:
        for source in sources:
            self.builder.position_at_end(source)
            self.builder.branch(block)
        self.builder.position_at_end(block)

    def if_else(
        self, flag: Any, if_true: Callable[[], Value], if_false: Callable[[], Value]
    ) -> Value:
        """Emit a choice between two ways to work out a value."""
        if isinstance(flag, ir.Constant):
            return if_true() if flag.constant else if_false()
        builder, edges = self.builder, []
        blocks = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(flag, *blocks)
        for block, emit in zip(blocks, (if_true, if_false), strict=True):
            builder.position_at_end(block)
            try:
                value = emit()
            except DeadEndError:
                continue
            edges.append((builder.block, value))
        return self.meet(edges)

    # Memory

    def allocate(self, count: Any, size: int) -> Any:
        """Return the address of room for `count` things of `size` bytes, until the hook ends."""
        self.bail_when(count, "beyond", runtime.MOST_BYTES)
        address = self.arena.allocate(self.builder.mul(count, I64(size)))
        self.bail_if(cgutils.is_null(self.builder, address))
        return address

    def pointer_at(self, address: Any, offset: Any, part: Any) -> Any:
        """Return a pointer to a part of this type, some bytes after an address."""
        offset = I64(offset) if isinstance(offset, int) else offset
        return self.builder.bitcast(self.builder.gep(address, [offset]), part.as_pointer())
