# ruff: noqa
# fmt: off
from sim.running.edits import SetValue as SetValue  # SHIM
from sim.running.edits import SetMemory as SetMemory  # SHIM
from sim.running.edits.values import VALUE as VALUE  # SHIM
from sim.running.edits.values import learned_fields as learned_fields  # SHIM
