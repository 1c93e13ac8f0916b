"""A geometry says where each cell of a map is drawn, given a box and a camera."""

import math
from collections.abc import Iterator, Sequence

from render.drawing.box import Box, Point
from render.state.view import Camera
from sim.engine.grid import position
from sim.engine.layout import is_crowd
from sim.worlds.contract.maps import Map, Position

_LARGEST_CELL = 120
_CLOSEST = 0.45  # Zoomed in, a cell may fill this share of the room.
_LEAST_WHOLE = 2  # Cells of fewer pixels than this are not rounded to whole pixels.
_LEAST_FIGURE = 17  # On a large map, an agent is drawn larger than its cell so that it shows.
_LEAST_IN_CROWD = 8


def cell_size(box: Box, layout: Map, largest: float = _LARGEST_CELL) -> float:
    return min(box.width / layout.width, box.height / layout.height, largest)


class Geometry:
    def __init__(
        self, box: Box, layout: Map, camera: Camera, scale: float, largest: float = _LARGEST_CELL
    ) -> None:
        """Fit the map to the box, with cells of at most `largest` until the camera zooms in."""
        self.room, self.layout, self.camera = box, layout, camera
        self._fitted = cell_size(box, layout, largest)
        self._closest = max(largest, min(box.width, box.height) * _CLOSEST)
        self.size, left, top = self._framing(camera, scale)  # `size` is that of a cell.
        self.pitch = round(self.size * scale, 6)  # pixels from one cell to the next
        self.pixels = max(1, round(self.pitch))  # the side of a cell's picture
        self.shrunk = self.pitch < _LEAST_WHOLE
        least = _LEAST_IN_CROWD if is_crowd(len(layout.starts)) else _LEAST_FIGURE
        self.figure = max(self.size, least)  # the size of an agent
        width, height = layout.width * self.size, layout.height * self.size
        # `whole` is the box of the whole map, and `window` is the part of it that can be seen.
        self.whole = Box(round(left * scale) / scale, round(top * scale) / scale, width, height)
        self.window = _overlap(Box(left, top, width, height).inset(-1), box)
        self.rows = self._visible(self.whole.y, box.y, box.bottom, layout.height)
        self.columns = self._visible(self.whole.x, box.x, box.right, layout.width)

    def center(self, row: float, column: float) -> Point:
        return self.whole.x + (column + 0.5) * self.size, self.whole.y + (row + 0.5) * self.size

    def center_of(self, cell: int) -> Point:
        return self.center(*position(cell))

    @property
    def visible(self) -> tuple[slice, slice]:
        """Return the part of an array of (rows, columns) that is on show."""
        return slice(self.rows.start, self.rows.stop), slice(self.columns.start, self.columns.stop)

    def shows(self, row: int, column: int) -> bool:
        return row in self.rows and column in self.columns

    def cell_under(self, point: Point) -> Position | None:
        row = math.floor((point[1] - self.whole.y) / self.size)
        column = math.floor((point[0] - self.whole.x) / self.size)
        return (row, column) if self.shows(row, column) else None

    def cells_under(self, label: Box) -> set[Position | None]:
        """Return the cells that a label covers. None stands for any place outside the map."""
        inner = label.inset(2)
        return {self.cell_under(inner.at(part / 4, down)) for part in range(5) for down in (0, 1)}

    def places_beside(
        self, center: Point, label: Box, gap: float, sides: Sequence[Point], taken: list[Box]
    ) -> Iterator[Box]:
        """Yield the places for a label on these sides of an agent, except those already taken."""
        across, down = (self.figure + label.width) / 2 + gap, (self.figure + label.height) / 2 + gap
        for right, below in sides:
            middle = center[0] + right * across, center[1] + below * down
            place = Box.around(middle, label.width, label.height).kept_in(self.window)
            if not any(map(place.overlaps, taken)):
                yield place

    def zoom(self, point: Point, notches: float) -> None:
        """Zoom by some notches of the wheel. The place under `point` stays where it is."""
        wanted, self.camera.before = self.camera.zoom * 1.25 ** min(notches, 20), None
        zoom = min(max(wanted, 1), self._closest / self._fitted)
        anchor, middle = self.whole.fractions(point), self.whole.fractions(self.room.center)
        ratio = self.camera.zoom / zoom
        across, down = (a + (m - a) * ratio for a, m in zip(anchor, middle, strict=True))
        self.camera.zoom, self.camera.center = zoom, (across, down)

    def pan(self, grabbed: Point, point: Point) -> None:
        """Bring the place at the `grabbed` fractions of the map under `point`."""
        across = grabbed[0] + (self.room.center[0] - point[0]) / self.whole.width
        down = grabbed[1] + (self.room.center[1] - point[1]) / self.whole.height
        self.camera.center, self.camera.follows = (across, down), False
        self.camera.before = None

    def zoom_to(self, size: float) -> None:
        """Ease in until a cell has at least this size."""
        self.camera.begin_move()
        self.camera.zoom = max(self.camera.zoom, size / self._fitted)

    def _framing(self, camera: Camera, scale: float) -> tuple[float, float, float]:
        """Return the size of a cell, and where the map's left and top edges are."""
        box, wanted = self.room, min(self._fitted * camera.zoom, self._closest) * scale
        # At rest, a whole number of pixels keeps every tile alike and sharp.
        size = (max(wanted, 0.01) if wanted < _LEAST_WHOLE else int(wanted)) / scale
        left = _origin(box.x, box.width, self.layout.width * size, camera.center[0])
        top = _origin(box.y, box.height, self.layout.height * size, camera.center[1])
        if not camera.before:
            return size, left, top
        start, share = self._framing(camera.before, scale), camera.eased
        if not math.isclose(ratio := size / start[0], 1):  # Zooming looks even at a steady ratio.
            share = (ratio**share - 1) / (ratio - 1)
        size, left, top = (
            a + (b - a) * share for a, b in zip(start, (size, left, top), strict=True)
        )
        return size, left, top

    def _visible(self, origin: float, start: float, end: float, count: int) -> range:
        first = math.floor((start - origin) / self.size)
        return range(max(first, 0), min(math.ceil((end - origin) / self.size), count))


def _overlap(one: Box, other: Box) -> Box:
    left, top = max(one.x, other.x), max(one.y, other.y)
    return Box(left, top, min(one.right, other.right) - left, min(one.bottom, other.bottom) - top)


def _origin(start: float, room: float, length: float, center: float) -> float:
    if length <= room:
        return start + (room - length) / 2
    return min(start, max(start + room - length, start + room / 2 - center * length))
