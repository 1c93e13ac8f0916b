# ruff: noqa
# fmt: off
from sim.experiments.design.factors import SCENARIO as SCENARIO  # SHIM
from sim.experiments.design.factors import Factor as Factor  # SHIM
from sim.experiments.design.factors import override_notices as override_notices  # SHIM
