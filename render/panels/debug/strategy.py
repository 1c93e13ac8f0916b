"""The strategy pad sets how much an agent counts its own reward, and how much the others'."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from render.commands.table import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas, Region
from render.drawing.text import SMALL, Style
from render.drawing.theme import Color
from render.worlds.colors import agent_colors
from sim.engine.layout import ITSELF, OTHERS, agent_label
from sim.history.set_ups import strategy_word
from sim.running.simulation import Simulation
from sim.strategies.weights import SELFISH, STRATEGIES, Stance

_SNAP = 0.12  # A drag that comes this near to a named strategy lands on it.
_NOTCHES = 20  # between a weight of 0 and one of 1
_WHOLE_CROWD = 24  # the size of its disc
_AXIS = Style(11)


@dataclass
class StrategyPad:
    simulation: Simulation
    agent: int
    choose: Callable[[str], None]  # a named strategy
    set_stance: Callable[[Stance, bool], None]

    def draw_panel(self, canvas: Canvas, box: Box) -> None:
        """Draw the pad in a panel of its own."""
        _, body = widgets.heading(canvas, widgets.panel(canvas, box), "Strategy")
        self.draw(canvas, body.inset(-4, 0))

    def draw(self, canvas: Canvas, box: Box) -> None:
        theme, colors = canvas.theme, agent_colors(canvas.theme, self.simulation)
        footer, box = box.cut_bottom(22, 0)
        menu = command_button("strategies", "Pick")
        footer = widgets.button_row(canvas, footer, [menu], from_right=True)
        if adaptation := self.simulation.adaptation(self.agent):
            row, box = box.cut_bottom(16)
            canvas.text(f"{adaptation} sets the weights", row, SMALL, theme.text, CENTER)

        side = min(box.width - 16, box.height - 56)
        pad = Box.around(box.center, side, side)
        canvas.rect(pad, theme.floor, 4)
        canvas.line([pad.at(0, 0.5), pad.at(1, 0.5)], theme.line)
        canvas.line([pad.at(0.5, 0), pad.at(0.5, 1)], theme.line)
        hint = "Drag to set how much an agent cares for its own reward, and for the others'"
        canvas.regions.append(Region(pad.inset(-10), hint, drag=partial(self._drag, pad)))
        draw = self._draw_crowd if self.simulation.scenario.is_crowd else self._draw_agents
        draw(canvas, pad, colors)
        own, others = self.simulation.stance(self.agent)
        words = f"{agent_label(self.agent)}: own {own:.2g}, others {others:.2g}"
        canvas.text_or_hint(words.replace("-", "−"), footer, SMALL, colors[self.agent])

    def _draw_agents(self, canvas: Canvas, pad: Box, colors: Sequence[Color]) -> None:
        stances = [self.simulation.stance(agent) for agent in range(len(self.simulation.agents))]
        for agent, stance in enumerate(stances):
            canvas.line([pad.center, _spot(pad, stance)], colors[agent], 2)
        self._draw_names(canvas, pad, Counter(stances))
        for agent, stance in enumerate(stances):
            # Agents with the same strategy line up towards the middle, so that each can be seen.
            x, y = _spot(pad, stance)
            x += (-16 if stance.own >= 0 else 16) * stances[:agent].count(stance)
            widgets.badge(canvas, (x, y), 17, agent)

    def _draw_crowd(self, canvas: Canvas, pad: Box, colors: Sequence[Color]) -> None:
        """Draw a disc for each place on the pad, whose area is the share of the crowd there."""
        weights = self.simulation.state.present("weights")[:, [ITSELF, OTHERS]]
        stances = list(map(Stance._make, ((weights * _NOTCHES).round() / _NOTCHES).tolist()))
        counts = Counter(zip(stances, colors, strict=False))
        for (stance, color), count in counts.most_common():
            size = max(_WHOLE_CROWD * math.sqrt(count / len(stances)), 5)
            canvas.shape(shapes.disc, _spot(pad, stance), size, color)
        self._draw_names(canvas, pad, Counter(stances))
        stance, color = self.simulation.stance(self.agent), colors[self.agent]
        canvas.line([pad.center, _spot(pad, stance)], color, 2)
        widgets.badge(canvas, pad.center, 20, self.agent, color)

    def _draw_names(self, canvas: Canvas, pad: Box, in_use: Counter[Stance]) -> None:
        """Name the two axes, and mark each named strategy."""
        theme, side = canvas.theme, pad.width
        upward = Box(pad.x + 4, pad.y + 16, side / 2 - 8, 14)
        canvas.text("others' reward ↑", upward, _AXIS, theme.muted, RIGHT)
        across = Box(pad.center[0], pad.bottom - 30, side / 2 - 6, 14)
        canvas.text("own reward →", across, _AXIS, theme.muted, RIGHT)
        for name, stance in STRATEGIES.items():
            x, y = _spot(pad, stance)
            in_crowd = in_use[stance] if self.simulation.scenario.is_crowd else 0
            if not in_crowd:
                canvas.shape(shapes.disc, (x, y), 7, theme.muted)
            y += -19 * stance.others if stance.others else 18 * stance.own
            wider = 6 * abs(stance.others)
            room = Box(pad.x - wider + 4, y - 8, side + 2 * wider - 8, 16)
            if not stance.others:
                room = (room.cut_right if stance.own > 0 else room.cut_left)(side / 2 - 4)[0]
            color = theme.text if stance in in_use else theme.muted
            word = strategy_word(name) if name == SELFISH else name
            word += f": {in_crowd}" if in_crowd else ""
            label = canvas.text(word, room, SMALL, color, RIGHT if stance.own > 0 else LEFT)
            hint = f"Its own reward × {stance.own:g}, and each other agent's × {stance.others:g}"
            widgets.hotspot(canvas, label, hint, partial(self.choose, name))

    def _drag(self, pad: Box, point: Point, continuing: bool) -> None:
        across, down = pad.fractions(point)
        stance = Stance(*(round(at * _NOTCHES) / _NOTCHES for at in (2 * across - 1, 1 - 2 * down)))
        named = (each for each in STRATEGIES.values() if math.dist(each, stance) <= _SNAP)
        self.set_stance(next(named, stance), continuing)


def _spot(pad: Box, stance: Stance) -> Point:
    return pad.at((1 + stance.own) / 2, (1 - stance.others) / 2)
