# ruff: noqa
# fmt: off
from sim.running.edits.momentary import loose_things as loose_things  # SHIM
from sim.running.edits.momentary import thing_in as thing_in  # SHIM
from sim.running.edits.momentary import gauge_range as gauge_range  # SHIM
