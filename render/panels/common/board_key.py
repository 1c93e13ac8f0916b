"""The key under a board explains the things on the map, or the overlay that is on."""

import math

from render.board import overlays
from render.drawing import shapes
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import SMALL
from render.state.view import ROUTES, SENSES, Focus
from render.worlds.built_in import look_of
from render.worlds.look import Sprite
from sim.charts.axis import compact
from sim.engine.layout import NONE, agent_label
from sim.inspection.wording import episode_range
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld

_ICON = 22


def draw_board_key(
    canvas: Canvas, box: Box, simulation: Simulation, focus: Focus, heat: overlays.HeatMap | None
) -> None:
    if heat:
        _draw_heat_key(canvas, box, heat, simulation.world)
    elif focus.overlay == ROUTES:
        span = focus.episodes
        when = (
            episode_range(*span)
            if isinstance(span, tuple)
            else f"the last {counted(min(span, simulation.episode), 'episode')}"
        )
        words = f"Where {agent_label(focus.agent)} went in {when}"
        canvas.text_or_hint(words, box, SMALL, canvas.theme.muted, CENTER)
    elif focus.overlay == SENSES:
        words = overlays.describe_senses(canvas.theme, simulation, focus.agent)
        lines = min(len(canvas.wrap(words, box.width, SMALL)), 2)
        room = Box.around(box.center, box.width, lines * SMALL.line_height)
        canvas.paragraph(words, room, SMALL, canvas.theme.muted, CENTER)
        canvas.regions.append(Region(box, words if lines > 1 else ""))
    else:
        _draw_key(canvas, box, simulation)


def _draw_key(canvas: Canvas, box: Box, simulation: Simulation) -> None:
    """Draw each thing and its name, on up to two lines. Names that do not fit become hints."""
    theme, code = canvas.theme, type(simulation.world)
    items = look_of(code).key(theme)
    aiming = any(simulation.learner_state(each.index).aim != NONE for each in simulation.agents)
    if aiming and code.goal_cell is not World.goal_cell:
        items.append(("aim", Sprite(shapes.ring, (theme.agents[0], 0.16))))
    widths = [canvas.width_of(words, SMALL) + _ICON for words, _ in items]
    half = len(items) if sum(widths) <= box.width else math.ceil(len(items) / 2)
    worded = max(sum(widths[:half]), sum(widths[half:])) <= box.width
    placed = list(zip(items, widths if worded else [_ICON] * len(items), strict=True))
    lines = [line for line in (placed[:half], placed[half:]) if line]
    for line, row in zip(lines, box.inset(0, -4).rows(len(lines) or 1), strict=False):
        used = sum(width for _, width in line)
        gap = min(18, (box.width - used) / len(line))
        row = Box.around(row.center, used + gap * (len(line) - 1), row.height)
        for (words, sprite), width in line:
            item, row = row.cut_left(width, gap)
            icon, label = item.cut_left(18, 4)
            canvas.shape(sprite.shape, icon.center, sprite.key_size, *sprite.style)
            if worded:
                canvas.text(words, label, SMALL, theme.muted)
            else:
                canvas.regions.append(Region(icon, words))


def _draw_heat_key(canvas: Canvas, box: Box, heat: overlays.HeatMap, world: AnyWorld) -> None:
    theme = canvas.theme
    words, scale = box.inset(0, -3).rows(2)
    canvas.text(heat.meaning, words, SMALL, theme.muted, CENTER)
    ramp = Box.around(scale.center, 96, 7)
    if heat.best.any():
        room = scale.inset(8, 0).cut_right(120)[1]
        note = canvas.text(overlays.explain_marks(world.actions), room, SMALL, theme.muted)
        rest = scale.right - note.right
        ramp = Box.around((note.right + rest / 2, scale.center[1]), min(72, rest - 96), 7)
    for level, piece in enumerate(ramp.columns(overlays.SHADES)):
        canvas.rect(piece, overlays.shade(theme, level))
    low, high = compact(heat.low), compact(heat.high)
    canvas.text(low, Box(ramp.x - 66, scale.y, 60, scale.height), SMALL, theme.muted, RIGHT)
    canvas.text(high, Box(ramp.right + 6, scale.y, 60, scale.height), SMALL, theme.muted)
