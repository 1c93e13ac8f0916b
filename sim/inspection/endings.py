# ruff: noqa
# fmt: off
from sim.inspection.questions.endings import Ending as Ending  # SHIM
from sim.inspection.questions.endings import finding_endings as finding_endings  # SHIM
