# ruff: noqa
# fmt: off
from sim.running.outcomes import runaway_notice as runaway_notice  # SHIM
