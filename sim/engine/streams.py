"""Random streams that live in a record's `stream` field (SplitMix64; Steele et al. 2014)."""

from sim.compiling.primitives import bit_count, lowest_bit, signed, unsigned
from sim.engine.layout import Turn, WorldState

GOLDEN = 0x9E3779B97F4A7C15
_FIRST_MIX = 0xBF58476D1CE4E5B9
_SECOND_MIX = 0x94D049BB133111EB


def scrambled(number: int) -> int:
    """Return 64 bits, each of which depends on every bit of `number`."""
    bits = unsigned(number)
    bits = unsigned((bits ^ bits >> 30) * _FIRST_MIX)
    bits = unsigned((bits ^ bits >> 27) * _SECOND_MIX)
    return bits ^ bits >> 31


def uniform(owner: WorldState | Turn) -> float:
    """Return the next number in [0, 1)."""
    owner.stream = signed(unsigned(owner.stream) + GOLDEN)
    return signed(scrambled(owner.stream) >> 11) * 2.0**-53


def below(owner: WorldState | Turn, count: int) -> int:
    """Return one of 0 to `count` − 1. With nothing to choose, the stream is left alone."""
    return int(uniform(owner) * count) if count > 1 else 0


def one_of(owner: WorldState | Turn, options: int) -> int:
    """Return the position of one of the bits set in `options`, of which there must be some."""
    for _ in range(below(owner, bit_count(options))):
        options &= options - 1
    return lowest_bit(options)
