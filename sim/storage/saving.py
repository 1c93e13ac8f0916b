# ruff: noqa
# fmt: off
from sim.storage.saved_runs import save_run as save_run  # SHIM
