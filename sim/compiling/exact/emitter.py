"""The emitter finds the rule for each operation, and helps the rules to write LLVM code."""

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from sim.compiling.exact import kinds, runtime
from sim.compiling.exact.kinds import F64, I1, I64, POINTER, UnsupportedError, Value
from sim.compiling.modes import Obstacle

Function = TypeVar("Function", bound=Callable[..., Any])
Edge = tuple[Any, Value]  # a block that has no final jump yet, and the value that it passes on
CALL = "call"  # the operation of calling a value
NO_VALUE = Value(kinds.NONE)

# For each operator's sign or instruction: its name in the module `operator`, and the NumPy
# function that applies it to each number of an array. With None, arrays need a rule of their own.
OPERATORS: dict[str, tuple[str, np.ufunc | None]] = {
    "+": ("add", np.add),
    "-": ("sub", np.subtract),
    "*": ("mul", np.multiply),
    "/": ("truediv", np.divide),
    "//": ("floordiv", np.floor_divide),
    "%": ("mod", np.mod),
    "**": ("pow", None),
    "@": ("matmul", None),
    "<<": ("lshift", None),
    ">>": ("rshift", None),
    "&": ("and", np.bitwise_and),
    "|": ("or", np.bitwise_or),
    "^": ("xor", np.bitwise_xor),
    "<": ("lt", np.less),
    "<=": ("le", np.less_equal),
    ">": ("gt", np.greater),
    ">=": ("ge", np.greater_equal),
    "==": ("eq", np.equal),
    "!=": ("ne", np.not_equal),
    "[]": ("getitem", None),
    "UNARY_NEGATIVE": ("neg", np.negative),
    "UNARY_INVERT": ("invert", np.invert),
    "UNARY_NOT": ("not", None),
    "UNARY_POSITIVE": ("pos", None),
    "INTRINSIC_UNARY_POSITIVE": ("pos", None),
}


class DeadEndError(Exception):
    """The current block has ended with a jump or by bailing out, so nothing can follow."""


class Rule(NamedTuple):
    operands: tuple[
        Any, ...
    ]  # for each leading argument, the class or classes that its kind must be
    keywords: Sequence[str] | None  # the keyword arguments that are allowed, or None for any
    signature: inspect.Signature
    emit: Callable[..., Value]

    def fits(self, args: Sequence[Value], named: dict[str, Value]) -> bool:
        if not all(map(isinstance, (each.kind for each in args), self.operands)):
            return False
        try:
            self.signature.bind(*args, **named)
        except TypeError:
            return False
        return self.keywords is None or set(named) <= set(self.keywords)


RULES: dict[object, list[Rule]] = defaultdict(list)


def rule(
    operation: object, *operands: Any, keywords: Sequence[str] | None = ()
) -> Callable[[Function], Function]:
    """Register a function that emits an operation for arguments of these kinds.

    An operation is a Python function, a method's name, an attribute's name after a dot, or a phrase
    such as "new array" that only the compiler uses.
    """

    def register(emit: Function) -> Function:
        without_code = inspect.signature(partial(emit, None))
        RULES[operation].append(Rule(operands, keywords, without_code, emit))
        return emit

    return register


def inlined(
    operation: object, *operands: Any, keywords: Sequence[str] = ()
) -> Callable[[Function], Function]:
    """Register a Python function that is compiled in place of the operation."""

    def register(function: Function) -> Function:
        def emit(code: "Emitter", *args: Value, **named: Value) -> Value:
            return code.inline(function, *args, **named)

        RULES[operation].append(Rule(operands, keywords, inspect.signature(function), emit))
        return function

    return register


@dataclass
class Inferred:
    """What earlier passes over a function have learned. The last pass learns nothing new.

    `lists` has the kind of the lists that are made at each site. `loops` has, for each loop, the
    kinds of the variables that change in it.
    """

    lists: dict[object, kinds.List] = field(default_factory=lambda: defaultdict(kinds.List))
    loops: dict[object, dict[object, kinds.Kind]] = field(default_factory=lambda: defaultdict(dict))
    loop_changes: int = 0
    texts: dict[str, int] = field(default_factory=dict)  # the number for each string
    arrays: dict[int, Any] = field(default_factory=dict)  # copies of constant arrays, by id

    @property
    def version(self) -> int:
        """Return a number that grows whenever a kind changes."""
        return self.loop_changes + sum(each.version for each in self.lists.values())


