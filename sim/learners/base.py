# ruff: noqa
# fmt: off
from sim.learners.contract.base import Learner as Learner  # SHIM
