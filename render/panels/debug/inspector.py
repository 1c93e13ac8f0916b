"""The inspector's Why tab says what the agent saw, which values it had, and how it chose.

Its Update tab shows the sums by which the step changed the agent's values.
"""

from collections.abc import Callable
from functools import partial

from render.commands.debugger import Debugger
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, FIGURES, SMALL, STRONG, TITLE
from render.panels.debug.values import DIGITS, draw_values
from render.state import view as views
from render.state.player import Player
from render.state.tracked_value import WEIGHTS, TrackedValue
from render.state.view import View
from sim.engine.layout import GREEDY, TIE
from sim.inspection.present.explanation import (
    MANNERS,
    TEXT_DIGITS,
    ConsultedTable,
    Explanation,
    explain,
)
from sim.learners.contract.explanations import Equation, LateUpdate, number
from sim.plugins.failures import result_or_error
from sim.running.edits.momentary import learned_fields
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld

_MOST_LINES = 5  # for what the agent saw
_SumLine = tuple[str, str, str]  # a name, some terms and a result


def draw_tabs(
    canvas: Canvas, box: Box, agent: int, tabs: list[str], shown: str, choose: Callable[[str], None]
) -> tuple[Box, Box]:
    """Draw the inspector's panel and tabs. Return the room for a title, and the room below."""
    row, body = widgets.panel(canvas, box).cut_top(26, 6)
    buttons = widgets.choices({name: name for name in tabs}, shown, choose)
    mark, row = widgets.tabs(canvas, row, buttons).cut_left(20, 8)
    widgets.badge(canvas, mark.center, 20, agent)
    return row, body


def draw_explanation(
    canvas: Canvas, title: Box, body: Box, player: Player, view: View, debugger: Debugger
) -> None:
    """Draw the Update tab if that is chosen, or else the Why tab."""
    shown = player.shown()
    ask = partial(explain, shown, view.agent)
    found = None if player.blurred else result_or_error(shown.world.name, ask)
    if found is None:
        words = "Press → to take a step, and see why it was taken."
        if player.blurred:
            words = "Pause or slow down to see why it acts."
        canvas.text("Inspector", title, TITLE)
        canvas.text(words, body, BODY, canvas.theme.muted, CENTER)
    elif isinstance(found, str):
        canvas.text("Inspector", title, TITLE)
        canvas.paragraph(found, body, BODY, canvas.theme.bad)
    elif view.tab != views.UPDATE:
        titles = f"Why it {found.did}", f"Why it {'tried' if found.failure else 'did'} that", "Why"
        canvas.text(canvas.first_that_fits(titles, title, TITLE), title, TITLE)
        _draw_why(canvas, body, shown, found, view, debugger)
    else:
        canvas.text("What it learned", title, TITLE)
        built_in = shown.learners[found.learner].built_in
        _draw_updates(canvas, body, found, built_in, view)


def _draw_why(
    canvas: Canvas, box: Box, now: Simulation, found: Explanation, view: View, debugger: Debugger
) -> None:
    theme, agent = canvas.theme, view.agent
    box = canvas.paragraph(_describe_choice(found, now.world, agent), box, SMALL)
    # With many tables there is room only for what one table saw.
    shown = found.tables[_shown_table(found, view.table)]
    saw = found.saw if len(now.agents) <= 2 or len(found.tables) <= 3 else shown.saw
    who = f"“{shown.name}” saw " if found.means and saw != found.saw else "Saw "
    # The neighbouring cells make a list, and the other senses must not look like part of it.
    beside, *rest = sorted(saw or ["nothing"], key=lambda phrase: ":" not in phrase)
    words = " · ".join(saw or [beside])
    if ":" in beside and rest:
        words = f"{beside}. Also: {' · '.join(rest)}"
    box = _draw_briefly(canvas, box, who + words, _MOST_LINES)
    if found.memory:
        field = next(iter(learned_fields(now.memory(agent))), "")
        box = _draw_field(canvas, box, _describe_memory(found), field, debugger)
    if found.relationships:
        box = _draw_field(canvas, box, " ".join(map(str, found.relationships)), WEIGHTS, debugger)

    lines = _equation_lines(canvas, _in_brief(shown), box.width)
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
        _draw_equations(canvas, box, lines)
        canvas.regions.append(Region(box, _in_full(shown)))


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
        words = "Its highest value was for" if found.epsilon is None else "Its best was"
        return f"{words} {best[0]}"
    if found.manner in (MANNERS[TIE], MANNERS[GREEDY]):
        return ""
    if len(best) == sum(each is not None for each in found.tables[0].values):
        return "All its actions were in a tie"
    named = " and ".join(best) if len(best) == 2 else f"{len(best)} actions"
    return f"Its values had a tie between {named}"


def _draw_field(canvas: Canvas, box: Box, words: str, name: str, debugger: Debugger) -> Box:
    """Draw words about the learner's fields. A click shows the life of the field `name`."""
    rest = _draw_briefly(canvas, box, words, 2)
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


