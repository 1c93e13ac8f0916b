# ruff: noqa
# fmt: off
from sim.inspection.replays.rollouts import PATH_STEPS as PATH_STEPS  # SHIM
from sim.inspection.replays.rollouts import Rollouts as Rollouts  # SHIM
from sim.inspection.replays.rollouts import ChoicePoint as ChoicePoint  # SHIM
