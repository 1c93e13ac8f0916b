"""The Why tab says what the agent saw, which values it had, and how it chose."""

from functools import partial

from render.commands.debugger import Debugger
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL, STRONG
from render.panels.debug import updates
from render.panels.debug.values import DIGITS, draw_values
from render.state.tracked_value import WEIGHTS, TrackedValue
from render.state.view import View
from sim.engine.layout import GREEDY, TIE
from sim.inspection.present.explanation import MANNERS, ConsultedTable, Explanation
from sim.learners.contract.explanations import Equation, number
from sim.running.edits.momentary import learned_fields
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld

_MOST_LINES = 5  # for what the agent saw


def draw_why(
    canvas: Canvas,
    box: Box,
    simulation: Simulation,
    found: Explanation,
    view: View,
    debugger: Debugger,
) -> None:
    theme, agent = canvas.theme, view.agent
    box = canvas.paragraph(_describe_choice(found, simulation.world, agent), box, SMALL)
    # With many tables there is room only for what one table saw.
    shown = found.tables[updates.shown_table(found, view.table)]
    saw = found.saw if len(simulation.agents) <= 2 or len(found.tables) <= 3 else shown.saw
    who = f"“{shown.name}” saw " if found.means and saw != found.saw else "Saw "
    # The neighbouring cells make a list, and the other senses must not look like part of it.
    beside, *rest = sorted(saw or ["nothing"], key=lambda phrase: ":" not in phrase)
    words = " · ".join(saw or [beside])
    if ":" in beside and rest:
        words = f"{beside}. Also: {' · '.join(rest)}"
    box = updates.draw_briefly(canvas, box, who + words, _MOST_LINES)
    if found.memory:
        field = next(iter(learned_fields(simulation.memory(agent))), "")
        box = _draw_field(canvas, box, updates.describe_memory(found), field, debugger)
    if found.relationships:
        box = _draw_field(canvas, box, " ".join(map(str, found.relationships)), WEIGHTS, debugger)

    lines = updates.equation_lines(canvas, _in_brief(shown), box.width)
    below = 34 + max(len(lines), 1) * FIGURES.line_height
    rows = len(found.rows()) + len(found.side_tables)
    if box.height - 22 - below < rows * 19:
        below = 0
    grid, box = box.cut_top(min(box.height - below, 22 + rows * 31))
    draw_values(canvas, grid, found, view, debugger)
    if below:
        canvas.line([(box.x, box.y + 6), (box.right, box.y + 6)], theme.line)
        row, box = box.cut_top(10)[1].cut_top(22, 1)
        row = row.cut_left(canvas.text("What it learned", row, STRONG).width, 12)[1]
        words = f"in “{shown.name}”"
        fuller = f"{words}; it {', '.join(found.events[-2:])}"
        if found.events and canvas.width_of(fuller, SMALL) <= row.width:
            words = fuller
        canvas.text(words, row, SMALL, theme.muted, RIGHT)
        updates.draw_equations(canvas, box, lines)
        canvas.regions.append(Region(box, updates.in_full(shown)))


def _describe_choice(found: Explanation, world: AnyWorld, agent: int) -> str:
    chance = "" if found.epsilon is None else f", with ε = {number(found.epsilon, 2)}"
    sentences = [f"It {found.did}, but {found.failure}"] if found.failure else []
    sentences.append(found.manner.capitalize() + chance)
    if found.reason:
        sentences.append(f"Its reason: {found.reason.rstrip('.')}")
    sentences.append(_describe_best(found))
    body = world.agents[agent]
    for gauge in world.gauges:
        name = gauge.name.replace("_", " ").capitalize()
        sentences.append(f"{name} {body[gauge.before]} → {body[gauge.name]}")
    if found.aim:
        sentences.append(f"It aims for {found.aim.goal}, {found.aim.reason}")
    return " ".join(f"{each}." for each in sentences if each)


def _describe_best(found: Explanation) -> str:
    """Say which action the values favoured, unless the agent simply took that action."""
    best = [found.actions[each] for each in found.best_actions]
    if len(best) == 1 and found.action == found.best_action:
        return ""
    if len(best) == 1:
        # A learner with a rule of its own may not prefer the highest value.
        return (
            f"{'Its highest value was for' if found.epsilon is None else 'Its best was'} {best[0]}"
        )
    if found.manner in (MANNERS[TIE], MANNERS[GREEDY]):
        return ""
    if len(best) == sum(each is not None for each in found.tables[0].values):
        return "All its actions were in a tie"
    named = " and ".join(best) if len(best) == 2 else f"{len(best)} actions"
    return f"Its values had a tie between {named}"


def _draw_field(canvas: Canvas, box: Box, words: str, name: str, debugger: Debugger) -> Box:
    """Draw words about the learner's fields. A click shows the life of the field `name`."""
    rest = updates.draw_briefly(canvas, box, words, 2)
    if name:
        show = debugger.life_of(partial(TrackedValue.of_field, name=name))
        area = box._replace(height=rest.y - box.y)
        widgets.hotspot(canvas, area, f"{words}\nClick to see its life.", show)
    return rest


def _in_brief(table: ConsultedTable) -> list[Equation]:
    """Return an update's main equations. The Update tab has the rest."""
    own = table.update.equations(DIGITS) if table.update else []
    late = table.late_update.equations(DIGITS)[-1:] if table.late_update else []
    return [each for each in own if each[0] != "mean"] + [("late", *each[1:]) for each in late]
