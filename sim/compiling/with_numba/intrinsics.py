"""The machine code for each function in sim.compiling.primitives."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.core.registry import cpu_target

from sim.compiling import primitives
from sim.compiling.primitives import NONE, SETTING_PREFIX, WINDOW_COLUMNS, WINDOW_ROWS
from sim.compiling.with_numba.functions import INTRINSICS, CallableType
from sim.compiling.with_numba.record_types import I64, check_store, field_type, load, store
from sim.compiling.with_numba.span_types import SpanType, fail_if, item_address, read_item
from sim.records.fields import WORD

_I32 = ir.IntType(32)
_LINE_WORDS = 8  # in a line of the processor's cache


class Arg(NamedTuple):
    """An argument of a primitive, with its type in numba and its value in LLVM."""

    type: Any
    value: Any


class _Intrinsic(CallableType):
    def __init__(self, emit: Callable[..., Any], result: Any) -> None:
        self.emit, self.result = emit, result
        self._registered: set[object] = set()
        super().__init__(emit.__name__)

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        result = self.result if isinstance(self.result, types.Type) else self.result(*args)
        signature = result(*args)
        if (key := self.get_impl_key(signature)) not in self._registered:
            self._registered.add(key)
            cpu_target.target_context.insert_func_defn([(self._lower, key, signature.args)])
        return signature

    def get_impl_key(self, signature: Any) -> object:
        return self.emit, signature.args

    def _lower(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = self.emit(context, builder, *map(Arg, signature.args, values))
        return context.get_dummy_value() if result is None else result


def _compiles(primitive: object, result: Any = types.none) -> Callable[[Callable[..., Any]], None]:
    """Register a function that emits a primitive's machine code.

    `result` is the type of the result, or a function that finds it from the arguments' types.
    """
    return lambda emit: INTRINSICS.update({primitive: _Intrinsic(emit, result)})


@_compiles(primitives.refusal)
def _refusal(context: Any, builder: Any, *args: Arg) -> None:
    fail_if(context, builder, cgutils.true_bit)


@_compiles(primitives.for_python, lambda *args: args[-1])
def _for_python(context: Any, builder: Any, *args: Arg) -> Any:
    return args[-1].value


@_compiles(primitives.is_sequence, types.boolean)
def _is_sequence(context: Any, builder: Any, given: Arg) -> Any:
    """Say yes. For any other value the caller's `len` does not compile, so Python runs the code."""
    return cgutils.true_bit


@_compiles(primitives.index_of, types.int64)
def _index_of(context: Any, builder: Any, among: Arg, text: Arg) -> Any:
    names = among.type.names
    if isinstance(text.type, types.StringLiteral):
        return I64(primitives.index_of(names, text.type.literal_value))
    found = cgutils.alloca_once_value(builder, I64(NONE))
    if text.type != types.unicode_type:
        return builder.load(found)
    given = cgutils.create_struct_proxy(text.type)(context, builder, value=text.value)
    # Compare letter by letter. LLVM removes all this if the text is one of a few constants.
    for number, name in enumerate(names):
        same_length = builder.icmp_signed("==", given.length, I64(len(name)))
        one_byte_each = builder.icmp_signed("==", given.kind, given.kind.type(1))
        with builder.if_then(builder.and_(same_length, one_byte_each)):
            same = ir.IntType(1)(name.isascii())
            for place, letter in enumerate(name if name.isascii() else ""):
                code = builder.load(builder.gep(given.data, [I64(place)]))
                same = builder.and_(same, builder.icmp_signed("==", code, code.type(ord(letter))))
            builder.store(builder.select(same, I64(number), builder.load(found)), found)
    return builder.load(found)


@_compiles(primitives.declared_index, types.int64)
def _declared_index(context: Any, builder: Any, kind: Arg, text: Arg, among: Arg) -> Any:
    found = INTRINSICS[primitives.index_of].emit(context, builder, among, text)
    fail_if(context, builder, builder.icmp_signed("==", found, I64(NONE)))
    return found


def _whole_type(given: Any) -> Any:
    inner = given.type if isinstance(given, types.Optional) else given
    is_text = types.unliteral(given) == types.unicode_type
    if not (is_text or isinstance(inner, types.Integer | types.Boolean)):
        raise errors.TypingError(f"a whole number is needed here, not {given}")
    return types.int64


@_compiles(primitives.whole, _whole_type)
def _whole(context: Any, builder: Any, given: Arg) -> Any:
    if types.unliteral(given.type) == types.unicode_type:
        return I64(primitives.NOT_WHOLE)
    return context.cast(builder, given.value, given.type, types.int64)


@_compiles(primitives.unsigned, types.uint64)
def _unsigned(context: Any, builder: Any, given: Arg) -> Any:
    return context.cast(builder, given.value, given.type, types.uint64)


