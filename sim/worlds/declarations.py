# ruff: noqa
# fmt: off
from sim.worlds.contract.declarations import Tally as Tally  # SHIM
from sim.worlds.contract.declarations import Measure as Measure  # SHIM
from sim.worlds.contract.declarations import Optimum as Optimum  # SHIM
