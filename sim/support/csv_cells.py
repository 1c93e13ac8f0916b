# ruff: noqa
# fmt: off
from sim.inspection.wording import as_text as as_text  # SHIM
