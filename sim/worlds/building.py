# ruff: noqa
# fmt: off
from sim.worlds.contract.building import AnyWorld as AnyWorld  # SHIM
from sim.worlds.contract.building import world_settings as world_settings  # SHIM
from sim.worlds.contract.building import build_world as build_world  # SHIM
from sim.worlds.contract.building import world_over as world_over  # SHIM
