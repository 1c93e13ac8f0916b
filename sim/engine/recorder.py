# ruff: noqa
# fmt: off
from sim.engine.watches import Recorder as Recorder  # SHIM
