# ruff: noqa
# fmt: off
from sim.experiments.report.figures import INK as INK  # type: ignore[attr-defined]  # SHIM
from sim.experiments.report.figures import STYLE as STYLE  # SHIM
from sim.experiments.report.figures import COLOURS as COLOURS  # type: ignore[attr-defined]  # SHIM
from sim.experiments.report.figures import MARKERS as MARKERS  # SHIM
from sim.experiments.report.figures import WIDTH as WIDTH  # SHIM
from sim.experiments.report.figures import CURVE_CAPTION as CURVE_CAPTION  # SHIM
from sim.experiments.report.figures import PATHS_CAPTION as PATHS_CAPTION  # SHIM
from sim.experiments.report.figures import panel_axes as panel_axes  # SHIM
from sim.experiments.report.figures import learning_curves as learning_curves  # SHIM
from sim.experiments.report.figures import outcome_paths as outcome_paths  # SHIM
from sim.experiments.report.figures import map_scatter as map_scatter  # SHIM
from sim.experiments.report.figures import draw_walls as draw_walls  # SHIM
