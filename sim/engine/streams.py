"""Random streams that live in a record's `stream` field (SplitMix64; Steele et al. 2014)."""

import numpy as np

from sim.engine.compiled import lowest_bit, rule
from sim.engine.layout import Record

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


@rule
def uniform(owner: Record) -> float:
    """The next number in [0, 1)."""
    owner.stream += GOLDEN
    bits = owner.stream
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    bits ^= bits >> np.uint64(31)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@rule
def below(owner: Record, count: int) -> int:
    """One of 0 to `count` − 1. With nothing to choose, the stream is left alone."""
    return int(uniform(owner) * count) if count > 1 else 0


@rule
def one_of(owner: Record, options: int) -> int:
    """The position of one of the bits set in `options`."""
    count, rest = 1, options & (options - 1)
    if rest:
        while rest:
            rest &= rest - 1
            count += 1
        for _ in range(below(owner, count)):
            options &= options - 1
    return lowest_bit(options) if options else 0
