# ruff: noqa
# fmt: off
from sim.support.slicing import SliceSizer as Pace  # SHIM
