# ruff: noqa
# fmt: off
from sim.compiling.introspection.constants import Constants as Constants  # SHIM
