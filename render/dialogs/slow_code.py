# ruff: noqa
# fmt: off
from render.dialogs.user_code import SlowCodeDialog as SlowCodeDialog  # SHIM
