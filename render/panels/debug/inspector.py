"""The inspector says why an agent acted as it did: in plain words, and then in numbers."""

from collections.abc import Callable
from functools import partial

from render.commands.debugger import Debugger
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas, Ink, Region
from render.drawing.text import BODY, SMALL, STRONG, TITLE, Style
from render.drawing.theme import Color
from render.panels.debug.inputs import draw_inputs
from render.panels.debug.learned import LEARNED_HEADING, Learned
from render.panels.debug.values import draw_values, grid_height, least_grid_height
from render.state.player import Player
from render.state.questions import Answer
from render.state.tracked_value import WEIGHTS, TrackedValue
from render.state.view import View
from render.worlds.built_in import look_of
from sim.inspection.present.choices import chose_by_tables
from sim.inspection.present.explanation import ConsultedTable, Explanation, explain
from sim.inspection.present.reasons import plain_reasons
from sim.inspection.questions.sways import Sways
from sim.learners.contract.explanations import number
from sim.plugins.failures import result_or_error
from sim.running.edits.momentary import learned_fields
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld

_MOST_LINES = 5  # for what the agent saw
_LEAST_GRID = 60


def draw_tabs(
    canvas: Canvas,
    box: Box,
    agent: int,
    color: Color,
    tabs: list[str],
    shown: str,
    choose: Callable[[str], None],
) -> tuple[Box, Box]:
    """Draw the inspector's panel and tabs. Return the room for a title, and the room below."""
    row, body = widgets.panel(canvas, box).cut_top(26, 4)
    buttons = widgets.choices({name: name for name in tabs}, shown, choose)
    if len(tabs) == 2:  # One button is enough to go there and back.
        there, back = buttons[::-1]
        toggle = there._replace(action=back.action) if there.active else there
        row = widgets.button_row(canvas, row, [toggle], from_right=True)
    else:
        row = widgets.tabs(canvas, row, buttons)
    mark, row = row.cut_left(20, 8)
    widgets.badge(canvas, mark.center, 20, agent, color)
    return row, body


def draw_explanation(
    canvas: Canvas,
    title: Box,
    body: Box,
    player: Player,
    view: View,
    debugger: Debugger,
    sways: Answer[Sways] | None,
) -> None:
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
    else:
        titles = f"Why it {found.did}", f"Why it {'tried' if found.failure else 'did'} that", "Why"
        canvas.text(canvas.first_that_fits(titles, title, TITLE), title, TITLE)
        body = _draw_reasons(
            canvas, body, shown, found, view.agent, sways.result if sways else None
        )
        if chose_by_tables(shown, view.agent):
            _draw_numbers(canvas, body, shown, found, view, debugger)
        else:
            _draw_without_tables(canvas, body, shown, found, view, debugger, sways)


def _draw_reasons(
    canvas: Canvas, box: Box, now: Simulation, found: Explanation, agent: int, sways: Sways | None
) -> Box:
    """Draw the plain sentences, and return the room below them."""
    reasons = result_or_error(now.world.name, partial(plain_reasons, now, agent, found))
    headline, *rest = [reasons] if isinstance(reasons, str) else reasons
    look, body = look_of(type(now.world)), now.agents[agent]
    just_now = any(each.name == look.spent_event for each in now.world.happened(body))
    if look.is_spent(body) and not just_now:
        headline = f"{found.agent} is {look.spent_event}, so its choices no longer matter."
        rest = [f"It {found.failure}."] if found.failure else []
    box = _draw_briefly(canvas, box, headline, 4, STRONG, canvas.theme.mark)
    if sways:
        rest.append(sways.sentence)
    if rest:
        box = _draw_briefly(canvas, box, " ".join(rest), 2, BODY, canvas.theme.text)
    return box.cut_top(4)[1]


