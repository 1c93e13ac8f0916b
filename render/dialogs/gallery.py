"""This dialog shows the built-in scenarios as pictures to pick from."""

import math
from collections.abc import Callable
from functools import partial

from render.board.board import draw_map
from render.board.geometry import Geometry
from render.dialogs.base import Dialog
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import SMALL, STRONG
from render.drawing.widgets import Button
from render.session.view import Camera
from sim.plugins.built_in import WORLDS
from sim.scenarios.reading import built_in_scenarios, load_scenario
from sim.scenarios.scenario import Scenario


class GalleryDialog(Dialog):
    title = "Gallery"
    command = "gallery"

    def __init__(self, start: Callable[[Scenario], None]) -> None:
        self._start = start
        names = sorted(built_in_scenarios(), key=lambda name: name not in WORLDS)
        self._scenarios = [load_scenario(name) for name in names]

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        across = math.ceil(len(self._scenarios) / 2)
        cards = [card for row in box.rows(2, 10) for card in row.columns(across, 10)]
        for number, (scenario, card) in enumerate(zip(self._scenarios, cards, strict=False), 1):
            border = canvas.theme.accent if canvas.hovering(card) else canvas.theme.line
            canvas.rect(card, canvas.theme.panel, 10, border)
            canvas.regions.append(Button("", action=partial(self._start, scenario)).region(card))
            words, picture = card.inset(12, 10).cut_bottom(76, 6)
            draw_map(
                canvas, Geometry(picture, scenario.map, Camera(), canvas.scale), scenario.world_name
            )
            name, words = words.cut_top(22, 3)
            canvas.text(scenario.name, widgets.key_cap(canvas, name, str(number)), STRONG)
            canvas.paragraph(scenario.description, words, SMALL, canvas.theme.muted)

    def takes(self, key: str, typed: str) -> bool:
        if key.isdigit() and 0 < int(key) <= len(self._scenarios):
            self._start(self._scenarios[int(key) - 1])
        return super().takes(key, typed)
