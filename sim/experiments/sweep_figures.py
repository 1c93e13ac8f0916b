# ruff: noqa
# fmt: off
from sim.experiments.report.sweep_figures import effects_caption as effects_caption  # SHIM
from sim.experiments.report.sweep_figures import curves_caption as curves_caption  # SHIM
from sim.experiments.report.sweep_figures import effects as effects  # SHIM
from sim.experiments.report.sweep_figures import curves as curves  # SHIM
