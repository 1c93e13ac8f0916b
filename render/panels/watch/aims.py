"""A learner that keeps a cost for each goal has those costs drawn as bars, with its aim."""

import math
from functools import partial

from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.drawing.theme import mix
from sim.engine.layout import NONE, agent_label
from sim.inspection.present.reasons import nearest_goal
from sim.learners.contract.explanations import Aim, number
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld

_AIM_ROW = 17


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


def draw_aims(canvas: Canvas, box: Box, aims: dict[int, Aim], first: int, world: AnyWorld) -> None:
    """Draw what each goal costs the group, for as many agents as fit, from `first` on."""
    order = sorted(aims, key=lambda agent: agent < first)
    if box.height >= 4 * _AIM_ROW:
        footer, box = box.cut_bottom(2 * _AIM_ROW + 2)
        canvas.paragraph(_why(aims, order, world), footer)
    rows = max(int(box.height // _AIM_ROW) - 1, 1)
    shown = sorted(order[: 2 if len(aims[order[0]].w) <= rows else 1])
    every = [0.0, *(w for agent in shown for w in aims[agent].w.values())]
    for agent, slot in zip(shown, box.columns(len(shown), 22), strict=True):
        _draw_aim(canvas, slot, agent, aims[agent], rows, (min(every), max(every)))


def _why(aims: dict[int, Aim], order: list[int], world: AnyWorld) -> str:
    """Say why an agent prefers a farther goal to its nearest, or else what the bars mean."""
    cost = world.cost_name
    for agent in order:
        w, near = aims[agent].w, nearest_goal(world, agent)
        best = min(w, key=w.__getitem__)
        # A w of 0 may only mean that the goal has not been tried yet.
        if near and all(w.values()) and round(w[best], 1) < round(w[near], 1):
            who = agent_label(agent)
            return (
                f"{who} yields {near}, its nearest. It has learned that the group needs "
                f"{w[near]:,.1f} {cost} if {who} goes there, and only {w[best]:,.1f} with {best}."
            )
    return (
        f"Each bar is w: what the group's episodes came to with that aim ({cost}). Least is best."
    )


def _draw_aim(
    canvas: Canvas, box: Box, agent: int, aim: Aim, rows: int, reach: tuple[float, float]
) -> None:
    theme, color = canvas.theme, canvas.theme.agents[agent]
    row, box = box.cut_top(_AIM_ROW + 1)
    low, span = reach[0], reach[1] - reach[0] or 1
    verb = "aims for" if aim.w.get(aim.goal) == min(aim.w.values()) else "this time tries"
    canvas.text(f"{agent_label(agent)} {verb} {aim.goal}", row, STRONG, color)
    canvas.regions.append(Region(row, f"{agent_label(agent)} aims for {aim.goal}, {aim.reason}."))
    goals = list(aim.w)
    if len(goals) > 2 * rows:  # There is room only for the aim and the cheapest goals.
        kept = sorted(goals, key=lambda goal: (goal != aim.goal, aim.w[goal]))[: 2 * rows]
        goals = [goal for goal in goals if goal in kept]
    columns = box._replace(height=rows * _AIM_ROW).columns(math.ceil(len(goals) / rows), 22)
    names = max(map(canvas.width_of, goals))
    slots = (each for column in columns for each in column.rows(rows))
    for goal, slot in zip(goals, slots, strict=False):
        w, chosen = aim.w[goal], goal == aim.goal
        canvas.regions.append(Region(slot, f"w of {goal}: {number(w, 10)}"))
        name, slot = slot.cut_left(min(names, slot.width / 2), 8)
        value, slot = slot.cut_right(40, 4)
        ink = theme.text if chosen else theme.muted
        canvas.text(goal, name, BODY, ink)
        digits = f"{w:z,.{0 if span >= 100 else 1}f}".replace("-", "−")
        canvas.text(digits, value, STRONG if chosen else BODY, ink, RIGHT)
        fill = color if chosen else mix(theme.panel, color, 0.35)
        track = Box.around(slot.center, slot.width, 10)
        canvas.rect(track, theme.raised, 5)
        left = track.at((min(w, 0) - low) / span, 0)[0]
        canvas.rect(track._replace(x=left, width=track.width * abs(w) / span), fill, 5)
