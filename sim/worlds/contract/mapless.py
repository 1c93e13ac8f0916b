"""Worlds that have no map, such as matrix games. Their agents only choose and are paid."""

from sim.engine.layout import AGENT_LETTERS, MAX_AGENTS
from sim.support.errors import UserError
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import FLOOR

# The engine needs a cell for each agent, so such a world gets a floor that nobody sees.
_SIDE = round(MAX_AGENTS**0.5)
_FLOOR = "\n".join([AGENT_LETTERS[:2].ljust(_SIDE, FLOOR), *[FLOOR * _SIDE] * (_SIDE - 1)])


def has_map(code: type[AnyWorld]) -> bool:
    """Say whether a world has things, moves, or a map with more on it than the agents."""
    moves = any(each.heading is not None or each.forward or each.turn for each in code.actions)
    return bool(code.legend or moves or set("".join(code.default_map.split())) - {*AGENT_LETTERS})


def usual_map(code: type[AnyWorld]) -> str:
    return code.default_map if code.default_map or has_map(code) else _FLOOR


def require_map(world: AnyWorld, purpose: str) -> None:
    if not has_map(type(world)):
        raise UserError(f"This world has no map to {purpose}.")
