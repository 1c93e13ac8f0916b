"""A caption can take figures from the run, such as {steps}. All else stays as it was typed."""

import re
from collections.abc import Sequence

from render.drawing.text import undrawable
from render.session import Session
from render.video.measures import measure
from render.video.scenes import Scene
from sim.charts.system_fonts import advice
from sim.support import east_asian
from sim.support.errors import UserError

PLACEHOLDER = re.compile(r"\{((?:[\w-]+\.){0,3}[\w-]+)\}")


def words_of(session: Session) -> str:
    """Return all that a frame says in its title card and caption, or else in its question."""
    view, card = session.view, session.slide.card
    return f"{view.title_card}\n{view.caption or ''}".strip() or (card.words if card else "")


def missing_letters(words: str) -> str:
    """Return a sentence that names the characters which cannot be drawn, if there are any."""
    letters = undrawable(words)
    if not letters:
        return ""
    covered = "They cover Latin, Greek, Cyrillic, Japanese, Chinese and Korean."
    cure = advice(letters) if east_asian.is_in(letters) else covered
    return f"the fonts lack {' '.join(letters[:8])} (U+{ord(letters[0]):04X}). {cure}"


def drawable(words: str) -> str:
    """Return the words without the characters that cannot be drawn."""
    return words.translate(dict.fromkeys(map(ord, undrawable(words)))).strip()


def unreadable_scenes(scenes: Sequence[Scene]) -> str:
    for number, scene in enumerate(scenes, 1):
        if problem := missing_letters(scene.all_words):
            return f"scene {number}: {problem}"
    return ""


def unknown_figures(words: str, session: Session) -> list[str]:
    """Return a sentence for each name in braces that stays as it was typed, as it may be a slip."""
    found = []
    for name in dict.fromkeys(PLACEHOLDER.findall(words)):
        try:
            measure(session, name)
        except UserError as error:
            found.append(f"{{{name}}} is shown as it was typed: {error}")
    return found


def fill_in(caption: str, session: Session) -> str:
    def figure(match: re.Match[str]) -> str:
        try:
            return measure(session, match[1]).text or match[0]
        except UserError:
            return match[0]

    return PLACEHOLDER.sub(figure, caption)
