# ruff: noqa
# fmt: off
from sim.compiling.reflection import mentioned as mentioned  # SHIM
