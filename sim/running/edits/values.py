# ruff: noqa
# fmt: off
from sim.running.edits.momentary import VALUE as VALUE  # SHIM
from sim.running.edits.momentary import learned_fields as learned_fields  # SHIM
