# ruff: noqa
# fmt: off
from sim.running.recorded_methods import Wholes as Wholes  # SHIM
from sim.running.recorded_methods import RowCache as Memo  # SHIM
from sim.running.recorded_methods import MethodInputs as Recall  # SHIM