def _draw_numbers(
    canvas: Canvas, box: Box, now: Simulation, found: Explanation, view: View, debugger: Debugger
) -> None:
    """Draw what the agent saw, the values that it had, and what it learned."""
    agent, table = view.agent, _shown_table(found, view.table)
    spare = box.height - _LEAST_GRID - LEARNED_HEADING
    most = min(max(int(spare // SMALL.line_height), 1), _MOST_LINES)
    box = _draw_briefly(canvas, box, _describe_senses(found, table, now.world, agent), most)
    box = _draw_fields(canvas, box, now, found, agent, debugger)
    learned = Learned(canvas, box.width, found, table)
    height = min(box.height - learned.height, grid_height(found))
    height = min(max(height, least_grid_height(found)), box.height - LEARNED_HEADING)
    grid, box = box.cut_top(height)
    draw_values(canvas, grid, found, view, debugger)
    learned.draw(box, with_meanings=now.learners[found.learner].built_in)


def _draw_without_tables(
    canvas: Canvas,
    box: Box,
    now: Simulation,
    found: Explanation,
    view: View,
    debugger: Debugger,
    sways: Answer[Sways] | None,
) -> None:
    """Draw a network's values, and its inputs in place of a state and an update."""
    words = (
        f"{'. '.join(_describe_manner(found, now.world, view.agent))}. It has no table to update."
    )
    box = _draw_briefly(canvas, box, words, 2)
    box = _draw_fields(canvas, box, now, found, view.agent, debugger)
    if found.has_values:
        grid, box = box.cut_top(min(least_grid_height(found) + 6, box.height), 6)
        draw_values(canvas, grid, found, view, debugger)
    if sways and sways.result and box.height >= _LEAST_GRID:
        draw_inputs(canvas, box, sways.result, now, view.agent)
    elif sways and not sways.working:
        canvas.paragraph(sways.problem or "Pause to see what it saw, and what swayed it.", box)
    elif not found.has_values:
        canvas.paragraph("Its learner gives its actions no values.", box.cut_top(8)[1])


def _draw_fields(
    canvas: Canvas, box: Box, now: Simulation, found: Explanation, agent: int, debugger: Debugger
) -> Box:
    if found.memory:
        field = next(iter(learned_fields(now.memory(agent))), "")
        box = _draw_field(canvas, box, _describe_memory(found), field, debugger)
    if found.relationships:
        box = _draw_field(canvas, box, " ".join(map(str, found.relationships)), WEIGHTS, debugger)
    return box


def _describe_manner(found: Explanation, world: AnyWorld, agent: int) -> list[str]:
    chance = "" if found.epsilon is None else f", with ε = {number(found.epsilon, 2)}"
    sentences, body = [found.manner.capitalize() + chance], world.agents[agent]
    for gauge in world.gauges:
        name = gauge.name.replace("_", " ").capitalize()
        sentences.append(f"{name} {body[gauge.before]} → {body[gauge.name]}")
    return sentences


def _describe_senses(found: Explanation, table: ConsultedTable, world: AnyWorld, agent: int) -> str:
    """Say how the agent chose and what it saw. With many tables, that is what one of them saw."""
    saw = found.saw if world.agent_count <= 2 or len(found.tables) <= 3 else table.saw
    who = f"“{table.name}” saw " if found.means and saw != found.saw else "Saw "
    # The neighbouring cells make a list, and the other senses must not look like part of it.
    beside, *rest = sorted(saw or ["nothing"], key=lambda phrase: ":" not in phrase)
    words = " · ".join(saw or [beside])
    if ":" in beside and rest:
        words = f"{beside}. Also: {' · '.join(rest)}"
    return ". ".join([*_describe_manner(found, world, agent), who + words])


def _draw_field(canvas: Canvas, box: Box, words: str, name: str, debugger: Debugger) -> Box:
    """Draw words about the learner's fields. A click shows the life of the field `name`."""
    rest = _draw_briefly(canvas, box, words, 2)
    if name:
        show = debugger.life_of(partial(TrackedValue.of_field, name=name))
        area = box._replace(height=rest.y - box.y)
        whole = f"{words}\n" if canvas.wrap(words, box.width, SMALL)[2:] else ""
        widgets.hotspot(canvas, area, f"{whole}Click to see its life.", show)
    return rest


def _shown_table(found: Explanation, picked: int | None) -> ConsultedTable:
    """Return the picked table if it was updated, or else the table that the agent acted on."""
    if picked is not None and picked < len(found.tables) and found.tables[picked].update:
        return found.tables[picked]
    return found.tables[found.winner or 0]


def _describe_memory(found: Explanation) -> str:
    kept = " · ".join(f"{name} = {value}" for name, value in found.memory.items())
    return f"Memory, after the step: {kept}"


def _draw_briefly(
    canvas: Canvas, box: Box, words: str, most: int, style: Style = SMALL, color: Ink = None
) -> Box:
    """Draw a paragraph of at most `most` lines. If it is longer, a hint shows all of it."""
    lines = len(canvas.wrap(words, box.width, style))
    room, rest = box.cut_top(min(lines, most) * style.line_height)
    canvas.paragraph(words, room, style, color or canvas.theme.muted)
    if lines > most:
        canvas.regions.append(Region(room, words))
    return rest
