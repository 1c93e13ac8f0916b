"""A set-up has one colour in every chart, which follows from its learner and its strategy."""

from collections.abc import Sequence
from zlib import crc32

from render.drawing.theme import Color, Theme
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import MUTUALISM, SELFISH

# Under a world's usual learner, these have the first colours. No other set-up may take those.
_RESERVED = SELFISH, MUTUALISM


def set_up_colors(theme: Theme, set_ups: Sequence[Scenario]) -> list[Color]:
    """Return each set-up's colour. One whose colour is already taken gets a spare colour."""
    own = [_own_color(theme, each) for each in set_ups]
    spare = [each for each in theme.boards[len(_RESERVED) :] if each not in own]
    colors: list[Color] = []
    for color in own:
        colors.append(spare.pop(0) if color in colors and spare else color)
    return colors


def _own_color(theme: Theme, set_up: Scenario) -> Color:
    usual = set_up.world.default_learner
    agents = range(len(set_up.agents))
    kinds = [(set_up.agents[agent].learner, set_up.strategy_name(agent)) for agent in agents]
    (learner, strategy), rest = kinds[0], theme.boards[len(_RESERVED) :]
    if len(set(kinds)) > 1 or strategy not in _RESERVED:
        return rest[crc32(repr(kinds).encode()) % len(rest)]
    if learner == usual or set_up.is_crowd:  # A crowd has these colours on the board too.
        return theme.boards[_RESERVED.index(strategy)]
    # Selfish learners count up from the first of the rest, and mutualists down from the last.
    place = [name for name in set_up.learners if name != usual].index(learner) % len(rest)
    return rest[place if strategy == SELFISH else -1 - place]
