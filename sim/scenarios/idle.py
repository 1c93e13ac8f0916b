# ruff: noqa
# fmt: off
from sim.scenarios.advice import idle_notices as idle_notices  # SHIM
