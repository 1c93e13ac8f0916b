# ruff: noqa
# fmt: off
from render.charts.runs import describe_branch as describe_branch  # SHIM
