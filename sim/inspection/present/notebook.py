"""Shows an explanation in a notebook, with its values as an HTML table of bars."""

from collections.abc import Sequence
from html import escape

from sim.learners.contract.explanations import number

_DIGITS = 4
_BAR, _WINNING_BAR = "#56b4e9", "#e69f00"


def values_html(
    before: Sequence[str],
    actions: Sequence[str],
    rows: Sequence[tuple[str, Sequence[float | None], int | None]],
    after: Sequence[str],
) -> str:
    """Return a table between two texts. A row holds a name, values, and any winning action."""
    known = [value for _, values, _ in rows for value in values if value is not None]
    low, high = min([0.0, *known]), max([0.0, *known])
    span = high - low or 1

    def cell(value: float | None, won: bool) -> str:
        if value is None:
            return "<td>·</td>"
        left, width = 100 * (min(value, 0) - low) / span, 100 * abs(value) / span
        colour, text = (_WINNING_BAR if won else _BAR), number(value, _DIGITS)
        bar = f"height:.5em;margin-left:{left:.1f}%;width:{width:.1f}%;background:{colour}"
        shown = f"<b>{text} *</b>" if won else text
        return f'<td style="min-width:6em">{shown}<div style="{bar}"></div></td>'

    head = "".join(f"<th>{escape(action)}</th>" for action in ("", *actions))
    body = "".join(
        f"<tr><th>{escape(name)}</th>"
        + "".join(cell(value, action == winner) for action, value in enumerate(values))
        + "</tr>"
        for name, values, winner in rows
    )
    return f"<div>{_text(before)}<table><tr>{head}</tr>{body}</table>{_text(after)}</div>"


def _text(lines: Sequence[str]) -> str:
    text = escape("\n".join(lines).strip())
    return f'<pre style="white-space:pre-wrap">{text}</pre>'
