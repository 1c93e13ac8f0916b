"""A few agents each have a colour of their own. In a crowd, an agent's colour is its strategy's."""

from collections.abc import Sequence
from zlib import crc32

from render.drawing.theme import Color, Theme
from sim.running.groups import present_groups
from sim.running.simulation import Simulation
from sim.strategies.weights import OTHER_WEIGHTS, STRATEGIES

# Places in a theme's `boards`. A user's own strategy gets one of the spare places.
_PLACES = {name: place for place, name in enumerate(STRATEGIES)}
_PLACES |= {"reciprocity": 7, OTHER_WEIGHTS: 8}
_SPARE = 6, 9


def group_color(theme: Theme, name: str) -> Color:
    return theme.boards[_PLACES.get(name, _SPARE[crc32(name.encode()) % len(_SPARE)])]


def agent_colors(theme: Theme, simulation: Simulation) -> Sequence[Color]:
    """Return a colour for each agent."""
    if not simulation.scenario.is_crowd:
        return theme.agents
    colors = [group_color(theme, name) for name in simulation.scenario.groups]
    return [colors[group] for group in present_groups(simulation.state).tolist()]