class Emitter:
    """An emitter makes one pass over a function, and inlines every function that it calls."""

    def __init__(self, context: Any, builder: Any, inferred: Inferred) -> None:
        self.context, self.builder, self.inferred = context, builder, inferred
        self.frames: list[Any] = []  # the calls that are being inlined, the innermost last
        self.location = "", 0  # the user's file and line
        self.obstacles: list[Obstacle] = []
        self._visits = Counter[object]()
        self._exits: dict[tuple[str, int], Any] = {}
        self._first_block = len(builder.function.blocks)
        self.arena = runtime.new_arena(builder)
        builder.branch(start := builder.append_basic_block())
        builder.position_at_end(start)

    def site(self, purpose: object) -> object:
        """Return a key for this point in the code, which is the same in every pass."""
        path = purpose, *((id(frame.bytecode), frame.offset) for frame in self.frames)
        self._visits[path] += 1
        return path, self._visits[path]

    def note_obstacle(self, cause: str) -> None:
        """Note that the current line does not compile. In a later pass it still may."""
        self.obstacles.append(Obstacle(*self.location, cause))

    # Operations

    def apply(self, operation: Any, /, *args: Value, **named: Value) -> Value:
        """Emit an operation by the first rule that fits. If none does, try again without None."""
        for each in RULES.get(operation, ()) if isinstance(operation, Hashable) else ():
            if each.fits(args, named):
                return each.emit(self, *args, **named)
        if any(isinstance(each.kind, kinds.Maybe) or each.kind == kinds.NONE for each in args):
            return self.apply(operation, *map(self.unwrap, args), **named)
        name = str(getattr(operation, "__name__", operation))[:40].lstrip(".")
        given = [*(str(each.kind) for each in args), *(f"{key}=" for key in named)]
        raise UnsupportedError(f"{name}({', '.join(given)})")

    def inline(self, function: Callable[..., Any], /, *args: Value, **named: Value) -> Value:
        """Emit the body of a Python function here, and return its result."""
        return self.apply("inline", Value(kinds.Fixed(function)), *args, **named)

    def truth_flag(self, value: Value) -> Any:
        """Return a flag for whether Python treats a value as true."""
        (word,) = self.apply(bool, value).parts
        if isinstance(word, ir.Constant):
            return I1(word.constant)
        return self.builder.trunc(word, I1)

    def boolean(self, flag: Any) -> Value:
        """Return a bool, given its LLVM flag or a Python bool."""
        known = isinstance(flag, bool)
        return Value(kinds.BOOL, (I64(int(flag)) if known else self.builder.zext(flag, I64),))

    def is_negative(self, word: Any) -> Any:
        return self.builder.icmp_signed("<", word, I64(0))

    # Bailing out

    def bail_if(self, flag: Any) -> None:
        builder, rest = self.builder, self.builder.append_basic_block()
        builder.cbranch(flag, self._exit(), rest).set_weights([1, 2000])
        builder.position_at_end(rest)

    def bail_when(self, first: Any, comparison: str, second: Any) -> None:
        """Bail out if a comparison of ints is true. "beyond" means not in `range(second)`."""
        second = I64(second) if isinstance(second, int) else second
        if comparison == "beyond":
            self.bail_if(self.builder.icmp_unsigned(">=", first, second))
        else:
            self.bail_if(self.builder.icmp_signed(comparison, first, second))

    def bail(self) -> NoReturn:
        self.builder.branch(self._exit())
        raise DeadEndError

    def _exit(self) -> Any:
        """Return the block that bails out from the current line. `finish` fills it in."""
        if self.location not in self._exits:
            self._exits[self.location] = self.builder.append_basic_block()
        return self._exits[self.location]

    def finish(self) -> None:
        """Free the hook's memory, and make every unfinished block bail out."""
        builder, last = self.builder, self.builder.block
        runtime.call(builder, "arena_free", ir.VoidType(), self.arena)
        failure = builder.append_basic_block()
        locations = {block: location for location, block in self._exits.items()}
        for block in builder.function.blocks[self._first_block : -1]:
            if block is not last and not block.is_terminated:
                builder.position_at_end(block)
                runtime.report_location(builder, locations.get(block, self.location))
                builder.branch(failure)
        builder.position_at_end(failure)
        runtime.call(builder, "arena_free", ir.VoidType(), self.arena)
        self.context.call_conv.return_user_exc(builder, IndexError, ())
        builder.position_at_end(last)

    # Values

    def unwrap(self, value: Value, absent: kinds.Fixed = kinds.NONE) -> Value:
        """Return the value within a `Maybe`. Bail out if it is None, or whatever `absent` is."""
        if value.kind == absent:
            self.bail()
        if not (isinstance(value.kind, kinds.Maybe) and value.kind.absent == absent):
            return value
        self.bail_if(self.builder.not_(value.word))
        return value.present

    def converted(self, value: Value, wider: Any) -> Value:
        """Return the same value as a `wider` kind, which `join` has made from its own kind."""
        kind, parts = value
        if kind == wider:
            return value
        if isinstance(wider, kinds.Maybe):
            if kind == wider.absent:
                return Value(wider, tuple(part(None) for part in wider.parts))
            flag = I1(1)
            if isinstance(kind, kinds.Maybe) and kind.absent == wider.absent:
                flag, value = parts[0], value.present
            parts = flag, *self.converted(value, wider.present).parts
        elif isinstance(wider, kinds.Group):
            items = map(self.converted, value.items, wider.items)
            parts = tuple(part for item in items for part in item.parts)
        elif isinstance(wider, kinds.Number) and len(wider.parts) > len(parts):
            parts = I1(parts[0].type == F64), self.builder.bitcast(parts[0], I64)
        return Value(wider, parts)

    def common_kind(self, values: Sequence[Value]) -> Any:
        return reduce(kinds.join, (each.kind for each in values), kinds.NEVER)

    # Branches

    def merged(self, edges: Sequence[Edge], into: Any, kind: Any = None) -> Value:
        """Return the value that the edges bring to a block, with a phi node for each part.

        If `kind` is given, more edges can be added later, as a loop needs.
        """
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
        """Join some branches in a new block, and return the value from the branch that ran."""
        if not edges:
            raise DeadEndError
        after = self.builder.append_basic_block()
        value = self.merged(edges, after)
        self.enter(after, [block for block, _ in edges])
        return value

    def enter(self, block: Any, sources: Sequence[Any]) -> None:
        """End each of the `sources` with a jump to `block`, and continue there."""
        for source in sources:
            self.builder.position_at_end(source)
            self.builder.branch(block)
        self.builder.position_at_end(block)

    def if_else(
        self, flag: Any, if_true: Callable[[], Value], if_false: Callable[[], Value]
    ) -> Value:
        """Emit two branches that each give a value. If the flag is constant, emit only one."""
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

    def is_present_and(self, value: Value, test: Callable[[Value], Value]) -> Value:
        """Return False if a `Maybe` is None, and else the result of `test` on the value in it."""
        return self.if_else(value.word, lambda: test(value.present), lambda: self.boolean(False))

    # Memory

    def allocate(self, count: Any, size: int) -> Any:
        """Return memory for `count` things of `size` bytes. It lasts until the hook ends."""
        self.bail_when(count, "beyond", runtime.MOST_BYTES)
        total = self.builder.mul(count, I64(size))
        address = runtime.call(self.builder, "arena_allocate", POINTER, self.arena, total)
        self.bail_if(cgutils.is_null(self.builder, address))
        return address

    def pointer_at(self, address: Any, offset: Any, part: Any) -> Any:
        """Return a pointer to the LLVM type `part`, at `offset` bytes after an address."""
        offset = I64(offset) if isinstance(offset, int) else offset
        return self.builder.bitcast(self.builder.gep(address, [offset]), part.as_pointer())
