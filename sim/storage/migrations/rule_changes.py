# ruff: noqa
# fmt: off
from sim.storage.migrations.earlier_rules import rules_in_play as rules_in_play  # SHIM
