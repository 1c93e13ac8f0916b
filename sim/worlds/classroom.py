# ruff: noqa
# fmt: off
from sim.worlds.contract.common_rules import Classroom as Classroom  # SHIM
