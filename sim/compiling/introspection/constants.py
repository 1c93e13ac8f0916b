# ruff: noqa
# fmt: off
from sim.compiling.reflection import Constants as Constants  # SHIM
