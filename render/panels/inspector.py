"""The inspector says why the chosen agent did what it did, and what it learned from it."""

from functools import partial

from render.board.asking import asked
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, FIGURES, SMALL, STRONG, TITLE
from render.drawing.widgets import Button
from render.panels.chart import draw_chart
from render.panels.settings import draw_settings
from render.panels.strategy import draw_strategy_pad
from render.panels.values import DIGITS, draw_values
from render.session import inquiry
from render.session import view as views
from render.session.session import Session
from render.session.study import WEIGHTS, Study
from sim.engine.layout import GREEDY, TIE, agent_label
from sim.inspection.explanation import MANNERS, TEXT_DIGITS, Explanation, Table, explain
from sim.learners.explanations import Equation, LateUpdate, number
from sim.running.value_edits import learned_fields

_MOST_LINES = 5  # for what it saw


def draw_inspector(canvas: Canvas, box: Box, session: Session) -> None:
    view, theme = session.view, canvas.theme
    names = session.tabs
    tab = view.tab if view.tab in names else views.WHY
    row, body = widgets.panel(canvas, box).cut_top(26, 6)
    buttons = [
        Button(name, action=partial(setattr, view, "tab", name), active=name == tab)
        for name in names
    ]
    mark, row = widgets.tabs(canvas, row, buttons).cut_left(20, 8)
    widgets.badge(canvas, mark.center, 20, agent_label(view.agent), theme.agents[view.agent])

    if tab == views.LEARNING:
        canvas.text(tab, row, TITLE)
        draw_chart(canvas, body, session)
        return
    if tab in (views.SETTINGS, views.STRATEGY):
        shared = tab == views.SETTINGS and view.of_the_world
        whom = "its own" if view.only_that_agent and not shared else "for all"
        canvas.text(f"{tab}, {whom}", row, TITLE)
        (draw_settings if tab == views.SETTINGS else draw_strategy_pad)(canvas, body, session)
        return
    shown = session.player.shown()
    found = (
        None
        if session.player.blurred
        else asked(shown.world.name, partial(explain, shown, view.agent))
    )
    if found is None:
        canvas.text("Inspector", row, TITLE)
        words = "Pause or slow down" if session.player.blurred else "Press → to take a step, and"
        ending = " to see why it acts." if session.player.blurred else " see why it was taken."
        canvas.text(words + ending, body, BODY, theme.muted, CENTER)
    elif isinstance(found, str):
        canvas.text("Inspector", row, TITLE)
        canvas.paragraph(found, body, BODY, theme.bad)
    elif tab == views.WHY:
        titles = f"Why it {found.did}", f"Why it {'tried' if found.failure else 'did'} that"
        title = next((each for each in titles if canvas.fits(each, row, TITLE)), "Why")
        canvas.text(title, row, TITLE)
        _draw_why(canvas, body, session, found)
    else:
        canvas.text("What it learned", row, TITLE)
        _draw_updates(canvas, body, session, found)


def _describe_choice(session: Session, found: Explanation) -> str:
    chance = "" if found.epsilon is None else f", with ε = {number(found.epsilon, 2)}"
    sentences = [f"It {found.did}, but {found.failure}"] * bool(found.failure)
    sentences.append(found.manner.capitalize() + chance)
    if found.reason:
        sentences.append(f"Its reason: {found.reason.rstrip('.')}")
    sentences.append(_describe_best(found))
    world = session.player.shown().world
    body = world.agents[session.view.agent]
    for gauge in world.gauges:
        name = gauge.name.replace("_", " ").capitalize()
        sentences.append(f"{name} {body[gauge.before]} → {body[gauge.name]}")
    if found.aim:
        sentences.append(f"It aims for {found.aim.goal}, {found.aim.reason}")
    return " ".join(f"{each}." for each in sentences if each)


def _describe_best(found: Explanation) -> str:
    """Say what its values favoured, unless it simply took that."""
    best = [found.actions[each] for each in found.best_actions]
    if len(best) == 1 and found.action == found.best_action:
        return ""
    if len(best) == 1:
        # A learner with a rule of its own need not think the highest value the best.
        return (
            f"{'Its highest value was for' if found.epsilon is None else 'Its best was'} {best[0]}"
        )
    if found.manner in (MANNERS[TIE], MANNERS[GREEDY]):
        return ""
    if len(best) == sum(each is not None for each in found.tables[0].values):
        return "All its actions were in a tie"
    named = " and ".join(best) if len(best) == 2 else f"{len(best)} actions"
    return f"Its values had a tie between {named}"


