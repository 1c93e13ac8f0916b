# ruff: noqa
# fmt: off
from render.video.encoding.sizes import Size as Size  # SHIM
from render.video.encoding.sizes import LARGEST as LARGEST  # SHIM
from render.video.encoding.sizes import at_most_4k as at_most_4k  # SHIM
