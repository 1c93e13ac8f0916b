# ruff: noqa
# fmt: off
from sim.inspection.questions.value_history import MOST_POINTS as MOST_POINTS  # SHIM
from sim.inspection.questions.value_history import MOST_CHANGES as MOST_CHANGES  # SHIM
from sim.inspection.questions.value_history import HIGHEST as HIGHEST  # SHIM
from sim.inspection.questions.value_history import LEAST as LEAST  # SHIM
from sim.inspection.questions.value_history import NO_BEST as NO_BEST  # SHIM
from sim.inspection.questions.value_history import Subject as Subject  # SHIM
from sim.inspection.questions.value_history import LeadChange as LeadChange  # SHIM
Change = LeadChange  # SHIM
from sim.inspection.questions.value_history import ValueHistory as ValueHistory  # SHIM
from sim.inspection.questions.value_history import subject_named as subject_named  # SHIM
from sim.inspection.questions.value_history import choice_values as choice_values  # SHIM
from sim.inspection.questions.value_history import state_values as state_values  # SHIM
from sim.inspection.questions.value_history import kept_numbers as kept_numbers  # SHIM
from sim.inspection.questions.value_history import recording_history as recording_history  # SHIM
tracing = recording_history  # SHIM
from sim.support.slicing import Job as Job  # SHIM
