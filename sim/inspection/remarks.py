# ruff: noqa
# fmt: off
from sim.inspection.questions.remarks import Remark as Remark  # SHIM
from sim.inspection.questions.remarks import on_places as on_places  # SHIM
from sim.inspection.questions.remarks import on_rewards as on_rewards  # SHIM
from sim.inspection.questions.remarks import on_costs as on_costs  # SHIM
from sim.inspection.questions.remarks import on_endings as on_endings  # SHIM
