# ruff: noqa
# fmt: off
from sim.worlds.contract.maps import Position as Position  # SHIM
from sim.worlds.contract.maps import FLOOR as FLOOR  # SHIM
from sim.worlds.contract.maps import WALL as WALL  # SHIM
from sim.worlds.contract.maps import GOAL_NAMES as GOAL_NAMES  # SHIM
from sim.worlds.contract.maps import UnknownCharacterError as UnknownCharacterError  # SHIM
from sim.worlds.contract.maps import Map as Map  # SHIM
from sim.worlds.contract.maps import MAX_SIDE as MAX_SIDE  # SHIM
