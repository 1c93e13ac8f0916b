# ruff: noqa
# fmt: off
from sim.inspection.questions.what_if import SEARCHED_EPISODES as SEARCHED_EPISODES  # SHIM
from sim.inspection.questions.what_if import Misjudgement as Misjudgement  # SHIM
from sim.inspection.questions.what_if import Misjudgements as Misjudgements  # SHIM
from sim.inspection.questions.what_if import finding_misjudgements as finding_misjudgements  # SHIM
