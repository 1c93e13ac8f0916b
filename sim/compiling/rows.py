# ruff: noqa
# fmt: off
from sim.compiling.primitives import floats as floats  # SHIM
from sim.compiling.primitives import copy_floats as copy_floats  # SHIM
from sim.compiling.primitives import highest as highest  # SHIM
from sim.compiling.primitives import places_of as places_of  # SHIM
