"""This page shows one learned number: its life, where else it is met, and what paid for it."""

from functools import partial

from render.board.findings import Findings
from render.board.overlays import compact
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import LEFT, RIGHT, Canvas
from render.drawing.text import BODY, FIGURES, SMALL, TITLE
from render.drawing.widgets import Button
from render.panels.questions import parts
from render.panels.questions.habits import routes_on_the_board
from render.panels.questions.life_plot import draw_life_plot
from render.session import inquiry, navigation, questions, touching
from render.session.session import Session
from render.session.study import WEIGHTS, Study
from sim.engine.layout import NONE, agent_label
from sim.inspection import remarks
from sim.inspection.aliasing import Meetings, cell_name
from sim.inspection.explanation import relationships
from sim.inspection.histories import LEAST, Subject, kept_numbers
from sim.inspection.provenance import Link
from sim.inspection.wording import episode_range, figure

_LEAST_PLOT = 76
_LEAST_SOURCE = 160
_MOST_SUBJECTS = 4
_ROW = 20


def draw_life(canvas: Canvas, box: Box, session: Session) -> Findings | None:
    simulation, view = session.simulation, session.view
    study = (
        view.study or Study.usual(simulation, view.agent)
        if view.study or questions.at_rest(session)
        else None
    )
    subject = study and study.subject(simulation)
    if not (study and subject):
        words = "Pause on a step, or click any learned number, to see its life."
        parts.draw_note(canvas, widgets.panel(canvas, box), words)
        return None
    top, bottom = box.cut_top(
        box.height - max(box.height * (0.34 if study.kept else 0.42), _LEAST_SOURCE), parts.GAP
    )
    row, body = widgets.panel(canvas, top).cut_top(parts.BUTTONS, 4)
    _draw_title(canvas, _draw_subjects(canvas, row, session, study), session, study, subject)
    findings, below = None, widgets.panel(canvas, bottom)
    if study.kept:
        findings = _draw_kept(canvas, below, session, study, subject)
    else:
        meetings = questions.where_else(session, study).result if study.is_one_entry else None
        if meetings and meetings.contrast and body.height > _LEAST_PLOT + 50:
            headline = _describe_meetings(session, meetings)[0]
            line, body = body.cut_bottom(parts.finding_height(canvas, body.width, headline, ""), 2)
            parts.draw_finding(canvas, line, headline, "")
        findings = _on_the_board(study, meetings)
        _draw_source(canvas, below, session, study)
    _draw_plot(canvas, body, session, study, subject)
    return findings


def draw_summary(
    canvas: Canvas, box: Box, session: Session, study: Study, with_plot: bool
) -> Findings | None:
    """Draw a value's life in brief, with what its state leaves out."""
    subject, meetings = study.subject(session.simulation), None
    assert subject
    row, box = box.cut_top(parts.BUTTONS, 4)
    hint = "Follow this value back, update by update, to the reward that paid for it"
    follow = Button(
        "Go to its reward", hint=hint, action=partial(inquiry.go_to_reward, session, study)
    )
    row = widgets.button_row(canvas, row, [follow], from_right=True)
    _draw_title(canvas, row, session, study, subject)
    if study.is_one_entry:
        answer = questions.where_else(session, study)
        meetings = answer.result
        headline, detail = _describe_meetings(session, meetings) if meetings else ("", "")
        height = parts.finding_height(canvas, box.width, headline, detail) or 2 * BODY.line_height
        words, box = box.cut_bottom(min(height, box.height) if with_plot else box.height, 4)
        if parts.awaited(canvas, words, session, answer):
            parts.draw_finding(canvas, words, headline, detail)
    if box.height >= _LEAST_PLOT:
        _draw_plot(canvas, box, session, study, subject)
    return _on_the_board(study, meetings)


def _draw_title(canvas: Canvas, row: Box, session: Session, study: Study, subject: Subject) -> None:
    simulation = session.simulation
    name, value = study.name(simulation, subject), figure(study.value(simulation, subject))
    if study.kept == WEIGHTS:
        titles = f"How its weight on {name} came to be {value}", f"Weight on {name}: {value}"
    elif study.kept:
        name = name if name.startswith(study.kept) else f"{study.kept} of {name}"
        titles = f"How {name} came to be {value}", f"{name}: {value}"
    else:
        titles = f"How “{name}” came to be worth {value}", f"“{name}”: {value}"
    canvas.regions.append(Button("", hint=subject.title).region(row))
    parts.draw_title(canvas, row, study.agent, *titles)


def _draw_plot(canvas: Canvas, box: Box, session: Session, study: Study, subject: Subject) -> None:
    simulation = session.simulation

    def choose(name: str) -> None:
        session.view.study = study.of_rival(simulation, subject, name)

    if history := parts.awaited(canvas, box, session, questions.life(session, study, subject)):
        name, stay = study.name(simulation, subject), partial(inquiry.show_life, session, study)
        draw_life_plot(canvas, box, session, history, name, subject.best_is, choose, stay)


def _draw_subjects(canvas: Canvas, row: Box, session: Session, study: Study) -> Box:
    simulation, agent = session.simulation, study.agent
    kept = sorted(kept_numbers(simulation, agent), key=lambda name: name != study.kept)
    studies = {
        name: Study.of_kept(simulation, agent, name)
        for name in kept_numbers(simulation, agent)
        if name in kept[: _MOST_SUBJECTS if row.width >= parts.ROOMY else 2]
    }
    if simulation.turns[agent].chooser != NONE:
        studies = {"values": Study.of_choice(simulation, agent), **studies}
    buttons = [
        Button(
            canvas.shortened(name, 70, SMALL),
            hint=f"Plot its {name}",
            action=partial(inquiry.show_life, session, each),
            active=each.kept == study.kept,
        )
        for name, each in studies.items()
    ]
    return widgets.tabs(canvas, row, buttons)


