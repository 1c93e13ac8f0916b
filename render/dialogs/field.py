"""A field is one line of text that is being typed."""

from contextlib import suppress

import pygame

from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, Style, printable

_TYPED = Style(16)


class Field:
    def __init__(self, words: str = "", longest: int = 60) -> None:
        self.words, self._longest = words, longest
        self._caret = len(words)
        self._selected = False  # all of it, so that typing replaces it

    def write(self, typed: str) -> None:
        """Put text in at the caret, as far as there is room."""
        if self._selected:
            self.words, self._caret, self._selected = "", 0, False
        typed = printable(typed)[: max(self._longest - len(self.words), 0)]
        self.words = self.words[: self._caret] + typed + self.words[self._caret :]
        self._caret += len(typed)

    def takes(self, key: str) -> bool:
        """Edit by a key. Return False for those that close or leave the field."""
        caret, length = self._caret, len(self.words)
        places = {"Left": caret - 1, "Right": caret + 1, "Home": 0, "End": length}
        if key in places:
            self._caret, self._selected = min(max(places[key], 0), length), False
        elif key in ("Backspace", "Delete") and self._selected:
            self.write("")
        elif key in ("Backspace", "Delete") and (at := caret - (key == "Backspace")) >= 0:
            self.words, self._caret = self.words[:at] + self.words[at + 1 :], at
        elif key == "Ctrl+A":
            self._selected = True
        elif key == "Ctrl+V":
            with suppress(pygame.error):
                self.write(pygame.scrap.get_text())
        elif key in ("Esc", "Enter", "Up", "Down", "F11", "Alt+Enter") or key.startswith("Ctrl+"):
            return False
        return True

    def draw(self, canvas: Canvas, box: Box, prompt: str) -> None:
        """Draw the line or, of a long one, the part round the caret."""
        theme, inside = canvas.theme, box.inset(10, 0)
        canvas.rect(box, theme.background, 8, theme.accent)
        words, first, last = printable(self.words), 0, len(self.words)
        while canvas.width_of(words[first : self._caret], _TYPED) > inside.width - 30:
            first += 4
        while canvas.width_of(words[first:last], _TYPED) > inside.width - 2:
            last -= 2
        if self._selected and words:
            width = canvas.width_of(words[first:last], _TYPED)
            canvas.rect(inside.inset(0, 6)._replace(width=width), theme.hover)
        canvas.text(
            words[first:last] or prompt,
            inside,
            _TYPED if words else BODY,
            None if words else theme.muted,
        )
        x = inside.x + canvas.width_of(words[first : self._caret], _TYPED) - 2 * (not words)
        canvas.line([(x, box.y + 8), (x, box.bottom - 8)], theme.accent, 1.5)
