# ruff: noqa
# fmt: off
from render.video.encoding.subtitles import subtitles_of as subtitles_of  # SHIM
