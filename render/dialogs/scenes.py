# ruff: noqa
# fmt: off
from render.dialogs.film import ScenesDialog as ScenesDialog  # SHIM
