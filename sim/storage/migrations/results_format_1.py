# ruff: noqa
# fmt: off
from sim.storage.migrations.results import upgrade_conditions as upgrade_conditions  # SHIM
from sim.storage.migrations.results import sources as sources  # SHIM
