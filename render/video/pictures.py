# ruff: noqa
# fmt: off
from render.video.performance import board_picture as board_picture  # SHIM
from render.video.performance import frame_picture as frame_picture  # SHIM
