# ruff: noqa
# fmt: off
from sim.learners.contract.situation import MADE_BITS as MADE_BITS  # SHIM
from sim.learners.contract.situation import Observation as Observation  # SHIM
from sim.learners.contract.situation import Situation as Situation  # SHIM
