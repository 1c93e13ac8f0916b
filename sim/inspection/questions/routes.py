# ruff: noqa
# fmt: off
from sim.inspection.questions.habits import AgentRoutes as AgentRoutes  # SHIM
from sim.inspection.questions.habits import following_routes as following_routes  # SHIM
