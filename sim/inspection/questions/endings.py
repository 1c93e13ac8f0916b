# ruff: noqa
# fmt: off
from sim.inspection.questions.remarks import finding_endings as finding_endings  # SHIM
