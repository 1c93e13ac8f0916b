# ruff: noqa
# fmt: off
from sim.worlds.contract.building import AnyWorld as AnyWorld  # SHIM
