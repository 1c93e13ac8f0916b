"""Bars show what an agent believes each goal costs the group, and which goal it aims for."""

import math
from functools import partial

from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.drawing.theme import mix
from sim.engine.layout import NONE, agent_label
from sim.learners.contract.explanations import Aim, number
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation

_ROW = 17


def weighed_aims(simulation: Simulation) -> dict[int, Aim]:
    """Return the aims of the agents whose learners keep a cost for each goal."""
    aims = {}
    for agent, turn in enumerate(simulation.turns):
        if turn.chooser == turn.learner and turn.aim != NONE:
            explain = partial(simulation.memory(agent).explain_aim, simulation.world, turn.aim)
            aim = result_or_error(simulation.learner(agent).name, explain)
            if isinstance(aim, Aim) and aim.w:
                aims[agent] = aim
    return aims


def draw_aims(canvas: Canvas, box: Box, aims: dict[int, Aim], first: int, cost: str) -> None:
    """Draw as many agents as there is room for, from `first` on."""
    if box.height >= 4 * _ROW:
        footer, box = box.cut_bottom(_ROW)
        words = f"w: how the group fared ({cost}). The least wins."
        canvas.text_or_hint(words, footer, BODY, canvas.theme.muted)
    order = sorted(aims, key=lambda agent: agent < first)
    rows = max(int(box.height // _ROW) - 1, 1)
    shown = sorted(order[: 2 if len(aims[order[0]].w) <= rows else 1])
    every = [0.0, *(w for agent in shown for w in aims[agent].w.values())]
    for agent, slot in zip(shown, box.columns(len(shown), 22), strict=True):
        _draw_aim(canvas, slot, agent, aims[agent], rows, (min(every), max(every)))


def _draw_aim(
    canvas: Canvas, box: Box, agent: int, aim: Aim, rows: int, reach: tuple[float, float]
) -> None:
    theme, color = canvas.theme, canvas.theme.agents[agent]
    row, box = box.cut_top(_ROW + 1)
    low, span = reach[0], reach[1] - reach[0] or 1
    verb = "aims for" if aim.w.get(aim.goal) == min(aim.w.values()) else "this time tries"
    canvas.text(f"{agent_label(agent)} {verb} {aim.goal}", row, STRONG, color)
    canvas.regions.append(Region(row, f"{agent_label(agent)} aims for {aim.goal}, {aim.reason}."))
    goals = list(aim.w)
    if len(goals) > 2 * rows:  # There is room only for the aim and the cheapest goals.
        kept = sorted(goals, key=lambda goal: (goal != aim.goal, aim.w[goal]))[: 2 * rows]
        goals = [goal for goal in goals if goal in kept]
    columns = box._replace(height=rows * _ROW).columns(math.ceil(len(goals) / rows), 22)
    names = max(map(canvas.width_of, goals))
    for goal, slot in zip(
        goals, (each for part in columns for each in part.rows(rows)), strict=False
    ):
        w, chosen = aim.w[goal], goal == aim.goal
        canvas.regions.append(Region(slot, f"w of {goal}: {number(w, 10)}"))
        name, slot = slot.cut_left(min(names, slot.width / 2), 8)
        value, slot = slot.cut_right(40, 4)
        canvas.text(goal, name, BODY, theme.text if chosen else theme.muted)
        digits = f"{w:z,.{0 if span >= 100 else 1}f}".replace("-", "−")
        canvas.text(
            digits, value, STRONG if chosen else BODY, theme.text if chosen else theme.muted, RIGHT
        )
        fill = color if chosen else mix(theme.panel, color, 0.35)
        track = Box.around(slot.center, slot.width, 10)
        canvas.rect(track, theme.raised, 5)
        left = track.at((min(w, 0) - low) / span, 0)[0]
        canvas.rect(track._replace(x=left, width=track.width * abs(w) / span), fill, 5)
