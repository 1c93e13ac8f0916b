# ruff: noqa
# fmt: off
from sim.learners.contract.building import learner_settings as learner_settings  # SHIM
