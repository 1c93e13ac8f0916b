# ruff: noqa
# fmt: off
from sim.experiments.analysis.statistics import Estimate as Estimate  # SHIM
from sim.experiments.analysis.statistics import estimate as estimate  # SHIM
from sim.experiments.analysis.statistics import mean_curve as mean_curve  # SHIM
from sim.experiments.analysis.statistics import band as band  # SHIM
from sim.support.intervals import CONFIDENCE as CONFIDENCE  # SHIM
