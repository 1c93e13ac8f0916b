"""The compiled halves of sim.compiling.primitives."""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target

from sim.compiling import primitives
from sim.compiling.primitives import NONE, SETTING_PREFIX
from sim.compiling.with_numba.functions import INTRINSICS
from sim.compiling.with_numba.record_types import I64, check_store, field_type, load, store
from sim.compiling.with_numba.span_types import fail_if, item_address, read_item
from sim.records import fields

Lowering = Callable[..., Any]  # of the context, the builder, and each argument's value
Typing = Callable[..., tuple[Any, Lowering]]  # of each argument's type


class _Intrinsic(types.Callable):  # type: ignore[misc]
    def __init__(self, typing: Typing) -> None:
        self.typing = typing
        super().__init__(typing.__name__)

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        result, lower = self.typing(*args)
        signature = result(*args)

        def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return lower(context, builder, *values)

        if (key := self.get_impl_key(signature)) not in _known:
            _known.add(key)
            cpu_target.target_context.insert_func_defn([(lowered, key, signature.args)])
        return signature

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> object:
        return self.typing, signature.args


_known: set[object] = set()
register_default(_Intrinsic)(models.OpaqueModel)
lower_constant(_Intrinsic)(lambda context, builder, kind, value: context.get_dummy_value())


def in_place_of(primitive: object) -> Callable[[Typing], None]:
    return lambda typing: INTRINSICS.update({primitive: _Intrinsic(typing)})


@in_place_of("refusal")
def _refusal(*given: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, *values: Any) -> Any:
        fail_if(context, builder, cgutils.true_bit)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of("for python")
def _for_python(*given: Any) -> tuple[Any, Lowering]:
    return given[-1], lambda context, builder, *values: values[-1]


@in_place_of(primitives.is_sequence)
def _is_sequence(given: Any) -> tuple[Any, Lowering]:
    """Anything else fails to compile where it is measured, and so is left to Python."""
    return types.boolean, lambda *_: cgutils.true_bit


def _find(context: Any, builder: Any, names: list[str], kind: Any, text: Any) -> Any:
    """Return the place of some text among `names`, or NONE."""
    if isinstance(kind, types.StringLiteral):
        return I64(names.index(kind.literal_value) if kind.literal_value in names else NONE)
    found = cgutils.alloca_once_value(builder, I64(NONE))
    if kind != types.unicode_type:
        return builder.load(found)
    given = cgutils.create_struct_proxy(kind)(context, builder, value=text)
    for number, name in enumerate(names):
        # Letter by letter, which LLVM works out ahead when the text is one of a few constants.
        alike = builder.and_(
            builder.icmp_signed("==", given.length, I64(len(name))),
            builder.icmp_signed("==", given.kind, given.kind.type(1)),
        )
        with builder.if_then(alike):
            same = ir.IntType(1)(name.isascii())
            for place, letter in enumerate(name if name.isascii() else ""):
                code = builder.load(builder.gep(given.data, [I64(place)]))
                same = builder.and_(same, builder.icmp_signed("==", code, code.type(ord(letter))))
            builder.store(builder.select(same, I64(number), builder.load(found)), found)
    return builder.load(found)


@in_place_of(primitives.position)
def _position(names: Any, name: Any) -> tuple[Any, Lowering]:
    return types.int64, lambda context, builder, _, text: _find(
        context, builder, list(names.names), name, text
    )


@in_place_of(primitives.whole)
def _whole(given: Any) -> tuple[Any, Lowering]:
    if types.unliteral(given) == types.unicode_type:
        return types.int64, lambda context, builder, value: I64(primitives.NOT_WHOLE)
    inner = given.type if isinstance(given, types.Optional) else given
    if not isinstance(inner, types.Integer | types.Boolean):
        raise errors.TypingError(f"a whole number is needed here, not {given}")
    return _cast(given, types.int64)


def _cast(given: Any, wanted: Any) -> tuple[Any, Lowering]:
    return wanted, lambda context, builder, value: context.cast(builder, value, given, wanted)


@in_place_of(primitives.unsigned)
def _unsigned(given: Any) -> tuple[Any, Lowering]:
    return _cast(given, types.uint64)


@in_place_of(primitives.signed)
def _signed(given: Any) -> tuple[Any, Lowering]:
    return _cast(given, types.int64)


@in_place_of(primitives.setting_of)
def _setting_of(record: Any, name: Any) -> tuple[Any, Lowering]:
    settings = {
        key.removeprefix(SETTING_PREFIX): each
        for key, each in record.kind._fields.items()
        if key.startswith(SETTING_PREFIX)
    }
    if isinstance(name, types.StringLiteral) and name.literal_value in settings:
        field = settings[name.literal_value]
        return field_type(field), lambda context, builder, at, _: load(context, builder, at, field)
    # A name that is known only when the code runs can be that of any setting that is a float.
    reals = {key: each for key, each in settings.items() if isinstance(each, fields.FloatField)}

    def lower(context: Any, builder: Any, address: Any, text: Any) -> Any:
        found = _find(context, builder, list(reals), name, text)
        fail_if(context, builder, builder.icmp_signed("==", found, I64(NONE)))
        value = ir.DoubleType()(0)
        for number, each in enumerate(reals.values()):
            this = builder.icmp_signed("==", found, I64(number))
            value = builder.select(this, load(context, builder, address, each), value)
        return value

    return types.float64, lower


