# ruff: noqa
# fmt: off
from sim.storage.migrations.format_1_results import upgrade_conditions as upgrade_conditions  # SHIM
from sim.storage.migrations.format_1_results import sources as sources  # SHIM
