"""Random numbers by SplitMix64 (Steele et al. 2014), whose state is a record's `stream` field."""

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
    """Return one of 0 to `count` − 1. If `count` is 1, no random number is used."""
    return int(uniform(owner) * count) if count > 1 else 0


def one_of(owner: WorldState | Turn, options: int) -> int:
    """Return the position of a random set bit of `options`, which must not be 0."""
    return nth_bit(options, below(owner, bit_count(options)))


def nth_bit(bits: int, n: int) -> int:
    """Return the position of the set bit that has `n` set bits below it."""
    for _ in range(n):
        bits &= bits - 1  # clears the lowest set bit
    return lowest_bit(bits)
