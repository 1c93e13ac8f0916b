# ruff: noqa
# fmt: off
from render.dialogs.opening import OpenDialog as OpenDialog  # SHIM
