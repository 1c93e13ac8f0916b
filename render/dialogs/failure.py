# ruff: noqa
# fmt: off
from render.dialogs.user_code import FailureDialog as FailureDialog  # SHIM
