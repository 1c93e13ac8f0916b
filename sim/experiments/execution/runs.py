# ruff: noqa
# fmt: off
from sim.experiments.execution.workers import train_run as train_run  # SHIM
