# ruff: noqa
# fmt: off
from render.dialogs.opening import GalleryDialog as GalleryDialog  # SHIM
