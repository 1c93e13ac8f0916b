"""For a network, the inspector shows what it saw, and how much each input swayed its choice."""

from render.board.annotations import signed, sway_color
from render.board.figures import draw_figure
from render.drawing import shapes
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL
from render.worlds.built_in import look_of
from render.worlds.colors import agent_colors
from sim.engine.grid import WALL
from sim.inspection.questions.sways import Influence, Sways
from sim.running.simulation import Simulation

_HEAD, _ROW = 20, 20
_LARGEST_VIEW = 190
_NUMBER = 48


def draw_inputs(canvas: Canvas, box: Box, sways: Sways, simulation: Simulation, agent: int) -> None:
    side = min(box.height - _HEAD, box.width * 0.34, _LARGEST_VIEW)
    left, right = box.cut_left(side, 16)
    head, left = left.cut_top(_HEAD)
    titles = ["Its view, as it faced"] * sways.turned + ["Its view"]
    canvas.text(canvas.first_that_fits(titles, head, SMALL), head, SMALL, canvas.theme.muted)
    _draw_view(canvas, left._replace(height=side), sways, simulation, agent)
    _draw_influences(canvas, right, sways)


def _draw_view(canvas: Canvas, box: Box, sways: Sways, simulation: Simulation, agent: int) -> None:
    theme, count, in_crowd = canvas.theme, len(sways.view), simulation.scenario.is_crowd
    look, colors = look_of(type(simulation.world)), agent_colors(theme, simulation)
    size, most = box.width / count, sways.strongest
    for cells, row in zip(sways.view, box.rows(count), strict=True):
        for seen, slot in zip(cells, row.columns(count), strict=True):
            canvas.shape(shapes.tile, slot.center, size, theme.floor)
            if seen.code == WALL:
                canvas.shape(shapes.wall, slot.center, size, theme)
            elif thing := look.things.get(seen.code):
                sprite = look.sprite(theme, *thing)
                canvas.shape(sprite.shape, slot.center, size, *sprite.style)
                if in_crowd and thing[0].owned and thing[1] == agent:
                    canvas.shape(shapes.ring, slot.center, size, theme.mark, 0.12)
            if seen.agent == agent:
                draw_figure(
                    canvas,
                    slot.center,
                    size,
                    look,
                    agent,
                    color=colors[agent] if in_crowd else None,
                )
            elif seen.agent is not None:  # It does not see which way another faces, nor its group.
                color = theme.muted if in_crowd else colors[seen.agent]
                canvas.shape(shapes.disc, slot.center, size * 0.7, color)
            here = [each for each in sways.influences if each.offset == seen.offset and each.lead]
            if here:
                lead = max((each.lead for each in here), key=abs)
                canvas.shape(shapes.outline, slot.center, size, sway_color(theme, lead / most))
            hints = [_hint(each, sways.action) for each in here] or [seen.sight.capitalize()]
            canvas.regions.append(Region(slot, "\n".join(hints)))


def _draw_influences(canvas: Canvas, box: Box, sways: Sways) -> None:
    """Draw a bar for each of the strongest inputs: to the right if it spoke for the action."""
    theme = canvas.theme
    head, box = box.cut_top(_HEAD)
    canvas.text_or_hint(
        f"What swayed it, for and against “{sways.action}”", head, SMALL, theme.muted
    )
    strongest = sorted(sways.influences, key=lambda each: -abs(each.lead))
    strongest = [each for each in strongest if each.lead][: int(box.height // _ROW)]
    if not strongest:
        canvas.text("None of its inputs.", box, SMALL, theme.muted, CENTER)
    leads = [0.0, *(each.lead for each in strongest)]
    least, span = min(leads), max(leads) - min(leads)
    for each in sorted(strongest, key=lambda each: -each.lead):
        row, box = box.cut_top(_ROW)
        track, label = row.cut_right(row.width * 0.2, 6)
        number, label = label.cut_right(_NUMBER, 4)
        canvas.text(each.words, label, SMALL)
        canvas.text(signed(each.lead), number, FIGURES, align=RIGHT)
        left = track.x + (min(each.lead, 0) - least) / span * track.width
        bar = Box(left, track.center[1] - 5, max(abs(each.lead) / span * track.width, 1.5), 10)
        canvas.rect(bar, theme.good if each.lead > 0 else theme.bad, 3)
        canvas.regions.append(Region(row, _hint(each, sways.action)))


def _hint(influence: Influence, action: str) -> str:
    words, lead, instead, *_ = influence
    hint = f"{words[0].upper()}{words[1:]}. This changes the lead of “{action}” by {signed(lead)}."
    return f"{hint} Without it, “{instead}” would be best." if instead else hint
