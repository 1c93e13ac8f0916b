# ruff: noqa
# fmt: off
from sim.experiments.report.tournament_figures import short as short  # SHIM
from sim.experiments.report.tournament_figures import heat_maps as heat_maps  # SHIM
from sim.experiments.report.tournament_figures import cross_play as cross_play  # SHIM
from sim.experiments.report.tournament_figures import front as front  # SHIM