def _draw_updates(canvas: Canvas, box: Box, found: Explanation, built_in: bool, view: View) -> None:
    theme = canvas.theme
    updated = [index for index, table in enumerate(found.tables) if table.update]
    shown, pick = _shown_table(found, view.table), partial(setattr, view, "table")
    table = found.tables[shown]
    if len(updated) > 1:
        row, box = box.cut_top(24, 6)
        buttons = widgets.choices({str(index + 1): index for index in updated}, shown, pick)
        canvas.text("Tables updated", widgets.tabs(canvas, row, buttons), SMALL, theme.muted)
    lines = []
    if table.update:
        where = f"The value of {found.actions[found.action]} in the table “{table.name}”:"
        box = canvas.paragraph(where, box, BODY).cut_top(4)[1]
        lines = _equation_lines(canvas, table.update.equations(DIGITS), box.width)
    sums = box._replace(height=len(lines) * FIGURES.line_height)
    canvas.regions.append(Region(sums, _in_full(table)))
    box = _draw_equations(canvas, box, lines).cut_top(8)[1]
    if table.late_update:
        box = _draw_late_update(canvas, box, found.step, table.late_update)
    if found.aim and found.aim.update:
        box = canvas.paragraph(found.aim.update, box, SMALL, theme.mark).cut_top(4)[1]
    estimate = found.means_name if found.means else "value"
    meanings = (
        "reward: the strategy's weight × each agent's pay",
        f"target: reward + γ × the best {estimate} in the new state",
        f"value: the old one + α × the {estimate}'s gap to the target",
    )
    if found.memory and (room := int(box.height // SMALL.line_height)) > 0:
        _draw_briefly(canvas, box, _describe_memory(found), room)
    elif built_in and table.update and box.height >= len(meanings) * SMALL.line_height:
        # Only for a built-in learner, as a user's may mean something else by these words.
        canvas.paragraph("\n".join(meanings), box, SMALL, theme.muted)


def _draw_late_update(canvas: Canvas, box: Box, step: int, late: LateUpdate) -> Box:
    where = f"Late, for {late.action} {step - late.step:,} steps ago, from the errors since:"
    box = canvas.paragraph(where, box, SMALL).cut_top(2)[1]
    equations = late.equations(DIGITS)
    lines = _equation_lines(canvas, equations, box.width)
    if len(lines) * FIGURES.line_height > box.height:
        canvas.regions.append(Region(box, f"errors = {' + '.join(equations[0][1])}"))
        lines = _equation_lines(canvas, equations[1:], box.width)
    return _draw_equations(canvas, box, lines).cut_top(8)[1]


def _equation_lines(canvas: Canvas, equations: list[Equation], width: float) -> list[_SumLine]:
    """Return the lines to draw. A long sum goes on over several lines."""
    lines = []
    for name, terms, result in equations:
        line, *rest = terms
        room = width - 48 - canvas.width_of(f" = {result}", FIGURES)
        for term in rest:
            if canvas.width_of(f"{line} + {term}", FIGURES) > room:
                lines.append((name, line, ""))
                name, line = "", ""
            line = f"{line} + {term}".lstrip()
        lines.append((name, line, f"= {result}"))
    return lines


def _draw_equations(canvas: Canvas, box: Box, lines: list[_SumLine]) -> Box:
    theme = canvas.theme
    if not lines:
        words = "It did not update this choice's value in this step."
        return canvas.paragraph(words, box, SMALL, theme.muted)
    for place, (name, terms, result) in enumerate(lines, 1):
        row, box = box.cut_top(FIGURES.line_height)
        label, row = row.cut_left(48)
        canvas.text(name, label, SMALL, theme.muted)
        color = theme.good if name == "value" or place == len(lines) else theme.text
        row = row.cut_right(canvas.text(result, row, FIGURES, color, RIGHT).width, 4)[1]
        canvas.text(terms, row, FIGURES)
    return box


def _shown_table(found: Explanation, picked: int | None) -> int:
    """Return the picked table if it was updated, or else the table that the agent acted on."""
    if picked is not None and picked < len(found.tables) and found.tables[picked].update:
        return picked
    return found.winner or 0


def _in_full(table: ConsultedTable) -> str:
    """Return an update's sums with the digits that the panel leaves out."""
    equations = table.update.equations(TEXT_DIGITS) if table.update else []
    return "\n".join(f"{name}: {' + '.join(terms)} = {result}" for name, terms, result in equations)


def _describe_memory(found: Explanation) -> str:
    kept = " · ".join(f"{name} = {value}" for name, value in found.memory.items())
    return f"Memory, after the step: {kept}"


def _draw_briefly(canvas: Canvas, box: Box, words: str, most: int) -> Box:
    """Draw a paragraph of at most `most` lines. If it is longer, a hint shows all of it."""
    lines = len(canvas.wrap(words, box.width, SMALL))
    room, rest = box.cut_top(min(lines, most) * SMALL.line_height)
    canvas.paragraph(words, room, SMALL, canvas.theme.muted)
    if lines > most:
        canvas.regions.append(Region(room, words))
    return rest