def _describe_meetings(session: Session, meetings: Meetings) -> tuple[str, str]:
    if not meetings.contrast:
        count, when = len(meetings.places), episode_range(*meetings.episodes)
        if count < 2:
            return "", f"It met this state in {'one cell only' if count else 'no cell'}, in {when}."
        return "", f"It met this state in {count:,} cells, with no clear gap in worth between them."
    world = session.simulation.scenario.world
    here, there = (cell_name(world, each.cell) for each in meetings.contrast)
    low, high = (figure(each.target or 0.0) for each in meetings.contrast)
    return (
        f"Its table “{meetings.table}” cannot tell {here} from {there}.",
        f"Steps from the one teach it {low}, and from the other {high}. {meetings.source}",
    )


def _on_the_board(study: Study, meetings: Meetings | None) -> Findings | None:
    if not meetings:
        return None
    return Findings(
        f"Where {agent_label(study.agent)} meets this same state",
        f"Brighter is more often, in {episode_range(*meetings.episodes)}",
        origin=study.cell,
        meetings=meetings,
    )


def _type_over(session: Session, study: Study, subject: Subject) -> Button:
    simulation = session.simulation
    name, now = study.name(simulation, subject), study.value(simulation, subject)
    action = partial(touching.type_value, session, study, name, now)
    return Button("Type over", hint="Give it another value from this step on", action=action)


def _draw_kept(
    canvas: Canvas, box: Box, session: Session, study: Study, subject: Subject
) -> Findings | None:
    row, box = box.cut_top(parts.BUTTONS, 6)
    buttons = [_type_over(session, study, subject), command_button("habits")]
    canvas.text(
        "What lies behind it", widgets.button_row(canvas, row, buttons, from_right=True), TITLE
    )
    if subject.best_is == LEAST:
        endings = parts.awaited(canvas, box, session, questions.endings(session))
        if endings is not None:
            remark = remarks.on_endings(agent_label(study.agent), endings) or remarks.Remark("")
            rule = remarks.on_costs(session.simulation, study.agent)
            parts.draw_finding(canvas, box, remark.headline, f"{remark.detail} {rule}".strip())
        return routes_on_the_board(session)
    words = "Its learner keeps this number beside its tables."
    if study.kept == WEIGHTS:
        reasons = " ".join(map(str, relationships(session.simulation, study.agent)))
        words = reasons or "Its strategy is fixed, so its weights change only when you change them."
    canvas.paragraph(words, box)
    return None


def _draw_source(canvas: Canvas, box: Box, session: Session, study: Study) -> None:
    theme, subject = canvas.theme, study.subject(session.simulation)
    assert subject
    row, box = box.cut_top(parts.BUTTONS, 4)
    if study.side:
        parts.draw_note(canvas, box, "A side table is written by the learner's own rules.")
        return
    buttons = [_type_over(session, study, subject)]
    if len(study.states) == 1:
        last = partial(navigation.jump_to_write, session, study)
        buttons.append(Button("Last update", hint="Go to the update that wrote it", action=last))
    row = widgets.button_row(canvas, row, buttons, from_right=True)
    canvas.text("Where it came from", row, TITLE)
    chain = parts.awaited(canvas, box, session, questions.source(session, study))
    if not chain:
        return
    ending, box = box.cut_top(20, 2)
    words = chain.origin.value
    if chain.links:
        link = chain.links[-1]
        did = " and ".join(link.events[-1:]) or f"chose “{link.action}”"
        words = f"From {link.cell}, {link.agent} {did}, for {figure(link.update.reward)}. {words}"
        head, box = box.cut_top(18)
        _draw_columns(
            canvas, head, ("step", "cell", "action", "value", "reward", "table"), head=True
        )
    canvas.text_or_hint(words, ending, BODY, theme.mark)
    for link, row in parts.scrolled(canvas, box, session, chain.links, _ROW):
        _draw_link(canvas, row, session, study, link)


def _draw_link(canvas: Canvas, row: Box, session: Session, study: Study, link: Link) -> None:
    def go() -> None:
        session.view.study = study
        navigation.seek(session, link.step)

    if link.step == session.timeline.step:
        canvas.rect(row.inset(-6, 0), canvas.theme.raised, 6, canvas.theme.accent)
    hint = (
        f"In episode {link.episode:,}, {link.agent} {' and '.join(link.events) or 'chose this'}. "
        f"This update makes up {link.share:.0%} of the value. Click to go there."
    )
    widgets.list_row(canvas, row.inset(-4, 0), Button("", hint=hint, action=go))
    numbers = compact(link.value), compact(link.update.reward)
    _draw_columns(
        canvas, row, (f"{link.step:,}", str(link.cell), link.action, *numbers, link.table)
    )


def _draw_columns(canvas: Canvas, row: Box, cells: tuple[str, ...], *, head: bool = False) -> None:
    color = canvas.theme.muted if head else None
    shares = (0.15, RIGHT), (0.14, LEFT), (0.15, LEFT), (0.13, RIGHT), (0.11, RIGHT), (0.22, LEFT)
    width = row.width
    for words, (share, align) in zip(cells, shares, strict=True):
        cell, row = row.cut_left(width * share, width * 0.02)
        canvas.text(words, cell, FIGURES if align == RIGHT and not head else SMALL, color, align)
