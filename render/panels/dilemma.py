"""The panels of "Is it a dilemma?": the question with its chart, a board, and the answer."""

from collections.abc import Sequence
from typing import NamedTuple

from render.charts.games import draw_playing_mark
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, HEADING, STRONG, TITLE, Style
from render.drawing.theme import Color
from render.drawing.widgets import Button
from sim.experiments.report.dilemma_words import QUESTION, DilemmaAnswer

_GROUP_HEIGHT = 21
_COLUMN_GAP = 22
_USUAL_LINES = 3  # of an answer's reasons
_LEAST_KEYED = 260  # With less height, the chart's key is left to a hint.
_ABOUT_AGENTS = "Each agent's reward so far in this episode."
_ABOUT_GROUP = "The mean reward of a member so far in this episode."
_WHY_WAIT = (
    "Each seed trains every mix of strategies from the start. "
    "A mutualist counts the others' rewards too, and a selfish agent only its own."
)


class StrategyGroup(NamedTuple):
    """These agents on the board have one strategy."""

    word: str
    color: Color
    rewards: dict[int, str]  # each agent's reward so far in this episode, as it is written
    summary: str = ""  # A crowd's group has this line in place of `rewards`.


def draw_question(
    canvas: Canvas, box: Box, set_up: str, note: str, key: str, buttons: Sequence[Button]
) -> Box:
    """Draw the chart's panel, and return the room for the chart."""
    muted = canvas.theme.muted
    row, box = widgets.panel(canvas, box).inset(-2, -3).cut_top(26)
    row = widgets.button_row(canvas, row.inset(0, 1), buttons, from_right=True)
    row = row.cut_left(canvas.text(QUESTION, row, HEADING).width, 12)[1]
    canvas.text_or_hint(set_up, row._replace(y=row.y + 2), BODY, muted)
    line, box = box.cut_top(BODY.line_height)
    canvas.text_or_hint(note, line, BODY, muted)
    if box.height < _LEAST_KEYED:
        canvas.regions.append(Region(line, f"{note} {key}"))
        return box
    foot, box = box.cut_bottom(max(len(canvas.wrap(key, box.width)), 1) * BODY.line_height, 2)
    canvas.paragraph(key, foot, BODY, muted, CENTER)
    return box


def draw_board_words(
    canvas: Canvas,
    box: Box,
    title: str,
    about: str,
    is_marked: bool,
    groups: Sequence[StrategyGroup],
) -> Box:
    """Draw the board's panel, with who has which strategy. Return the room for the board."""
    row, box = widgets.panel(canvas, box).inset(-2, -3).cut_top(26)
    if is_marked:
        mark, row = row.cut_left(10, 7)
        draw_playing_mark(canvas, mark.center)
    canvas.text_or_hint(title, row, TITLE)
    line, box = box.cut_top(BODY.line_height, 4)
    canvas.text_or_hint(about, line, BODY, canvas.theme.muted)
    words_width = max(canvas.width_of(group.word, STRONG) for group in groups)
    pitch = 27 + canvas.width_of("−00")
    across = max(int((box.width - words_width - 10) // pitch), 1)
    lines = [
        (group, list(group.rewards)[first : first + across], first == 0)
        for group in groups
        for first in range(0, len(group.rewards) or 1, across)
    ]
    below, box = box.cut_bottom(max(len(lines), 2) * _GROUP_HEIGHT, 4)
    for group, agents, is_first in lines:
        row, below = below.cut_top(_GROUP_HEIGHT)
        word, row = row.cut_left(words_width + 1, 9)
        canvas.text(group.word if is_first else "", word, STRONG, group.color)
        if group.summary:
            canvas.text_or_hint(group.summary, row)
        for agent, place in zip(agents, row.columns(across), strict=False):
            badge, number = place.cut_left(17, 4)
            widgets.badge(canvas, badge.center, 17, agent)
            canvas.text(group.rewards[agent], number)
        canvas.regions.append(Region(row, _ABOUT_GROUP if group.summary else _ABOUT_AGENTS))
    return box


def answer_height(canvas: Canvas, box: Box, answer: DilemmaAnswer | None) -> float:
    """Return the height of the answer's panel. It keeps a usual answer's room while it waits."""
    inside, style = box.inset(14, 0), _verdict_style(canvas)
    verdict, reasons = 1, _USUAL_LINES
    if answer:
        verdict = len(canvas.wrap(answer.verdict, inside.width, style))
        for words, column in _columns(canvas, inside, answer.reasons):
            reasons = max(reasons, len(canvas.wrap(words, column.width)))
    return 16 + verdict * style.line_height + reasons * BODY.line_height


def _verdict_style(canvas: Canvas) -> Style:
    return STRONG if canvas.lost_width else TITLE


def _columns(canvas: Canvas, box: Box, texts: Sequence[str]) -> list[tuple[str, Box]]:
    """Give each text a column that suits its length. In large type, all share one column."""
    if canvas.lost_width:
        return [(" ".join(texts), box)]
    share = (box.width - _COLUMN_GAP * (len(texts) - 1)) / sum(len(each) + 10 for each in texts)
    columns = []
    for words in texts:
        column, box = box.cut_left((len(words) + 10) * share, _COLUMN_GAP)
        columns.append((words, column))
    return columns


def draw_answer(canvas: Canvas, box: Box, answer: DilemmaAnswer) -> None:
    box = widgets.panel(canvas, box).inset(-2, -4)
    box = canvas.paragraph(answer.verdict, box, _verdict_style(canvas))
    for words, column in _columns(canvas, box._replace(y=box.y + 2), answer.reasons):
        canvas.paragraph(words, column)


def draw_progress(canvas: Canvas, box: Box, words: str, share: float) -> None:
    row, box = widgets.panel(canvas, box).inset(-2, -4).cut_top(TITLE.line_height, 2)
    canvas.text(words, row, TITLE)
    bar, box = box.cut_top(5, 4)
    widgets.meter(canvas, bar, share)
    canvas.paragraph(_WHY_WAIT, box, BODY, canvas.theme.muted)
