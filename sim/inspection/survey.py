# ruff: noqa
# fmt: off
from sim.inspection.present.survey import Survey as Survey  # SHIM
from sim.inspection.present.survey import survey as survey  # SHIM
