# ruff: noqa
# fmt: off
from sim.inspection.questions.routes import AgentRoutes as AgentRoutes  # SHIM
Routes = AgentRoutes  # SHIM
from sim.inspection.questions.routes import following_routes as following_routes  # SHIM
