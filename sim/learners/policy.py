# ruff: noqa
# fmt: off
from sim.learners.external.policy import Policy as Policy  # SHIM
