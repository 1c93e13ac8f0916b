# ruff: noqa
# fmt: off
from sim.inspection.questions.misjudgements import SEARCHED_EPISODES as SEARCHED_EPISODES  # SHIM
from sim.inspection.questions.misjudgements import Misjudgement as Misjudgement  # SHIM
from sim.inspection.questions.misjudgements import Misjudgements as Misjudgements  # SHIM
from sim.inspection.questions.misjudgements import finding_misjudgements as finding_misjudgements  # SHIM
