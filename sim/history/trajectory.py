# ruff: noqa
# fmt: off
from sim.inspection.logs.trajectory import MOST_ROWS as MOST_ROWS  # SHIM
from sim.inspection.logs.trajectory import trajectory as trajectory  # SHIM
