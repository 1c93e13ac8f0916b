# ruff: noqa
# fmt: off
from render.dialogs.film import FRAMING_WORDS as FRAMING_WORDS  # SHIM
from render.dialogs.film import OutputDialog as OutputDialog  # SHIM
