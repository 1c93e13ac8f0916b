# ruff: noqa
# fmt: off
from sim.inspection.logs.step_log import MAX_STEPS as MAX_STEPS  # SHIM
from sim.inspection.logs.step_log import writing_step_log as writing_step_log  # SHIM
