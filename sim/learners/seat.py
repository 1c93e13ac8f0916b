# ruff: noqa
# fmt: off
from sim.learners.contract.context import Payoffs as Payoffs  # SHIM
