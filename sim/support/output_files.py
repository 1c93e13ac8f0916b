# ruff: noqa
# fmt: off
from sim.support.files import replacing as replacing  # SHIM
from sim.support.files import check_output as check_output  # SHIM
from sim.support.files import check_not_open as check_not_open  # SHIM
