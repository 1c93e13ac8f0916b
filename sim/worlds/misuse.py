# ruff: noqa
# fmt: off
from sim.worlds.contract.mistakes import check_setting as check_setting  # SHIM
from sim.worlds.contract.mistakes import result_of as result_of  # SHIM
