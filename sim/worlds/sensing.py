# ruff: noqa
# fmt: off
from sim.worlds.contract.sensing import Sensing as Sensing  # SHIM
