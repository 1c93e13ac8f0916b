# ruff: noqa
# fmt: off
from sim.support.slicing import waiting_through as waiting_through  # SHIM
from sim.support.slicing import waited as waited  # SHIM