@in_place_of(primitives.write_setting)
def _write_setting(record: Any, name: Any, given: Any) -> tuple[Any, Lowering]:
    field = record.kind._fields.get(SETTING_PREFIX + getattr(name, "literal_value", ""))
    check_store(field, "the setting", given)

    def lower(context: Any, builder: Any, address: Any, _: Any, value: Any) -> Any:
        store(context, builder, address, field, given, value)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(primitives.copy_span)
def _copy_span(*kinds: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, target: Any, source: Any) -> Any:
        ends = (builder.extract_value(each, 0) for each in (target, source))
        cgutils.raw_memcpy(builder, *ends, builder.extract_value(source, 1), fields.WORD)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(primitives.copy_row)
def _copy_row(kind: Any, *others: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, target: Any, to: Any, source: Any, row: Any) -> Any:
        ends = (
            item_address(context, builder, kind, *each, I64(0))
            for each in ((target, to), (source, row))
        )
        cgutils.raw_memcpy(builder, *ends, builder.extract_value(source, 2), fields.WORD)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(primitives.write_text)
def _write_text(codes: Any, text: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, span: Any, value: Any) -> Any:
        value = context.cast(builder, value, text, types.unicode_type)
        given = cgutils.create_struct_proxy(types.unicode_type)(context, builder, value=value)
        room = builder.sub(builder.extract_value(span, 1), I64(1))
        count = builder.select(builder.icmp_signed("<", given.length, room), given.length, room)
        for size in 1, 2, 4:
            with builder.if_then(builder.icmp_signed("==", given.kind, given.kind.type(size))):
                letters = builder.bitcast(given.data, ir.IntType(8 * size).as_pointer())
                with cgutils.for_range(builder, count) as loop:
                    code = builder.zext(builder.load(builder.gep(letters, [loop.index])), I64)
                    builder.store(code, item_address(context, builder, codes, span, loop.index))
        builder.store(I64(0), item_address(context, builder, codes, span, count))
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(primitives.call)
def _call(hook: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, span: Any) -> Any:
        code, record = (read_item(context, builder, hook, span, I64(part)) for part in (0, 1))
        function = builder.inttoptr(code, ir.FunctionType(I64, [I64]).as_pointer())
        failed = builder.icmp_signed("!=", builder.call(function, [record]), I64(0))
        fail_if(context, builder, failed)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(primitives.bit_count)
def _bit_count(given: Any) -> tuple[Any, Lowering]:
    return types.int64, lambda context, builder, bits: builder.ctpop(bits)


@in_place_of(primitives.lowest_bit)
def _lowest_bit(given: Any) -> tuple[Any, Lowering]:
    return types.int64, lambda context, builder, bits: builder.cttz(bits, cgutils.false_bit)


# Rows of action values

_LANE = ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, count: int, *place: Any) -> Any:
    first = item_address(context, builder, kind, *place)
    return builder.bitcast(first, ir.VectorType(ir.DoubleType(), count).as_pointer())


def _load(context: Any, builder: Any, kind: Any, count: int, *place: Any) -> Any:
    return builder.load(_address(context, builder, kind, count, *place), align=fields.WORD)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(lanes))


@in_place_of(primitives.floats)
def _floats(numbers: Any, row: Any, first: Any, count: Any) -> tuple[Any, Lowering]:
    result = types.UniTuple(types.float64, len(count))

    def lower(context: Any, builder: Any, *args: Any) -> Any:
        vector = _load(context, builder, numbers, len(count), *args[:3])
        values = [builder.extract_element(vector, _LANE(lane)) for lane in range(len(count))]
        return context.make_tuple(builder, result, values)

    return result, lower


@in_place_of(primitives.copy_floats)
def _copy_floats(target: Any, to: Any, numbers: Any, *others: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, *args: Any) -> Any:
        vector = _load(context, builder, numbers, len(others[-1]), *args[2:5])
        address = _address(context, builder, target, len(others[-1]), *args[:2], I64(0))
        builder.store(vector, address, align=fields.WORD)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(primitives.highest)
def _highest(numbers: Any, row: Any, first: Any, count: Any, wanted: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, *args: Any) -> Any:
        size = len(count)
        vector = _load(context, builder, numbers, size, *args[:3])
        mask = builder.bitcast(
            builder.trunc(args[4], ir.IntType(size)), ir.VectorType(ir.IntType(1), size)
        )
        vector = builder.select(mask, vector, vector.type([-math.inf] * size))
        while size > 1:
            half = (size + 1) // 2
            low = _shuffled(builder, vector, list(range(half)))
            high = _shuffled(builder, vector, list(range(size - half, size)))
            vector, size = builder.select(builder.fcmp_ordered(">", low, high), low, high), half
        return builder.extract_element(vector, _LANE(0))

    return types.float64, lower


@in_place_of(primitives.places_of)
def _places_of(numbers: Any, row: Any, first: Any, count: Any, value: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, *args: Any) -> Any:
        vector = _load(context, builder, numbers, len(count), *args[:3])
        wanted = _shuffled(
            builder, builder.insert_element(vector, args[4], _LANE(0)), [0] * len(count)
        )
        equal = builder.fcmp_ordered("==", vector, wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(len(count))), I64)

    return types.int64, lower
