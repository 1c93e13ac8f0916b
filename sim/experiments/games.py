# ruff: noqa
# fmt: off
from sim.experiments.analysis.games import Game as Game  # SHIM
