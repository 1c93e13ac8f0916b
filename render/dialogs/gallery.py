"""This dialog shows the built-in scenarios as pictures to pick from."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from render.board.board import draw_map
from render.board.geometry import Geometry
from render.dialogs.base import Dialog
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import SMALL, STRONG
from render.drawing.widgets import Button
from render.state.view import Camera
from render.worlds.built_in import look_of
from sim.plugins.plugin import WorldPlugin
from sim.running.simulation import Simulation
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario


class GalleryDialog(Dialog):
    title = "Gallery"
    command = "gallery"

    def __init__(self, start: Callable[[Scenario], None], worlds: Iterable[WorldPlugin]) -> None:
        self._start = start
        self._scenarios = [load_scenario(name) for name in built_in_scenarios()]
        self._scenarios += [default_scenario(each) for each in worlds if not each.built_in]
        # As an episode starts, since some things are put down by the rules.
        self._contents = [Simulation(each).world.contents for each in self._scenarios]

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        across = math.ceil(len(self._scenarios) / 2)
        cards = [card for row in box.rows(2, 10) for card in row.columns(across, 10)]
        abouts = [each.description or each.world_plugin.idea for each in self._scenarios]
        lines = max(len(canvas.wrap(each, cards[0].width - 24, SMALL)) for each in abouts)
        height = min(25 + lines * SMALL.line_height, cards[0].height - 60)
        for number, (scenario, card) in enumerate(zip(self._scenarios, cards, strict=False), 1):
            border = canvas.theme.accent if canvas.hovering(card) else canvas.theme.line
            canvas.rect(card, canvas.theme.panel, 10, border)
            canvas.regions.append(Button("", action=partial(self._start, scenario)).region(card))
            words, picture = card.inset(12, 10).cut_bottom(height, 6)
            draw_map(
                canvas,
                Geometry(picture, scenario.map, Camera(), canvas.scale),
                look_of(scenario.world_plugin.code),
                self._contents[number - 1],
            )
            name, words = words.cut_top(22, 3)
            name = widgets.key_cap(canvas, name, str(number)) if number < 10 else name
            canvas.text(scenario.name, name, STRONG)
            canvas.paragraph(abouts[number - 1], words, SMALL, canvas.theme.muted)

    def takes(self, key: str, typed: str) -> bool:
        if key.isdigit() and 0 < int(key) <= len(self._scenarios):
            self._start(self._scenarios[int(key) - 1])
        return super().takes(key, typed)
