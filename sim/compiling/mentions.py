# ruff: noqa
# fmt: off
from sim.compiling.introspection.mentions import mentioned as mentioned  # SHIM
