# ruff: noqa
# fmt: off
from render.drawing.shapes import outline as outline  # SHIM
from render.drawing.shapes import robot as robot  # SHIM
from render.drawing.shapes import tile as tile  # SHIM