@_compiles(primitives.signed, types.int64)
def _signed(context: Any, builder: Any, given: Arg) -> Any:
    return context.cast(builder, given.value, given.type, types.int64)


def _setting_field(record: Any, name: Any) -> Any:
    """Return the field that holds a setting, or None if the record has no such setting."""
    if not isinstance(name, types.StringLiteral):
        raise errors.TypingError("a setting's name must be a constant")
    return record.kind._fields.get(SETTING_PREFIX + name.literal_value)


def _setting_type(record: Any, name: Any) -> Any:
    field = _setting_field(record, name)
    return field_type(field) if field else types.float64


@_compiles(primitives.setting_of, _setting_type)
def _setting_of(context: Any, builder: Any, record: Arg, name: Arg) -> Any:
    if field := _setting_field(record.type, name.type):
        return load(context, builder, record.value, field)
    fail_if(context, builder, cgutils.true_bit)  # Python then names the unknown setting
    return ir.DoubleType()(0)


def _write_setting_type(record: Any, name: Any, given: Any) -> Any:
    check_store(_setting_field(record, name), "the setting", given)
    return types.none


@_compiles(primitives.write_setting, _write_setting_type)
def _write_setting(context: Any, builder: Any, record: Arg, name: Arg, given: Arg) -> None:
    store(context, builder, record.value, _setting_field(record.type, name.type), *given)


@_compiles(primitives.copy_span)
def _copy_span(context: Any, builder: Any, target: Arg, source: Arg) -> None:
    addresses = (builder.extract_value(each.value, 0) for each in (target, source))
    cgutils.raw_memcpy(builder, *addresses, builder.extract_value(source.value, 1), WORD)


@_compiles(primitives.copy_items)
def _copy_items(
    context: Any, builder: Any, target: Arg, to: Arg, source: Arg, first: Arg, count: Arg
) -> None:
    with builder.if_then(builder.icmp_signed(">", count.value, I64(0))):
        destination = item_address(context, builder, *target, to.value)
        origin = item_address(context, builder, *source, first.value)
        size = source.type.item.bitwidth // 8
        cgutils.raw_memmove(builder, destination, origin, count.value, size)


@_compiles(primitives.copy_row)
def _copy_row(context: Any, builder: Any, target: Arg, to: Arg, source: Arg, row: Arg) -> None:
    destination = item_address(context, builder, *target, to.value, I64(0))
    origin = item_address(context, builder, *source, row.value, I64(0))
    cgutils.raw_memcpy(builder, destination, origin, builder.extract_value(source.value, 2), WORD)


@_compiles(primitives.write_text)
def _write_text(context: Any, builder: Any, codes: Arg, text: Arg) -> None:
    value = context.cast(builder, text.value, text.type, types.unicode_type)
    given = cgutils.create_struct_proxy(types.unicode_type)(context, builder, value=value)
    room = builder.sub(builder.extract_value(codes.value, 1), I64(1))
    count = builder.select(builder.icmp_signed("<", given.length, room), given.length, room)
    for size in 1, 2, 4:  # the bytes that a string can have for each letter
        with builder.if_then(builder.icmp_signed("==", given.kind, given.kind.type(size))):
            letters = builder.bitcast(given.data, ir.IntType(8 * size).as_pointer())
            with cgutils.for_range(builder, count) as loop:
                code = builder.zext(builder.load(builder.gep(letters, [loop.index])), I64)
                builder.store(code, item_address(context, builder, *codes, loop.index))
    builder.store(I64(0), item_address(context, builder, *codes, count))


@_compiles(primitives.call_hook)
def _call_hook(context: Any, builder: Any, hook: Arg) -> None:
    code, record = (read_item(context, builder, *hook, I64(part)) for part in (0, 1))
    function = builder.inttoptr(code, ir.FunctionType(I64, [I64]).as_pointer())
    fail_if(context, builder, builder.icmp_signed("!=", builder.call(function, [record]), I64(0)))


@_compiles(primitives.prefetch)
def _prefetch(context: Any, builder: Any, where: Arg, first: Arg, words: Arg) -> None:
    start = where.value
    if isinstance(where.type, SpanType):
        start = builder.extract_value(start, 0)
    elif isinstance(where.type, types.Integer):
        start = builder.inttoptr(start, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")

    def fetch(word: Any) -> None:
        address = builder.gep(start, [builder.mul(builder.add(first.value, word), I64(WORD))])
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])  # to read, keep near, data

    last = builder.sub(words.value, I64(1))
    with cgutils.for_range_slice(builder, I64(0), last, I64(_LINE_WORDS)) as (word, _):
        fetch(word)
    fetch(last)


