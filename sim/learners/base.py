# ruff: noqa
# fmt: off
from sim.learners.contract.base import VIEW as VIEW  # SHIM
from sim.learners.contract.base import TABLE_KINDS as TABLE_KINDS  # SHIM
from sim.learners.contract.base import Learner as Learner  # SHIM
