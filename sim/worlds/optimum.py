# ruff: noqa
# fmt: off
from sim.worlds.contract.optimum import optimum as optimum  # SHIM
