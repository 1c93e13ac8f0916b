# ruff: noqa
# fmt: off
from render.video.draft import SceneEdit as SceneEdit  # SHIM
