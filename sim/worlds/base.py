# ruff: noqa
# fmt: off
from sim.worlds.contract.base import World as World  # SHIM
