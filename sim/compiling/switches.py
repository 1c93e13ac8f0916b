# ruff: noqa
# fmt: off
from sim.compiling.modes import NOTICES as NOTICES  # SHIM
from sim.compiling.modes import compiler_is_off as compiler_is_off  # SHIM
from sim.compiling.modes import turn_compiler_off as turn_compiler_off  # SHIM
from sim.compiling.modes import checks_everything as checks_everything  # SHIM