def _draw_why(canvas: Canvas, box: Box, session: Session, found: Explanation) -> None:
    theme = canvas.theme
    box = canvas.paragraph(_describe_choice(session, found), box, SMALL)
    # With many tables there is room only for what one of them saw.
    shown = found.tables[_shown_table(session, found)]
    saw = found.saw if len(session.simulation.agents) <= 2 or len(found.tables) <= 3 else shown.saw
    who = f"“{shown.name}” saw " if found.means and saw != found.saw else "Saw "
    # The neighbouring cells are a list of their own, which the rest must not seem to go on with.
    beside, *rest = sorted(saw or ["nothing"], key=lambda phrase: ":" not in phrase)
    words = (
        f"{beside}. Also: {' · '.join(rest)}"
        if ":" in beside and rest
        else " · ".join(saw or [beside])
    )
    box = _draw_briefly(canvas, box, who + words, _MOST_LINES)
    if found.memory:
        kept = "".join(learned_fields(session.simulation.memory(session.view.agent))[:1])
        box = _draw_kept(canvas, box, session, _describe_memory(found), kept)
    if found.relationships:
        box = _draw_kept(canvas, box, session, " ".join(map(str, found.relationships)), WEIGHTS)

    lines = _equation_lines(canvas, _in_brief(shown), box.width)
    below = 34 + max(len(lines), 1) * FIGURES.line_height
    rows = len(found.rows()) + len(found.side_tables)
    if box.height - 22 - below < rows * 19:
        below = 0
    grid, box = box.cut_top(min(box.height - below, 22 + rows * 31))
    draw_values(canvas, grid, session, found)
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


def _draw_briefly(canvas: Canvas, box: Box, words: str, most: int) -> Box:
    """Draw a paragraph of at most so many lines. The hint has all of a longer one."""
    lines = len(canvas.wrap(words, box.width, SMALL))
    room, rest = box.cut_top(min(lines, most) * SMALL.line_height)
    canvas.paragraph(words, room, SMALL, canvas.theme.muted)
    if lines > most:
        canvas.regions.append(Region(room, words))
    return rest


def _draw_kept(canvas: Canvas, box: Box, session: Session, words: str, name: str) -> Box:
    """Draw words on numbers that it keeps. A click shows the life of the one that is named."""
    rest = _draw_briefly(canvas, box, words, 2)
    if name:
        study = Study.of_kept(session.simulation, session.view.agent, name)
        show = partial(inquiry.show_life, session, study)
        button = Button("", hint=f"{words}\nClick to see its life.", action=show)
        canvas.regions.append(button.region(box._replace(height=rest.y - box.y)))
    return rest


def _describe_memory(found: Explanation) -> str:
    kept = " · ".join(f"{name} = {value}" for name, value in found.memory.items())
    return f"Memory, after the step: {kept}"


def _shown_table(session: Session, found: Explanation) -> int:
    """Return the table that was last picked, if it learned, or else the one that it acted on."""
    picked = session.view.table
    if picked is not None and picked < len(found.tables) and found.tables[picked].update:
        return picked
    return found.winner or 0


def _in_brief(table: Table) -> list[Equation]:
    """The tab on learning has the sums behind a mean and a late update."""
    own = table.update.equations(DIGITS) if table.update else []
    late = table.late_update.equations(DIGITS)[-1:] if table.late_update else []
    return [each for each in own if each[0] != "mean"] + [("late", *each[1:]) for each in late]


def _in_full(table: Table) -> str:
    """Return an update's sums with the digits that the panel leaves out."""
    equations = table.update.equations(TEXT_DIGITS) if table.update else []
    return "\n".join(f"{name}: {' + '.join(terms)} = {result}" for name, terms, result in equations)


def _draw_updates(canvas: Canvas, box: Box, session: Session, found: Explanation) -> None:
    theme, view = canvas.theme, session.view
    updated = [index for index, table in enumerate(found.tables) if table.update]
    shown = _shown_table(session, found)
    table = found.tables[shown]
    if len(updated) > 1:
        row, box = box.cut_top(24, 6)
        buttons = [
            Button(
                str(index + 1), action=partial(setattr, view, "table", index), active=index == shown
            )
            for index in updated
        ]
        canvas.text("Tables updated", widgets.tabs(canvas, row, buttons), SMALL, theme.muted)
    lines = []
    if table.update:
        where = f"The value of {found.actions[found.action]} in the table “{table.name}”:"
        box = canvas.paragraph(where, box, BODY).cut_top(4)[1]
        lines = _equation_lines(canvas, table.update.equations(DIGITS), box.width)
    canvas.regions.append(
        Region(box._replace(height=len(lines) * FIGURES.line_height), _in_full(table))
    )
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
    # A user's learner may mean something else by its target and its rate.
    usual = session.simulation.learners[found.learner].built_in
    if found.memory and (room := int(box.height // SMALL.line_height)) > 0:
        _draw_briefly(canvas, box, _describe_memory(found), room)
    elif usual and table.update and box.height >= len(meanings) * SMALL.line_height:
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


def _equation_lines(
    canvas: Canvas, equations: list[Equation], width: float
) -> list[tuple[str, str, str]]:
    """Return each line's name, terms and result. A long sum goes on over more lines."""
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


def _draw_equations(canvas: Canvas, box: Box, lines: list[tuple[str, str, str]]) -> Box:
    theme = canvas.theme
    if not lines:
        return canvas.paragraph(
            "It did not update this choice's value in this step.", box, SMALL, theme.muted
        )
    for place, (name, terms, result) in enumerate(lines, 1):
        row, box = box.cut_top(FIGURES.line_height)
        label, row = row.cut_left(48)
        canvas.text(name, label, SMALL, theme.muted)
        color = theme.good if name == "value" or place == len(lines) else theme.text
        row = row.cut_right(canvas.text(result, row, FIGURES, color, RIGHT).width, 4)[1]
        canvas.text(terms, row, FIGURES)
    return box
