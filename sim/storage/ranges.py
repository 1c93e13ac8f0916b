# ruff: noqa
# fmt: off
from sim.storage.stored_state import OPEN_CELL as OPEN_CELL  # SHIM
