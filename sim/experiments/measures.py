# ruff: noqa
# fmt: off
from sim.experiments.analysis.measures import Values as Values  # SHIM
from sim.experiments.analysis.measures import Limits as Limits  # SHIM
from sim.experiments.analysis.measures import SHARE as SHARE  # SHIM
from sim.experiments.analysis.measures import UNLIMITED as UNLIMITED  # SHIM
from sim.experiments.analysis.measures import measures_of as measures_of  # SHIM
from sim.experiments.analysis.measures import main_measure as main_measure  # SHIM
from sim.experiments.analysis.measures import limits_of as limits_of  # SHIM
from sim.experiments.analysis.measures import measure as measure  # SHIM
from sim.experiments.analysis.measures import curve_parts as curve_parts  # SHIM
from sim.worlds.declarations import Measure as Measure  # SHIM
