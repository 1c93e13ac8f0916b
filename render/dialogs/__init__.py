"""What opens on top of the window, by the name of the command that opens it."""

from collections.abc import Mapping

from render.dialogs.base import Dialog
from render.dialogs.breakpoints import BreakpointsDialog
from render.dialogs.gallery import GalleryDialog
from render.dialogs.help import HelpDialog
from render.dialogs.open import OpenDialog

DIALOGS: Mapping[str, type[Dialog]] = {
    "help": HelpDialog,
    "breakpoints": BreakpointsDialog,
    "gallery": GalleryDialog,
    "open": OpenDialog,
}
