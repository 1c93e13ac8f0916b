# ruff: noqa
# fmt: off
from sim.running.edits import Move as Move  # SHIM
from sim.running.edits import Put as Put  # SHIM
from sim.running.edits import Remove as Remove  # SHIM
from sim.running.edits import SetGauge as SetGauge  # SHIM
from sim.running.edits.episode import loose_things as loose_things  # SHIM
from sim.running.edits.episode import thing_in as thing_in  # SHIM
from sim.running.edits.episode import gauge_range as gauge_range  # SHIM
