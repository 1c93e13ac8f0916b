# ruff: noqa
# fmt: off
from render.video.encoding.writer import VideoWriter as VideoWriter  # SHIM
