# ruff: noqa
# fmt: off
from sim.experiments.execution.runs import train_run as train_run  # SHIM
