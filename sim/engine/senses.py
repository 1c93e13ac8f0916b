"""An agent's senses are packed into 64-bit words, and a table's state is cut out of those words.

A world's `sense_plan` says where each sense lies, and its `view_plan` says which bits each view
sees. sim.worlds.contract.sensing builds both arrays.
"""

from sim.compiling.primitives import signed
from sim.engine.layout import MADE_VIEW, MAX_PARTIES, SENSE_WORDS, WorldState
from sim.engine.streams import scrambled
from sim.records.fields import Span

MAX_COPIES = MAX_PARTIES  # how many senses may share a name, each with its own index
# The columns of `sense_plan`. BIAS is added to a value before it is packed.
WORD, SHIFT, MASK, BIAS, LOW, HIGH = range(6)
# A row of `view_plan` has a (word, mask) pair for each word in the view, and this column last.
WORD_COUNT = 2 * SENSE_WORDS


def read_sense(plan: Span[int], words: Span[int], slot: int) -> int:
    return (words[plan[slot, WORD]] >> plan[slot, SHIFT] & plan[slot, MASK]) - plan[slot, BIAS]


def only_word(world: WorldState, view: int) -> tuple[int, int]:
    """Return the word and the mask that give a view's whole key, or (0, 0) if it needs more."""
    if view == MADE_VIEW or world.view_plan[view, WORD_COUNT] != 1:
        return 0, 0
    return world.view_plan[view, 0], world.view_plan[view, 1]


def key_of(world: WorldState, words: Span[int], made: Span[int], view: int) -> tuple[int, int]:
    """Return the key of the state in a view. A view of more than two words is hashed into two."""
    if view == MADE_VIEW:
        return made[0], made[1]
    plan = world.view_plan
    low, high = words[plan[view, 0]] & plan[view, 1], words[plan[view, 2]] & plan[view, 3]
    for more in range(2, plan[view, WORD_COUNT]):
        word = words[plan[view, 2 * more]] & plan[view, 2 * more + 1]
        # Three Feistel rounds mix the two words without losing any information.
        high ^= signed(scrambled(low))
        low ^= signed(scrambled(high))
        high ^= signed(scrambled(low)) ^ word
    return low, high
