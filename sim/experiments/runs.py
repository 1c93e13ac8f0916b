# ruff: noqa
# fmt: off
from sim.experiments.analysis.records import train_run as train_run  # SHIM
