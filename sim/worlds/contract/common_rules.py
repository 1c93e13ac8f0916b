# ruff: noqa
# fmt: off
from sim.worlds.contract.operations import CommonRules as CommonRules  # SHIM
