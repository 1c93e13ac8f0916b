# ruff: noqa
# fmt: off
from sim.scenarios.scenario import AgentPlan as AgentPlan  # SHIM
