# ruff: noqa
# fmt: off
from sim.inspection.questions.habits import Decisions as Decisions  # SHIM
from sim.inspection.questions.habits import counting_decisions as counting_decisions  # SHIM
