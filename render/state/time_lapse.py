# ruff: noqa
# fmt: off
from render.state.trail import RecentMoves as RecentMoves  # SHIM
