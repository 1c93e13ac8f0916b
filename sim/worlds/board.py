# ruff: noqa
# fmt: off
from sim.worlds.contract.cells import LEANINGS as LEANINGS  # SHIM
