# ruff: noqa
# fmt: off
from render.dialogs.commands import HelpDialog as HelpDialog  # SHIM
