# ruff: noqa
# fmt: off
from sim.experiments.report.seed_figures import MOST_ROWS as MOST_ROWS  # SHIM
from sim.experiments.report.seed_figures import DOTS_CAPTION as DOTS_CAPTION  # SHIM
from sim.experiments.report.seed_figures import conditions as conditions  # SHIM
from sim.experiments.report.seed_figures import differences as differences  # SHIM
from sim.experiments.report.seed_figures import strips as strips  # SHIM
