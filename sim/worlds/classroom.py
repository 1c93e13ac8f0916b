# ruff: noqa
# fmt: off
from sim.worlds.contract.operations import Classroom as Classroom  # SHIM
