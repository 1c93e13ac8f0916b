"""The compiled halves of sim.compiling.rows."""

import math
from typing import Any

from llvmlite import ir
from numba import types

from sim.compiling import rows
from sim.compiling.fields import WORD
from sim.compiling.intrinsics import Lowering, in_place_of
from sim.compiling.record_types import WHOLE
from sim.compiling.sequences import item_address

_LANE = ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, count: int, *place: Any) -> Any:
    first = item_address(context, builder, kind, *place)
    return builder.bitcast(first, ir.VectorType(ir.DoubleType(), count).as_pointer())


def _load(context: Any, builder: Any, kind: Any, count: int, *place: Any) -> Any:
    return builder.load(_address(context, builder, kind, count, *place), align=WORD)


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(lanes))


@in_place_of(rows.floats)
def _floats(numbers: Any, row: Any, first: Any, count: Any) -> tuple[Any, Lowering]:
    result = types.UniTuple(types.float64, len(count))

    def lower(context: Any, builder: Any, *args: Any) -> Any:
        vector = _load(context, builder, numbers, len(count), *args[:3])
        values = [builder.extract_element(vector, _LANE(lane)) for lane in range(len(count))]
        return context.make_tuple(builder, result, values)

    return result, lower


@in_place_of(rows.copy_floats)
def _copy_floats(target: Any, to: Any, numbers: Any, *others: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, *args: Any) -> Any:
        vector = _load(context, builder, numbers, len(others[-1]), *args[2:5])
        address = _address(context, builder, target, len(others[-1]), *args[:2], WHOLE(0))
        builder.store(vector, address, align=WORD)
        return context.get_dummy_value()

    return types.none, lower


@in_place_of(rows.highest)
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


@in_place_of(rows.places_of)
def _places_of(numbers: Any, row: Any, first: Any, count: Any, value: Any) -> tuple[Any, Lowering]:
    def lower(context: Any, builder: Any, *args: Any) -> Any:
        vector = _load(context, builder, numbers, len(count), *args[:3])
        wanted = _shuffled(
            builder, builder.insert_element(vector, args[4], _LANE(0)), [0] * len(count)
        )
        equal = builder.fcmp_ordered("==", vector, wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(len(count))), WHOLE)

    return types.int64, lower
