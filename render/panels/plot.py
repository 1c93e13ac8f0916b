"""The search for the best possible episode goes on a little whenever a curve is drawn."""

from render.charts import measure
from render.charts.drawer import LABEL as LABEL  # SHIM
from render.charts.measure import counts_steps as counts_steps  # SHIM
from render.charts.measure import curve_title as curve_title  # SHIM
from sim.charts.axis import Axis as Axis  # SHIM
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Optimum
from sim.worlds.optimum import optimum_so_far

Scale = Axis  # SHIM
shows_optimum = counts_steps  # SHIM
_SLICES_IN_A_FRAME = 4  # on a large map, the line comes a few frames late


def optimum_to_draw(world: AnyWorld) -> Optimum | None:
    return optimum_so_far(world, _SLICES_IN_A_FRAME) if measure.counts_steps(world) else None
