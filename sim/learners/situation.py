# ruff: noqa
# fmt: off
from sim.learners.contract.situation import MADE_BITS as MADE_BITS  # SHIM
