# ruff: noqa
# fmt: off
from sim.learners.contract.building import LearnerRecords as LearnerRecords  # SHIM
from sim.learners.contract.building import own_settings as own_settings  # SHIM
from sim.learners.contract.building import learner_settings as learner_settings  # SHIM
from sim.learners.contract.building import learner_records as learner_records  # SHIM
from sim.learners.contract.building import learner_hooks as learner_hooks  # SHIM
