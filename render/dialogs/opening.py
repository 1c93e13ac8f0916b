"""These dialogs choose what to run next: a scenario from the gallery, or a file."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from render.board.board import draw_map
from render.board.geometry import Geometry
from render.board.ledger import draw_ledger
from render.dialogs.base import Dialog, ListDialog
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas
from render.drawing.text import BODY, SMALL, STRONG
from render.state.trail import Motion
from render.state.view import Camera
from render.worlds.built_in import look_of
from sim.plugins.plugin import WorldPlugin
from sim.running.simulation import Simulation
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import describe_saved
from sim.support.errors import UserError, within
from sim.support.files import RUN_SUFFIX
from sim.worlds.contract.mapless import has_map

_ROW = 32


class GalleryDialog(Dialog):
    title = "Gallery"
    command = "gallery"

    def __init__(self, start: Callable[[Scenario], None], worlds: Iterable[WorldPlugin]) -> None:
        self._start = start
        self._scenarios = [load_scenario(name) for name in built_in_scenarios()]
        self._scenarios += [default_scenario(each) for each in worlds if not each.built_in]
        # Show each as an episode starts, because the rules put down some of the things.
        self._worlds = [Simulation(each).world for each in self._scenarios]

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        across = math.ceil(len(self._scenarios) / 2)
        cards = [card for row in box.rows(2, 10) for card in row.columns(across, 10)]
        abouts = [each.description or each.world_plugin.idea for each in self._scenarios]
        lines = max(len(canvas.wrap(each, cards[0].width - 24, SMALL)) for each in abouts)
        height = min(25 + lines * SMALL.line_height, cards[0].height - 60)
        for number, (scenario, card) in enumerate(zip(self._scenarios, cards, strict=False), 1):
            border = canvas.theme.accent if canvas.hovering(card) else canvas.theme.line
            canvas.rect(card, canvas.theme.panel, 10, border)
            widgets.hotspot(canvas, card, "", partial(self._start, scenario))
            words, picture = card.inset(12, 10).cut_bottom(height, 6)
            world = self._worlds[number - 1]
            geometry = Geometry(picture, world.plan.layout, Camera(), canvas.scale)
            if has_map(type(world)):
                draw_map(canvas, geometry, look_of(type(world)), world.contents)
            else:
                draw_ledger(canvas, picture, world, Motion())
            name, words = words.cut_top(22, 3)
            name = widgets.key_cap(canvas, name, str(number)) if number < 10 else name
            canvas.text(scenario.name, name, STRONG)
            canvas.paragraph(abouts[number - 1], words, SMALL, canvas.theme.muted)

    def takes(self, key: str, typed: str) -> bool:
        if key.isdigit() and 0 < int(key) <= len(self._scenarios):
            self._start(self._scenarios[int(key) - 1])
        return super().takes(key, typed)


class _FileRow(NamedTuple):
    path: Path
    label: str
    changed: str  # the file's date and time; empty for a folder


@lru_cache(maxsize=256)
def _about(run: _FileRow) -> str:
    try:
        return " ".join(describe_saved(run.path).split())
    except UserError:
        return ""  # Opening the file will say what is wrong with it.


class OpenDialog(ListDialog):
    title = "Open a run, a scenario or a storyboard"
    command = "open"
    size = 900, 600

    def __init__(self, places: dict[str, Path], open_file: Callable[[Path], None]) -> None:
        self._places, self._open_file = places, open_file
        self._visit(next(place for place in places.values() if place.is_dir()))

    @property
    def items(self) -> list[_FileRow]:
        return self._items

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, items = canvas.theme, self._items
        row, box = box.cut_top(widgets.BUTTON_HEIGHT, 8)
        places = {name: place.absolute() for name, place in self._places.items()}
        row = widgets.button_row(canvas, row, widgets.choices(places, self._folder, self._visit))
        canvas.text(str(self._folder), row, SMALL, theme.muted, RIGHT)
        footer, box = box.cut_bottom(20, 4)
        words = "↑, ↓ or a letter chooses; Enter opens; Backspace goes up."
        if len(items) > box.height // _ROW:
            words = f"{len(items) - 1:,} here; the wheel scrolls. {words}"
        canvas.text(words, footer, SMALL, theme.muted)
        for number, row in self.rows(canvas, box, _ROW):
            item = items[number]
            widgets.list_row(canvas, row, "", partial(self._open, item))
            changed, name = row.inset(10, 0).cut_right(130, 10)
            used = canvas.text(item.label, name, BODY, theme.text if item.changed else theme.accent)
            about = name.cut_left(used.width, 14)[1]
            if item.path.suffix.lower() == RUN_SUFFIX and about.width > 60:
                canvas.text(_about(item), about, SMALL, theme.muted)
            canvas.text(item.changed, changed, SMALL, theme.muted, RIGHT)
        if len(items) == 1:
            canvas.text("Nothing here yet.", box, BODY, theme.muted, CENTER)

    def takes(self, key: str, typed: str) -> bool:
        if key == "Backspace":
            self._visit(self._folder.parent)
        elif not self.takes_list_key(key) and typed.isalnum():
            labels = [item.label.lower() for item in self._items]
            order = [*range(self.chosen + 1, len(labels)), *range(self.chosen)]
            matches = (each for each in order if labels[each].startswith(typed.lower()))
            self.choose(next(matches, self.chosen))
        return key != "Esc" and not key.startswith("Ctrl+")

    def enter(self, number: int) -> None:
        self._open(self._items[number])

    def _open(self, item: _FileRow) -> None:
        (self._open_file if item.changed else self._visit)(item.path)

    def _visit(self, folder: Path) -> None:
        folder = folder.absolute()
        with within(folder):
            paths = sorted(folder.iterdir()) if folder.exists() else []
        folders, files = [], []
        for path in (path for path in paths if not path.name.startswith(".")):
            with suppress(OSError):  # such as a broken link
                if path.is_dir():
                    folders.append(_FileRow(path, f"{path.name}/", ""))
                elif path.suffix.lower() in (RUN_SUFFIX, ".toml"):
                    changed = datetime.fromtimestamp(path.stat().st_mtime)
                    files.append(_FileRow(path, path.name, f"{changed:%Y-%m-%d %H:%M:%S}"))
        files.sort(key=lambda item: item.changed, reverse=True)
        self._items = [_FileRow(folder.parent, "↑ the folder above", ""), *files, *folders]
        self._folder = folder
        self.choose(1 if files else 0)
