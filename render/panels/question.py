"""This panel has a lesson's question with its options, or its task, and then the run's answer."""

from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, BOLD, STRONG, Style
from render.drawing.theme import mix
from render.state.slide import ANSWERED, ASKING, QuestionCard, Slide

_QUESTION, _SMALLEST_QUESTION = Style(22, BOLD), 13
_OPTION, _SMALL_OPTION = Style(17), Style(14)
_ROW, _LEAST_ROW, _GAP = 48, 40, 10
_TASK_OPTIONS = "Try it", "Skip it"
CHOICES = [f"learner-{number}" for number in range(1, 5)]  # the commands of the keys 1 to 4


def draw_question(canvas: Canvas, box: Box, slide: Slide, card: QuestionCard) -> None:
    theme, body = canvas.theme, widgets.panel(canvas, box).inset(4, 6)
    options = card.options or (("Try again", "Go on") if slide.attempt else _TASK_OPTIONS)
    row, body = body.cut_top(BODY.line_height, 10)
    canvas.text(slide.heading, row, BODY, theme.muted)
    # The note always has two lines or more, so that the options stay put when it changes.
    note = _note(slide, card)
    note_height = max(len(canvas.wrap(note, body.width)), 2) * BODY.line_height

    def height(style: Style) -> float:
        return len(canvas.wrap(card.words, body.width, style)) * style.line_height

    style, room = _QUESTION, body.height - note_height - 2 * _GAP
    while (
        height(style) > room - len(options) * (_LEAST_ROW + 4) and style.size > _SMALLEST_QUESTION
    ):
        style = style._replace(size=style.size - 1)
    words, body = body.cut_top(height(style), _GAP)
    canvas.paragraph(card.words, words, style)
    if slide.is_filmed and not card.options:
        canvas.paragraph("Open this lesson in symbiolab to try it.", body, BODY, theme.muted)
        return
    pitch = min(_ROW + _GAP, (room - words.height) / len(options))
    rows, body = body.cut_top(pitch * len(options), _GAP)
    for number, (label, row) in enumerate(zip(options, rows.rows(len(options)), strict=True)):
        row = row.inset(0, max((pitch - _ROW) / 2, 2))
        _draw_option(canvas, row, number, label, card, slide.chosen == number)
    is_news = card.stage == ANSWERED or slide.attempt
    canvas.paragraph(note, body, BODY, None if is_news else theme.muted)


def draw_answer_line(canvas: Canvas, box: Box, slide: Slide, card: QuestionCard) -> None:
    """Draw the run's answer in one line, above a chart or a page of Debug."""
    theme, style = canvas.theme, STRONG._replace(size=box.height / 2)
    canvas.rect(box, mix(theme.panel, theme.good, 0.14), 8, theme.good)
    row = box.inset(14, 0)
    if slide.chosen is not None:
        right = slide.chosen == card.answer
        said = "As you predicted." if right else f"You predicted: {card.options[slide.chosen]}"
        room = row.cut_right(row.width * 0.45)[0]
        used = canvas.text(said, room, BODY._replace(size=style.size), None, RIGHT)
        row = row.cut_right(used.width, 14)[1]
    answer = "none of the options" if card.answer is None else card.options[card.answer]
    canvas.text(f"The run's answer: {answer}", row, style)


def _note(slide: Slide, card: QuestionCard) -> str:
    if not card.options:
        return slide.attempt or "You get the whole window, and the run decides if it is done."
    if card.stage != ANSWERED:
        return "The answer is whatever this run does. Nothing is scripted."
    if card.answer is None:
        return f"None of these came true: {card.measured}."
    if slide.chosen == card.answer:
        return "The run did as you predicted."
    return f"{'' if slide.chosen is None else 'Not this time. '}The tick marks what the run did."


def _draw_option(
    canvas: Canvas, box: Box, number: int, label: str, card: QuestionCard, chosen: bool
) -> None:
    theme, is_open = canvas.theme, card.stage == ASKING
    is_answer = card.stage == ANSWERED and card.answer == number
    fill = theme.hover if is_open and canvas.hovering(box) else theme.raised
    border = theme.good if is_answer else theme.accent if chosen else None
    canvas.rect(box, mix(fill, border, 0.18) if border else fill, 10, border or theme.line)
    key, words = box.inset(8, 0).cut_left(24, 8)
    mark, words = words.cut_right(20)
    canvas.label(str(number + 1), key.center, _OPTION, theme.muted)
    if is_answer:
        canvas.shape(shapes.tick, mark.center, 24, theme.good)
    ink = theme.muted if card.stage == ANSWERED and not border else None
    style = _OPTION if canvas.width_of(label, _OPTION) <= words.width else _SMALL_OPTION
    height = min(len(canvas.wrap(label, words.width, style)), 2) * style.line_height
    canvas.paragraph(label, Box.around(words.center, words.width, height), style, ink)
    if is_open:
        canvas.regions.append(Region(box, command=CHOICES[number]))
