# ruff: noqa
# fmt: off
from sim.inspection.present.runaways import runaway_notice as runaway_notice  # SHIM
