# ruff: noqa
# fmt: off
from sim.worlds.contract.declarations import Shape as Shape  # SHIM
from sim.worlds.contract.declarations import Colour as Colour  # SHIM
from sim.worlds.contract.declarations import Action as Action  # SHIM
from sim.worlds.contract.declarations import MOVES as MOVES  # SHIM
from sim.worlds.contract.declarations import Thing as Thing  # SHIM
from sim.worlds.contract.declarations import Sense as Sense  # SHIM
from sim.worlds.contract.declarations import Task as Task  # SHIM
from sim.worlds.contract.declarations import Event as Event  # SHIM
from sim.worlds.contract.declarations import Tally as Tally  # SHIM
from sim.worlds.contract.declarations import Gauge as Gauge  # SHIM
from sim.worlds.contract.declarations import Measure as Measure  # SHIM
from sim.worlds.contract.declarations import Optimum as Optimum  # SHIM
