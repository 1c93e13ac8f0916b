"""How an agent's senses are packed into words, and how a view's key is cut from those.

A world's `sense_plan` has a row for each sense, and its `view_plan` one for each view.
sim.worlds.sensing draws both up.
"""

from sim.compiling.fields import Span
from sim.compiling.primitives import signed
from sim.engine.layout import MADE_VIEW, MAX_AGENTS, SENSE_WORDS, WorldState
from sim.engine.streams import scrambled

MAX_COPIES = MAX_AGENTS  # of one sense, such as the direction of each agent's place
WORD, SHIFT, MASK, BIAS, LOW, HIGH = range(6)
# A view's row holds a word's number and a mask for each word that it sees, and then their count.
WORD_COUNT = 2 * SENSE_WORDS


def read_sense(plan: Span[int], words: Span[int], slot: int) -> int:
    return (words[plan[slot, WORD]] >> plan[slot, SHIFT] & plan[slot, MASK]) - plan[slot, BIAS]


def key_of(world: WorldState, words: Span[int], made: Span[int], view: int) -> tuple[int, int]:
    """Return a state as a table on `view` knows it. A view of over two words is hashed into two."""
    if view == MADE_VIEW:
        return made[0], made[1]
    plan = world.view_plan
    low, high = words[plan[view, 0]] & plan[view, 1], words[plan[view, 2]] & plan[view, 3]
    for more in range(2, plan[view, WORD_COUNT]):
        word = words[plan[view, 2 * more]] & plan[view, 2 * more + 1]
        # Three Feistel rounds stir the pair without losing any of it.
        high ^= signed(scrambled(low))
        low ^= signed(scrambled(high))
        high ^= signed(scrambled(low)) ^ word
    return low, high
