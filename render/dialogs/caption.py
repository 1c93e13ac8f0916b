# ruff: noqa
# fmt: off
from render.dialogs.film import CaptionDialog as CaptionDialog  # SHIM
