"""MP4 and GIF files are written frame by frame, so a long clip needs no more memory."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, Final

import av
import numpy as np
from av.filter.context import FilterContext
from av.filter.graph import Graph
from av.video.reformatter import Colorspace, VideoReformatter
from numpy.typing import NDArray

from render.drawing.theme import Theme, mix
from render.video.encoding.sizes import Size
from sim.support.errors import UserError
from sim.support.files import replacing

_BT709, _SRGB_CURVE = 1, 13  # as H.273 numbers them; sRGB has BT.709's primaries
_ENCODER: Final = "libx264"
_OPTIONS = {
    "preset": "ultrafast",
    "x264-params": "cabac=1:deblock=0,0:8x8dct=1",  # These cost little, and save a quarter in size.
    "tune": "zerolatency",
    "crf": "19",
    "forced-idr": "1",
}
# The file is written in fragments that can each be played, so a crash loses only the last one.
_SURVIVABLE = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}


class LazyFile:
    """This file is created by its first write, so that a crash never leaves it empty."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None

    def write(self, data: bytes) -> int:
        self._file = self._file or self._path.open("wb")
        self._file.write(data)
        self._file.flush()
        return len(data)

    def close(self) -> None:
        if self._file:
            self._file.close()


class Mp4:
    def __init__(self, file: LazyFile, size: Size, rate: int, theme: Theme) -> None:
        if _ENCODER not in av.codecs_available:
            raise UserError(
                f"MP4 needs the encoder {_ENCODER}, which this build of PyAV lacks. Record a GIF, "
                "or install PyAV's own wheel (pip install --force-reinstall --only-binary av av)"
            )
        self._container = av.open(file, "w", format="mp4", container_options=_SURVIVABLE)
        self._stream = self._container.add_stream(_ENCODER, rate=rate, options=dict(_OPTIONS))
        context = self._stream.codec_context
        (context.width, context.height), context.pix_fmt = size, "yuv420p"
        context.colorspace = context.color_primaries = _BT709
        context.color_trc = _SRGB_CURVE
        self._converter = VideoReformatter()
        self._rate, self._last_keyframe = rate, 0

    def add(self, frame: av.VideoFrame, number: int) -> None:
        frame = self._converter.reformat(
            frame, format="yuv420p", dst_colorspace=Colorspace.ITU709, interpolation="AREA"
        )
        frame.pts, frame.time_base = number, Fraction(1, self._rate)
        # Add a keyframe each second. Counting frames would not do, as a busy window skips some.
        if number - self._last_keyframe >= self._rate:
            frame.pict_type, self._last_keyframe = av.video.frame.PictureType.I, number
        self._mux(frame)

    def close(self) -> None:
        with self._container:
            self._mux(None)

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = 1
            self._container.mux(packet)


def defragment(path: Path) -> None:
    """Rewrite a finished MP4 with its index in front, which slide programs need."""
    with replacing(path) as draft, path.open("rb") as file, av.open(file, "r") as source:
        options = {"movflags": "faststart"}
        with av.open(str(draft.absolute()), "w", format="mp4", container_options=options) as target:
            stream = target.add_stream_from_template(source.streams.video[0])
            for packet in source.demux():
                if packet.dts is not None:
                    packet.stream = stream
                    target.mux(packet)


class Gif:
    def __init__(self, file: LazyFile, size: Size, rate: int, theme: Theme) -> None:
        self._container = av.open(file, "w", format="gif", container_options={"flush_packets": "1"})
        self._stream = self._container.add_stream("gif", rate=rate)
        context = self._stream.codec_context
        (context.width, context.height), context.pix_fmt = size, "pal8"
        self._time_base = Fraction(1, rate)
        # One palette for the whole clip lets each frame store only what changed.
        graph = self._graph = Graph()
        swatches = av.VideoFrame.from_ndarray(_swatches(theme), format="rgb24")
        self._frames = self._source(size, "bgr0")
        colors = self._source((swatches.width, swatches.height), "rgb24")
        generate, use = graph.add("palettegen"), graph.add("paletteuse", "dither=none")
        colors.link_to(generate)
        self._frames.link_to(use, 0, 0)
        generate.link_to(use, 0, 1)
        self._sink = graph.add("buffersink")
        use.link_to(self._sink)
        graph.configure()
        swatches.pts = 0
        colors.push(swatches)
        colors.push(None)

    def add(self, frame: av.VideoFrame, number: int) -> None:
        frame.pts, frame.time_base = number, self._time_base
        self._frames.push(frame)
        self._drain()

    def close(self) -> None:
        with self._container:
            self._frames.push(None)
            self._drain()
            self._container.mux(self._stream.encode(None))

    def _source(self, size: Size, pixels: str) -> FilterContext:
        return self._graph.add_buffer(
            width=size[0], height=size[1], format=av.VideoFormat(pixels), time_base=self._time_base
        )

    def _drain(self) -> None:
        with suppress(av.BlockingIOError, av.EOFError):
            while isinstance(frame := self._sink.pull(), av.VideoFrame):
                self._container.mux(self._stream.encode(frame))


def _swatches(theme: Theme) -> NDArray[np.uint8]:
    """Return pixels to make a palette from: the theme's colours, repeated, and blends of them."""
    surfaces = theme.background, theme.panel, theme.raised, theme.floor, theme.line, theme.wall
    inks = theme.text, theme.muted, theme.accent, theme.good, theme.bad, theme.mark, theme.trash
    inks_and_agents = (*inks, theme.heat, *dict.fromkeys((*theme.agents, *theme.boards)))
    blends = [mix(theme.floor, ink, step / 16) for ink in inks_and_agents for step in range(16)]
    blends += [mix(theme.on_color, ink, step / 4) for ink in inks_and_agents for step in range(4)]
    blends += [mix(theme.panel, ink, 0.17 * step) for ink in theme.boards for step in (1, 2)] * 4
    blends += [mix(theme.background, theme.floor, step / 8) for step in range(8)] * 8
    return np.array([[*blends, *(surfaces + inks_and_agents) * 200]], np.uint8)
