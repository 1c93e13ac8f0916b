# ruff: noqa
# fmt: off
from render.dialogs.commands import Findable as Findable  # SHIM
from render.dialogs.commands import FindDialog as FindDialog  # SHIM
