# ruff: noqa
# fmt: off
from sim.support.slicing import SliceSizer as SliceSizer  # SHIM
Pace = SliceSizer  # SHIM
