"""This panel shows who earns how much for whom, who counts whose reward, or the agents' aims."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from render.board.figures import draw_figure
from render.board.overlays import brief
from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG, TITLE
from render.drawing.theme import mix
from render.seeds.progress import episodes_since_edit
from render.state.view import View
from render.worlds.built_in import look_of
from sim.engine.curves import Floats
from sim.engine.layout import NONE, agent_label
from sim.history.set_ups import strategy_word
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import relationships
from sim.learners.contract.explanations import Aim, number
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation

_MOST_ARROWS = 10
_THICKEST = 7
_LEAST_HEIGHT = 60  # With less, there is room only for the words.
_LABEL_HEIGHT = 16
_TITLE_WIDTH = 165
_AIM_ROW = 17


class Relation(NamedTuple):
    source: int
    target: int
    strength: float  # from 0 to 1
    words: str


class Earnings(NamedTuple):
    amounts: Floats  # by earner, then by payee
    period: str


def earnings(timeline: Timeline) -> Earnings:
    """Return the mean earnings of an episode since the last edit, or else this episode's so far."""
    simulation, since = timeline.simulation, episodes_since_edit(timeline)
    if since:
        return Earnings(simulation.state.recent_episodes(since).earned.mean(axis=0), "each episode")
    return Earnings(simulation.agents["earned"][:, : len(simulation.agents)], "so far")


def _relations(simulation: Simulation, found: Earnings, paying: bool) -> list[Relation]:
    """Return the relations between different agents, the strongest first."""
    earned = found.amounts
    pairs = [pair for pair in np.ndindex(earned.shape) if pair[0] != pair[1]]
    weights = [simulation.weights(agent) for agent in range(len(earned))]
    most, relations = np.abs(earned).max() or 1, []
    for source, target in pairs:
        who, whom, weight = agent_label(source), agent_label(target), weights[source][target]
        times = f"× {weight:.2f}" if simulation.adaptation(source) else f"× {weight:.2g}"
        if paying:
            amount = float(earned[source, target])
            size = brief(abs(amount))
            words = f"{who} costs {whom} {size}" if amount < 0 else f"{who} earns {size} for {whom}"
            usual = not simulation.adaptation(source) and weight in (0, 1)
            words += f" {found.period}" if usual else f", and counts that {times}"
            strength = abs(amount) / most
        elif weight:
            strength, words = abs(weight), f"{who} counts {whom}'s reward {times}"
        else:
            strength, words = 0, f"{who} ignores {whom}'s reward"
        relations.append(Relation(source, target, strength, words.replace("-", "−")))
    return sorted(relations, key=lambda relation: -relation.strength)


def _draw_relations(
    canvas: Canvas, box: Box, simulation: Simulation, found: Earnings, paying: bool
) -> None:
    """Draw what the agents earn for each other if they are `paying`, or else their weights."""
    theme, earned = canvas.theme, found.amounts
    relations, count = _relations(simulation, found, paying), len(earned)
    if not relations:
        canvas.text("It works alone.", box, BODY, theme.muted, CENTER)
        return
    # Arrows to the right arch above the agents, and those to the left below.
    above = next(each for each in relations if each.source < each.target)
    named = [above, next(each for each in relations if each.source > each.target)]
    rows = box.cut_top(_LABEL_HEIGHT)[0], box.cut_bottom(_LABEL_HEIGHT)[0]
    weights = {simulation.weights(each.source)[each.target] for each in relations}
    if count > 2 and not paying and len(weights) == 1:
        canvas.text_or_hint(f"{above.words}, and so for every pair", rows[1], STRONG, align=CENTER)
        named = []
    for relation, row in zip(named, rows, strict=False):
        if relation.strength or count == 2 or not relations[0].strength:
            canvas.text_or_hint(relation.words, row, STRONG, theme.agents[relation.source], CENTER)
    if box.height < _LEAST_HEIGHT:
        return
    stage = box.inset(0, _LABEL_HEIGHT + 1)
    size = min(box.height * 0.7 if count == 2 else stage.height * 0.6, box.width / count / 1.6)
    places = [stage.inset(size / 2, 0).at(each / (count - 1), 0.5) for each in range(count)]
    strongest = relations[:_MOST_ARROWS]
    shown = [each._replace(strength=round(each.strength, 2), words="") for each in strongest]
    draw = partial(_draw_arrows, canvas, stage, places, size, shown)
    canvas.layer("relations", tuple(shown), stage, draw)
    for agent, place in enumerate(places):
        draw_figure(canvas, place, size, look_of(type(simulation.world)), agent)
        own = f"{agent_label(agent)} earns {brief(earned[agent, agent])} for itself"
        lines = [own, *(each.words for each in relations if each.source == agent)]
        if canvas.hovering(Box.around(place, size, size)):
            explain = partial(relationships, simulation, agent)
            why = result_or_error(simulation.adaptation(agent), explain)
            lines += [why] if isinstance(why, str) else map(str, why)
        canvas.regions.append(Region(Box.around(place, size, size), "\n".join(lines)))


