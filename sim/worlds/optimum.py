# ruff: noqa
# fmt: off
from sim.worlds.contract.optimum import optimum as optimum  # SHIM
from sim.worlds.contract.optimum import optimum_so_far as optimum_so_far  # SHIM
from sim.worlds.contract.optimum import is_searching as is_searching  # SHIM
