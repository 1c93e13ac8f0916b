# ruff: noqa
# fmt: off
from render.video.performance import figure_of as figure_of  # SHIM
