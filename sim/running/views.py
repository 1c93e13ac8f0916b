# ruff: noqa
# fmt: off
from sim.running.table_keys import view_names as view_names  # SHIM
