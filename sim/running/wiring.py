# ruff: noqa
# fmt: off
from sim.running.stepping.binding import EngineBinding as Wiring  # SHIM
from sim.running.stepping.binding import ActivePlugin as Use  # SHIM
from sim.running.stepping.binding import active_plugins as uses  # SHIM
