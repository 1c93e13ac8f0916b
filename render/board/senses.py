# ruff: noqa
# fmt: off
from render.board.overlays import describe_senses as describe_senses  # SHIM
