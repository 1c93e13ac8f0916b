"""What each agent earns for itself and for the others is drawn as arrows, or as a table."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from render.board.figures import draw_figure
from render.board.overlays import brief
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.drawing.theme import mix
from render.seeds.progress import episodes_since_edit
from render.seeds.reasons import effect_on_another, for_the_others
from render.worlds.built_in import look_of
from sim.engine.curves import Floats
from sim.engine.layout import agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.choices import plays_a_policy
from sim.running.simulation import Simulation

_THICKEST = 11
_FULL_EARNING = 20  # times the world's usual reward. So much in an episode has the thickest arrow.
_LEAST_HEIGHT = 60  # With less, there is room only for the words.
_LABEL_HEIGHT = 16
_ROW_HEIGHT = 23


class Earnings(NamedTuple):
    amounts: Floats  # by earner, then by payee
    period: str


class Relation(NamedTuple):
    strength: float  # from −1, for the most harm, to 1, for the most help
    words: str


def earnings(timeline: Timeline) -> Earnings:
    """Return the mean earnings of an episode since the last edit, or else this episode's so far."""
    simulation, since = timeline.simulation, episodes_since_edit(timeline)
    if since:
        return Earnings(simulation.state.recent_episodes(since).earned.mean(axis=0), "each episode")
    return Earnings(simulation.agents["earned"][:, : len(simulation.agents)], "so far")


def _strength_of(simulation: Simulation, amount: float) -> float:
    """Place an amount between −1 and 1, on a scale that is the same for every set-up of a world.

    The root keeps small amounts visible.
    """
    share = abs(amount) / (_FULL_EARNING * simulation.world.reward_scale)
    return math.copysign(min(math.sqrt(share), 1), amount)


def _relation(
    simulation: Simulation, found: Earnings, paying: bool, source: int, target: int
) -> Relation:
    """Return what one agent earns for another if they are `paying`, or else its weight on it."""
    who, whom, weight = agent_label(source), agent_label(target), simulation.weights(source)[target]
    times = f"× {weight:.2g}".replace("-", "−")
    fixed = plays_a_policy(simulation, source)
    if fixed and not paying:
        return Relation(0, f"{who}'s policy heeds no weights")
    if not paying:
        words = f"counts {whom}'s reward {times}" if weight else f"ignores {whom}'s reward"
        return Relation(weight / 2, f"{who} {words}")
    amount = float(found.amounts[source, target])
    words = effect_on_another(source, target, amount)
    counted = {0.0: "ignores it", 1.0: "counts it"}.get(weight, f"counts it {times}")
    words = f"{words} {found.period}" + ("" if fixed else f", and {counted}")
    return Relation(_strength_of(simulation, amount), words)


def _hint(simulation: Simulation, found: Earnings, paying: bool, agent: int) -> str:
    others = (other for other in range(len(found.amounts)) if other != agent)
    own = f"{agent_label(agent)} earns {brief(found.amounts[agent, agent])} for itself"
    relations = (_relation(simulation, found, paying, agent, other) for other in others)
    return "\n".join([f"{own} {found.period}", *(each.words for each in relations)])


# Two agents


def draw_arrows(
    canvas: Canvas,
    box: Box,
    simulation: Simulation,
    found: Earnings,
    paying: bool,
    inspect: Callable[[int], None],
) -> None:
    """Draw an arrow each way. Help has the helper's colour, and harm is red and ends in a bar."""
    theme = canvas.theme
    relations = [_relation(simulation, found, paying, agent, 1 - agent) for agent in (0, 1)]
    colors = [
        theme.bad if each.strength < 0 else theme.agents[n] for n, each in enumerate(relations)
    ]
    rows = box.cut_top(_LABEL_HEIGHT)[0], box.cut_bottom(_LABEL_HEIGHT)[0]
    for relation, row, color in zip(relations, rows, colors, strict=True):
        canvas.text_or_hint(relation.words, row, STRONG, color, CENTER)
    if box.height < _LEAST_HEIGHT:
        return
    stage = box.inset(0, _LABEL_HEIGHT + 1)
    size = min(stage.height * 1.1, box.width / 3.2)
    span = stage.inset(size * 1.15, 0)
    strengths = [round(each.strength, 2) for each in relations]

    def draw_both() -> None:
        canvas.rect(stage, theme.panel)
        outlines = [
            (_arrow(span, agent, strength), mix(theme.panel, color, 1 if strength else 0.25))
            for agent, (strength, color) in enumerate(zip(strengths, colors, strict=True))
        ]
        canvas.polygons(stage, outlines)

    canvas.layer("relations", tuple(strengths), stage, draw_both)
    for agent in 0, 1:
        place = stage.inset(size / 2, 0).at(agent, 0.5)
        draw_figure(canvas, place, size, look_of(type(simulation.world)), agent)
        hint = _hint(simulation, found, paying, agent)
        widgets.hotspot(canvas, Box.around(place, size, size), hint, partial(inspect, agent))


def _arrow(box: Box, source: int, strength: float) -> list[Point]:
    """Return the outline of the first agent's arrow across the top, or the second's below it."""
    half = (1 + abs(strength) * (_THICKEST - 1)) / 2
    wing = min(half + 5, box.height / 4 - 1)
    (tail, y), (tip, _) = (box.at(across, 0.25 + source / 2) for across in (source, 1 - source))
    back = -1 if source == 0 else 1
    if strength < 0:
        side = [(tail, half), (tip + 4 * back, half), (tip + 4 * back, wing), (tip, wing)]
    else:
        neck = tip + (6 + 2 * half) * back
        side = [(tail, half), (neck, half), (neck, wing), (tip, 0)]
    return [(x, y - offset) for x, offset in side] + [(x, y + offset) for x, offset in side[::-1]]


# More agents


def draw_earnings_table(
    canvas: Canvas, box: Box, simulation: Simulation, found: Earnings, paying: bool
) -> None:
    """Draw a column for each agent: what it earns, and how much it counts the others' rewards."""
    theme, earned, agents = canvas.theme, found.amounts, range(len(found.amounts))
    own, cell = earned.diagonal(), partial(_amount_cell, simulation)
    weights = [simulation.stance(agent).others for agent in agents]
    rows = {"earns for itself": list(map(cell, own))}
    if paying:
        rows["and for the others"] = list(map(cell, for_the_others(earned)))
    rows["counts the others"] = [Relation(each, f"× {each:.2g}") for each in weights]
    height = min(box.height, _ROW_HEIGHT * (len(rows) + 1))
    box = Box.around(box.center, box.width, height)
    names, table = box.cut_left(min(max(map(canvas.width_of, rows)), box.width * 0.33), 8)
    for name, slot in zip(rows, names.rows(len(rows) + 1)[1:], strict=True):
        canvas.text_or_hint(name, slot, BODY, theme.muted)
    for agent, column in zip(agents, table.columns(len(agents), 3), strict=True):
        top, *slots = column.rows(len(rows) + 1)
        widgets.badge(canvas, top.center, min(top.height - 2, 20), agent)
        for (strength, words), slot in zip(
            (row[agent] for row in rows.values()), slots, strict=True
        ):
            tint = mix(theme.raised, theme.bad if strength < 0 else theme.good, abs(strength) / 2)
            canvas.rect(slot.inset(0, 1), tint, 4)
            canvas.text(words.replace("-", "−"), slot, BODY, align=CENTER)
        if canvas.hovering(column):
            canvas.regions.append(Region(column, _hint(simulation, found, paying, agent)))


def _amount_cell(simulation: Simulation, amount: float) -> Relation:
    return Relation(_strength_of(simulation, amount), brief(amount))