def _draw_arrows(
    canvas: Canvas, box: Box, places: list[Point], size: float, relations: list[Relation]
) -> None:
    theme, arrows = canvas.theme, []
    canvas.rect(box, theme.panel)
    for source, target, strength, _ in reversed(relations):
        (start, y), (end, _), way = places[source], places[target], 1 if source < target else -1
        alone = len(places) == 2
        gap, lift = (size * 0.65, box.height * 0.16) if alone else (size * 0.2, size * 0.45)
        reach = 0.5 + 0.5 * abs(target - source) / (len(places) - 1)
        rise = (box.height / 2 - lift - _THICKEST / 2) * reach
        width = 1 + strength * (_THICKEST - 1) / (1 if alone else 2)
        outline = _arrow((start + way * gap, y - way * lift), end - way * gap, way * rise, width)
        if strength or alone:
            color = mix(theme.panel, theme.agents[source], 1 if strength else 0.25)
            arrows.append((outline, color))
    canvas.polygons(box, arrows)


def _arrow(start: Point, end: float, rise: float, width: float) -> list[Point]:
    """Return the outline of an arrow that arches by `rise` and comes back to its height."""
    span, head = end - start[0], 6 + 1.6 * width

    def beside(share: float, offset: float) -> Point:
        slope = -4 * rise * (1 - 2 * share)
        length = math.hypot(span, slope)
        x, y = start[0] + span * share, start[1] - 4 * rise * share * (1 - share)
        return x - slope / length * offset, y + span / length * offset

    neck = max(1 - head / math.hypot(span, 4 * rise), 0.3)
    shares = np.linspace(0, neck, 24).tolist()
    tip = [beside(neck, head / 2), beside(1, 0), beside(neck, -head / 2)]
    one_side = [beside(each, width / 2) for each in shares]
    return one_side + tip + [beside(each, -width / 2) for each in shares[::-1]]


def draw_relations_panel(
    canvas: Canvas, box: Box, shown: Simulation, timeline: Timeline, view: View
) -> None:
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(26, 3)
    names = {strategy_word(shown.strategy_name(agent)) for agent in view.targets(shown)}
    name = names.pop() if len(names) == 1 else "mixed"
    name = "own weights" if name.startswith("(") else name
    if canvas.has_controls:
        buttons = [
            command_button("mutualism", canvas.shortened(name.capitalize(), 120, STRONG), True),
            command_button("strategy", "Another"),
            command_button("weights"),
        ]
        free = widgets.button_row(canvas, row.cut_left(_TITLE_WIDTH)[1], buttons, from_right=True)
        row = row._replace(width=free.right - row.x)
    else:
        words = f"{shown.learner(view.agent).title}, {name}"
        used = canvas.text(words, row.cut_right(row.width / 2)[0], STRONG, align=RIGHT)
        row = row.cut_right(used.width, 8)[1]

    aims, paying = _weighed_aims(shown), view.saw_pay_for_others
    if aims and canvas.has_controls:
        choose = partial(setattr, view, "shows_aims")
        tabs = widgets.choices({"Aims": True, "For whom": False}, view.shows_aims, choose)
        widgets.button_row(canvas, row, tabs, gap=3)
    elif aims and view.shows_aims:
        canvas.text_or_hint("What each aims for", row, TITLE)
    else:
        canvas.text_or_hint(f"Who {'works' if paying else 'cares'} for whom", row, TITLE)
    if aims and view.shows_aims:
        _draw_aims(canvas, body, aims, view.agent, shown.world.cost_name)
    else:
        _draw_relations(canvas, body, timeline.simulation, earnings(timeline), paying)


def _weighed_aims(simulation: Simulation) -> dict[int, Aim]:
    """Return the aims of the agents whose learners keep a cost for each goal."""
    aims = {}
    for agent, turn in enumerate(simulation.turns):
        if turn.chooser == turn.learner and turn.aim != NONE:
            explain = partial(simulation.memory(agent).explain_aim, simulation.world, turn.aim)
            aim = result_or_error(simulation.learner(agent).name, explain)
            if isinstance(aim, Aim) and aim.w:
                aims[agent] = aim
    return aims


def _draw_aims(canvas: Canvas, box: Box, aims: dict[int, Aim], first: int, cost: str) -> None:
    """Draw what each goal costs the group, for as many agents as fit, from `first` on."""
    if box.height >= 4 * _AIM_ROW:
        footer, box = box.cut_bottom(_AIM_ROW)
        words = f"w: how the group fared ({cost}). The least wins."
        canvas.text_or_hint(words, footer, BODY, canvas.theme.muted)
    order = sorted(aims, key=lambda agent: agent < first)
    rows = max(int(box.height // _AIM_ROW) - 1, 1)
    shown = sorted(order[: 2 if len(aims[order[0]].w) <= rows else 1])
    every = [0.0, *(w for agent in shown for w in aims[agent].w.values())]
    for agent, slot in zip(shown, box.columns(len(shown), 22), strict=True):
        _draw_aim(canvas, slot, agent, aims[agent], rows, (min(every), max(every)))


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
