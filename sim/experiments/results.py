# ruff: noqa
# fmt: off
from sim.experiments.analysis.results import Results as Results  # SHIM
