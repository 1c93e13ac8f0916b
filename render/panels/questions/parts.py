"""Every page has these parts: its wait for an answer, its sentences and its lists."""

from collections.abc import Sequence

from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, BOLD, SMALL, TITLE, Style
from render.drawing.theme import Color
from render.drawing.widgets import Button
from render.session import questions
from render.session.answers import Answer
from render.session.session import Session
from sim.engine.layout import agent_label
from sim.history.timeline import Result

GAP = widgets.GAP - 2
BUTTONS = 26  # the height of a row of them
ROOMY = 600  # a page this wide has room for all its words
_HEADLINE = Style(14, BOLD)
_RANGES = {"1": 1, "10": 10, "100": 100, "1,000": 1000, "All": 10**15}


def draw_title(canvas: Canvas, row: Box, agent: int, *titles: str) -> None:
    """Draw an agent's badge, and the first title that fits."""
    mark, row = row.cut_left(20, 8)
    widgets.badge(canvas, mark.center, 20, agent_label(agent), canvas.theme.agents[agent])
    title = next((each for each in titles if canvas.fits(each, row, TITLE)), titles[-1])
    canvas.text_or_hint(title, row, TITLE)


def awaited(canvas: Canvas, box: Box, session: Session, answer: Answer[Result]) -> Result | None:
    """Return an answer's result. Until there is one, draw why not in its place."""
    theme = canvas.theme
    if answer.result is not None:
        if answer.job and questions.at_rest(session):
            line = Box(box.x, box.y - 3, box.width, 2)
            widgets.meter(canvas, line, answer.job.progress, theme.accent, theme.line)
    elif answer.job and not answer.on_hold:
        draw_progress(canvas, box, "Replaying", answer.job.progress)
    elif session.job:
        draw_progress(canvas, box, session.job.label, session.job.progress)
    elif answer.cancelled:
        again = Button("Ask again", hint="You cancelled this", action=session.answers.resume)
        widgets.button(canvas, Box.around(box.center, 110, BUTTONS), again)
    else:
        draw_note(canvas, box, answer.problem or "Pause, and the answer appears.")
    return answer.result


def draw_progress(canvas: Canvas, box: Box, words: str, share: float) -> None:
    theme, row = canvas.theme, Box.around(box.center, min(box.width, 340), BUTTONS)
    cancel = [command_button("escape", "Cancel")]
    label, bar = widgets.button_row(canvas, row, cancel, from_right=True, gap=12).cut_left(70)
    canvas.text(words, label, SMALL, theme.muted)
    widgets.meter(canvas, bar.inset(0, 10), share, theme.accent, theme.line)


def draw_note(canvas: Canvas, box: Box, words: str) -> None:
    height = min(len(canvas.wrap(words, box.width)) * BODY.line_height, box.height)
    canvas.paragraph(
        words, Box.around(box.center, box.width, height), BODY, canvas.theme.muted, CENTER
    )


def _paragraphs(canvas: Canvas, headline: str, detail: str) -> list[tuple[str, Style, Color]]:
    return [(headline, _HEADLINE, canvas.theme.mark), (detail, BODY, canvas.theme.text)]


def finding_height(canvas: Canvas, width: float, headline: str, detail: str) -> float:
    return sum(
        len(canvas.wrap(words, width, style)) * style.line_height
        for words, style, _ in _paragraphs(canvas, headline, detail)
    )


def draw_finding(canvas: Canvas, box: Box, headline: str, detail: str) -> Box:
    """Draw what was found and the numbers behind it, and return the room below."""
    if finding_height(canvas, box.width, headline, detail) > box.height + 1:
        canvas.regions.append(Region(box, f"{headline} {detail}"))
    for words, style, color in _paragraphs(canvas, headline, detail):
        box = canvas.paragraph(words, box, style, color)
    return box


def draw_range(canvas: Canvas, row: Box, session: Session) -> Box:
    """Draw the choice of episodes at the right of a row, and return the room that is left."""
    view = session.view
    buttons = [
        Button(
            label,
            hint="Every episode up to this one" if label == "All" else f"The last {label} episodes",
            action=lambda count=count: setattr(view, "episodes", count),  # type: ignore[misc]
            active=view.episodes == count,
        )
        for label, count in _RANGES.items()
    ]
    typed = command_button("episodes", active=isinstance(view.episodes, tuple))
    return widgets.tabs(canvas, row, [*buttons, typed])


def scrolled(
    canvas: Canvas, box: Box, session: Session, items: Sequence[Result], height: float
) -> list[tuple[Result, Box]]:
    """Return the items on show with their rows. The wheel and a bar at the right scroll them."""
    view, room = session.view, max(int(box.height // height), 1)
    last = max(len(items) - room, 0)
    first = min(view.first_row, last)
    if last:

        def scroll_to(row: float) -> None:
            view.first_row = min(max(round(row), 0), last)

        def drag(point: Point, _: bool) -> None:
            scroll_to(track.fractions(point)[1] * len(items) - room / 2)

        def wheel(_: Point, notches: float) -> None:
            scroll_to(min(view.first_row, last) - notches)

        canvas.regions.append(Region(box, wheel=wheel))
        track = widgets.scroll_bar(
            canvas, box._replace(height=room * height), first, room, len(items)
        )
        canvas.regions.append(Region(track.inset(-6, 0), "Drag, or use the wheel", drag=drag))
    rows = box._replace(height=room * height).rows(room)
    return list(zip(items[first:], rows, strict=False))
