# ruff: noqa
# fmt: off
from sim.learners.contract.explanations import number as number  # SHIM
from sim.learners.contract.explanations import Share as Share  # SHIM
from sim.learners.contract.explanations import Update as Update  # SHIM
from sim.learners.contract.explanations import LateUpdate as LateUpdate  # SHIM
from sim.learners.contract.explanations import Aim as Aim  # SHIM
