"""The built-in worlds, in the order in which the window goes through them."""

from sim.worlds.coins.world import Coins
from sim.worlds.commons.world import Commons
from sim.worlds.contract.building import AnyWorld
from sim.worlds.garbage.world import Garbage
from sim.worlds.goals.world import Goals

BUILT_IN_WORLDS: tuple[type[AnyWorld], ...] = (Goals, Garbage, Coins, Commons)
