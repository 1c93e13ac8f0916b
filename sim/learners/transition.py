# ruff: noqa
# fmt: off
from sim.learners.contract.transition import Transition as Transition  # SHIM
