"""This dialog picks a saved run, a drawing, a scenario or a storyboard."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from render.dialogs.base import Dialog
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, SMALL
from render.drawing.widgets import Button
from sim.storage.opening import describe_saved
from sim.support.errors import UserError, within
from sim.support.input_files import RUN_SUFFIX

_ROW = 32


class Item(NamedTuple):
    path: Path
    label: str
    changed: str  # empty for a folder


@lru_cache(maxsize=256)
def _about(run: Item) -> str:
    try:
        return " ".join(describe_saved(run.path).split())
    except UserError:
        return ""  # opening it will say what is wrong


class OpenDialog(Dialog):
    title = "Open a run, a scenario or a storyboard"
    command = "open"
    size = 900, 600

    def __init__(self, places: dict[str, Path], open_file: Callable[[Path], None]) -> None:
        self._places, self._open_file = places, open_file
        self._chosen = 0
        self._visit(next(place for place in self._places.values() if place.is_dir()))

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme = canvas.theme
        row, box = box.cut_top(widgets.BUTTON_HEIGHT, 8)
        places = [
            Button(
                name, action=partial(self._visit, place), active=place.absolute() == self._folder
            )
            for name, place in self._places.items()
        ]
        row = widgets.button_row(canvas, row, places)
        canvas.text(str(self._folder), row, SMALL, theme.muted, RIGHT)
        footer, box = box.cut_bottom(20, 4)
        more = (
            f"{len(self._items) - 1:,} here; the wheel scrolls. "
            if len(self._items) > box.height // _ROW
            else ""
        )
        canvas.text(
            f"{more}↑, ↓ or a letter chooses; Enter opens; Backspace goes up.",
            footer,
            SMALL,
            theme.muted,
        )
        canvas.regions.append(Region(box, wheel=self._scroll))
        for place, row in widgets.scrolled_rows(canvas, box, _ROW, len(self._items), self._chosen):
            item = self._items[place]
            if place == self._chosen:
                canvas.rect(row, theme.raised, 6)
            widgets.list_row(canvas, row, "", partial(self._open, item))
            changed, name = row.inset(10, 0).cut_right(130, 10)
            used = canvas.text(item.label, name, BODY, theme.text if item.changed else theme.accent)
            about = name.cut_left(used.width, 14)[1]
            if item.path.suffix.lower() == RUN_SUFFIX and about.width > 60:
                canvas.text(_about(item), about, SMALL, theme.muted)
            canvas.text(item.changed, changed, SMALL, theme.muted, RIGHT)
        if len(self._items) == 1:
            canvas.text("Nothing here yet.", box, BODY, theme.muted, CENTER)

    def takes(self, key: str, typed: str) -> bool:
        if key in ("Up", "Down"):
            self._scroll((0, 0), 1 if key == "Up" else -1)
        elif key == "Enter":
            self._open(self._items[self._chosen])
        elif key == "Backspace":
            self._visit(self._folder.parent)
        elif typed.isalnum():
            places = [*range(self._chosen + 1, len(self._items)), *range(self._chosen)]
            named = (
                each for each in places if self._items[each].label.lower().startswith(typed.lower())
            )
            self._chosen = next(named, self._chosen)
        return key != "Esc" and not key.startswith("Ctrl+")

    def _scroll(self, point: Point, notches: float) -> None:
        self._chosen = min(max(self._chosen - round(notches), 0), len(self._items) - 1)

    def _open(self, item: Item) -> None:
        (self._open_file if item.changed else self._visit)(item.path)

    def _visit(self, folder: Path) -> None:
        folder = folder.absolute()
        with within(folder):
            paths = sorted(folder.iterdir()) if folder.exists() else []
        folders, files = [], []
        for path in (path for path in paths if not path.name.startswith(".")):
            with suppress(OSError):  # such as a broken link
                if path.is_dir():
                    folders.append(Item(path, f"{path.name}/", ""))
                elif path.suffix.lower() in (RUN_SUFFIX, ".toml"):
                    changed = datetime.fromtimestamp(path.stat().st_mtime)
                    files.append(Item(path, path.name, f"{changed:%Y-%m-%d %H:%M:%S}"))
        files.sort(key=lambda item: item.changed, reverse=True)
        self._items = [Item(folder.parent, "↑ the folder above", ""), *files, *folders]
        self._folder, self._chosen = folder, int(bool(files))
