# ruff: noqa
# fmt: off
from sim.inspection.questions.aliasing import Place as Place  # SHIM
from sim.inspection.questions.aliasing import Aliasing as Aliasing  # SHIM
Meetings = Aliasing  # SHIM
from sim.inspection.questions.aliasing import usual_episodes as usual_episodes  # SHIM
from sim.inspection.questions.aliasing import finding_choice_aliasing as finding_choice_aliasing  # SHIM
meeting_choice = finding_choice_aliasing  # SHIM
from sim.inspection.questions.aliasing import finding_aliasing as finding_aliasing  # SHIM
meeting = finding_aliasing  # SHIM
from sim.inspection.questions.aliasing import cell_name as cell_name  # SHIM
from sim.support.slicing import Job as Job  # SHIM