@_compiles(primitives.bit_count, types.int64)
def _bit_count(context: Any, builder: Any, bits: Arg) -> Any:
    return builder.ctpop(bits.value)


@_compiles(primitives.lowest_bit, types.int64)
def _lowest_bit(context: Any, builder: Any, bits: Arg) -> Any:
    return builder.cttz(bits.value, cgutils.false_bit)


@_compiles(primitives.least_key, types.int64)
def _least_key(context: Any, builder: Any, *args: Arg) -> Any:
    numbers, corner, stride, wanted, keys, row, least = args
    lanes = ir.VectorType(ir.IntType(16), WINDOW_COLUMNS)

    def spread(number: Any) -> Any:
        vector = builder.insert_element(lanes(None), builder.trunc(number, lanes.element), _I32(0))
        return _shuffled(builder, vector, [0] * WINDOW_COLUMNS)

    def read(span: Arg, *index: Any) -> Any:
        address = item_address(context, builder, *span, *index)
        return builder.load(builder.bitcast(address, lanes.as_pointer()), align=2)

    def pick(comparison: str, one: Any, other: Any) -> Any:
        compare = builder.icmp_signed if one.type == I64 else builder.icmp_unsigned
        return builder.select(compare(comparison, one, other), one, other)

    low, high = cgutils.unpack_tuple(builder, wanted.value)
    last_start = builder.sub(builder.extract_value(numbers.value, 1), I64(WINDOW_COLUMNS))
    lows, widths, leasts = map(spread, (low, builder.sub(high, low), least.value))
    best = nothing = lanes([-1] * WINDOW_COLUMNS)
    for line in range(WINDOW_ROWS):  # Subtracting makes a number that is too small wrap round.
        start = builder.add(corner.value, builder.mul(stride.value, I64(line)))
        seen = read(numbers, pick("<", pick(">", start, I64(0)), last_start))
        fits = builder.icmp_unsigned("<", builder.sub(seen, lows), widths)
        own_keys = builder.sub(read(keys, row.value, I64(line * WINDOW_COLUMNS)), leasts)
        best = pick("<", best, builder.select(fits, own_keys, nothing))
    name = f"llvm.vector.reduce.umin.v{WINDOW_COLUMNS}i16"
    kind = ir.FunctionType(lanes.element, [lanes])
    lowest = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [best])
    return builder.add(builder.zext(lowest, I64), least.value)


# One value for each action, held as a vector. `part` is a span, a row, a first column and `count`.


def _load_vector(context: Any, builder: Any, numbers: Arg, row: Arg, first: Arg, count: Arg) -> Any:
    address = item_address(context, builder, *numbers, row.value, first.value)
    vector_type = ir.VectorType(ir.DoubleType(), len(count.type))
    return builder.load(builder.bitcast(address, vector_type.as_pointer()), align=WORD)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(lanes))(lanes))


@_compiles(primitives.read_floats, lambda *part: types.UniTuple(types.float64, len(part[-1])))
def _read_floats(context: Any, builder: Any, *part: Arg) -> Any:
    vector = _load_vector(context, builder, *part)
    values = [builder.extract_element(vector, _I32(lane)) for lane in range(vector.type.count)]
    return context.make_tuple(builder, types.UniTuple(types.float64, len(values)), values)


@_compiles(primitives.copy_floats)
def _copy_floats(context: Any, builder: Any, target: Arg, to: Arg, *part: Arg) -> None:
    vector = _load_vector(context, builder, *part)
    address = item_address(context, builder, *target, to.value, I64(0))
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=WORD)


@_compiles(primitives.highest, types.float64)
def _highest(context: Any, builder: Any, *args: Arg) -> Any:
    *part, wanted = args
    vector = _load_vector(context, builder, *part)
    size = vector.type.count
    bits = builder.trunc(wanted.value, ir.IntType(size))
    mask = builder.bitcast(bits, ir.VectorType(ir.IntType(1), size))
    vector = builder.select(mask, vector, vector.type([-math.inf] * size))
    while size > 1:  # compare the two halves, and keep the higher of each pair
        half = (size + 1) // 2
        low = _shuffled(builder, vector, list(range(half)))
        high = _shuffled(builder, vector, list(range(size - half, size)))
        vector, size = builder.select(builder.fcmp_ordered(">", low, high), low, high), half
    return builder.extract_element(vector, _I32(0))


@_compiles(primitives.places_of, types.int64)
def _places_of(context: Any, builder: Any, *args: Arg) -> Any:
    *part, wanted = args
    vector = _load_vector(context, builder, *part)
    size = vector.type.count
    copies = _shuffled(builder, builder.insert_element(vector, wanted.value, _I32(0)), [0] * size)
    equal = builder.fcmp_ordered("==", vector, copies)
    return builder.zext(builder.bitcast(equal, ir.IntType(size)), I64)
