# ruff: noqa
# fmt: off
from sim.compiling.reflection import instructions as instructions  # SHIM
from sim.compiling.reflection import names_in as names_in  # SHIM
from sim.compiling.reflection import users_functions as users_functions  # SHIM
from sim.compiling.reflection import reachable as reachable  # SHIM
