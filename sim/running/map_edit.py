# ruff: noqa
# fmt: off
from sim.running.edits import ChangeMap as ChangeMap  # SHIM
from sim.running.edits.set_up import LONGEST_NAME as LONGEST_NAME  # SHIM
