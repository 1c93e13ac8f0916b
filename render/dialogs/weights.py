"""This dialog sets how much each agent counts each other's reward (Mabu's relationships)."""

from collections.abc import Callable
from functools import partial

from render.commands.edits import Edits
from render.dialogs.base import Dialog, draw_footer
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import STRONG
from render.drawing.theme import mix
from render.panels.debug.strategy import StrategyPad
from render.state.view import View
from render.worlds.colors import agent_colors
from sim.engine.layout import agent_label, own_party
from sim.history.comparison import Comparison
from sim.inspection.present.choices import party_labels
from sim.inspection.replays.budget import agents_on_show
from sim.inspection.wording import possessive

_NOTCHES = 10  # A dragged weight is rounded to tenths.
_LARGEST_CELL = 150, 64


class WeightsDialog(Dialog):
    title = "Who counts whose reward"
    command = "weights"
    size = 1100, 520

    def __init__(
        self, run: Comparison, view: View, edits: Edits, choose: Callable[[str], None]
    ) -> None:
        self._run, self._view, self._edits, self._choose = run, view, edits, choose

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, simulation = canvas.theme, self._run.simulation
        words = (
            "An agent learns from the sum of its row's weights × those agents' rewards. "
            "Drag across a cell, from −1 at its left to 1 at its right. T then trains."
        )
        if simulation.scenario.is_crowd:
            words = (
                "In a crowd, an agent has one weight on its own reward and one on all the others'. "
                "Drag across a cell to change the chosen agent's, from −1 to 1."
            )
        box = draw_footer(canvas, box, words)
        pad, box = box.cut_left(box.width * 0.3, 20)
        strategy = StrategyPad(simulation, self._view.agent, self._choose, self._edits.set_stance)
        strategy.draw(canvas, pad)
        agents, colors = (
            agents_on_show(simulation, self._view.agent),
            agent_colors(theme, simulation),
        )
        owners = [possessive(each) for each in party_labels(simulation, self._view.agent)]
        inks = (colors[agents[0]], theme.text) if simulation.scenario.is_crowd else colors
        count = len(owners)
        width, height = _LARGEST_CELL[0] * count + 30, _LARGEST_CELL[1] * len(agents) + 30
        box = Box.around(box.center, min(box.width, width), min(box.height, height))
        head, box = box.cut_top(26, 4)
        for other, cell in enumerate(head.cut_left(30)[1].columns(count, 4)):
            canvas.text(f"{owners[other]} reward", cell, STRONG, inks[other], CENTER)
        for agent, row in zip(agents, box.rows(len(agents), 4), strict=True):
            mark, row = row.cut_left(24, 6)
            widgets.badge(canvas, mark.center, 24, agent, colors[agent])
            for other, cell in enumerate(row.columns(count, 4)):
                self._draw_cell(canvas, cell, agent, other, owners[other])

    def _draw_cell(self, canvas: Canvas, cell: Box, agent: int, other: int, owner: str) -> None:
        theme, weight = canvas.theme, self._run.simulation.weights(agent)[other]
        is_own = other == own_party(agent, len(self._run.simulation.agents))
        border = theme.muted if is_own else None
        canvas.rect(cell, theme.raised, 6, theme.accent if canvas.hovering(cell) else border)
        track = cell.inset(4)
        left = track.at(0.5 + min(weight, 0) / 2, 0)[0]
        bar = track._replace(x=left, width=track.width * abs(weight) / 2)
        canvas.rect(bar, mix(theme.raised, theme.good if weight > 0 else theme.bad, 0.4), 3)
        canvas.label(f"{weight:z.2f}".replace("-", "−"), cell.center, STRONG)
        whose = "its own" if is_own else owner
        hint = f"How much {agent_label(agent)} counts {whose} reward"
        drag = partial(self._drag, cell.inset(8), agent, other)
        canvas.regions.append(Region(cell, hint, drag=drag))

    def _drag(self, track: Box, agent: int, other: int, point: Point, continuing: bool) -> None:
        weight = round((2 * track.fractions(point)[0] - 1) * _NOTCHES) / _NOTCHES
        self._edits.set_weight(agent, other, weight, continuing)
