# ruff: noqa
# fmt: off
from sim.inspection.questions.provenance import MOST_LINKS as MOST_LINKS  # SHIM
from sim.inspection.questions.provenance import finding_last_write as finding_last_write  # SHIM
from sim.inspection.questions.provenance import ValueOrigin as ValueOrigin  # SHIM
Origin = ValueOrigin  # SHIM
from sim.inspection.questions.provenance import ChainLink as ChainLink  # SHIM
Link = ChainLink  # SHIM
from sim.inspection.questions.provenance import Chain as Chain  # SHIM
from sim.inspection.questions.provenance import following_choice as following_choice  # SHIM
from sim.inspection.questions.provenance import following_back as following_back  # SHIM
from sim.support.slicing import Job as Job  # SHIM
