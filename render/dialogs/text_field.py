"""A field is one line of text that is being typed."""

from contextlib import suppress

import pygame

from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, Style, printable
from render.state.undo import UNDO_KEYS, UndoStack

_TYPED = Style(16)


class TextField:
    def __init__(self, words: str = "", longest: int = 60) -> None:
        self.words, self._longest = words, longest
        self._caret = len(words)
        self._selected = False  # If so, all the text is selected, and typing replaces it.
        self._earlier = UndoStack[str]()
        self._doing = ""  # "typing" or "deleting". A run of either is undone in one step.
        self.continued = False  # whether the last change continued such a run

    def write(self, typed: str) -> None:
        """Put text in at the caret, as far as there is room."""
        kept, caret = ("", 0) if self._selected else (self.words, self._caret)
        typed = printable(typed)[: max(self._longest - len(kept), 0)]
        self._change(kept[:caret] + typed + kept[caret:], caret + len(typed), "typing")

    def takes(self, key: str) -> bool:
        """Handle an editing key. Return False for a key that closes or leaves the field."""
        caret, length = self._caret, len(self.words)
        places = {"Left": caret - 1, "Right": caret + 1, "Home": 0, "End": length}
        if key in places:
            self._caret, self._selected = min(max(places[key], 0), length), False
        elif key in ("Backspace", "Delete") and self._selected:
            self._change("", 0, "deleting")
        elif key == "Backspace" and caret:
            self._change(self.words[: caret - 1] + self.words[caret:], caret - 1, "deleting")
        elif key == "Delete":
            self._change(self.words[:caret] + self.words[caret + 1 :], caret, "deleting")
        elif key in UNDO_KEYS:
            self.words = self._earlier.undo(self.words, redo=UNDO_KEYS[key])
            self._caret, self._selected, self._doing = len(self.words), False, ""
        elif key == "Ctrl+A":
            self._selected = True
        elif key == "Ctrl+V":
            with suppress(pygame.error):
                self.write(pygame.scrap.get_text())
        elif key in ("Esc", "Enter", "Up", "Down", "F11", "Alt+Enter") or key.startswith("Ctrl+"):
            return False
        return True

    def _change(self, words: str, caret: int, doing: str) -> None:
        if words != self.words:
            self.continued, self._doing = doing == self._doing and not self._selected, doing
            if not self.continued:
                self._earlier.note(self.words)
        self.words, self._caret, self._selected = words, caret, False

    def draw(self, canvas: Canvas, box: Box, prompt: str) -> None:
        """Draw the text, or `prompt` if there is none. Long text is cut around the caret."""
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
        if words:
            canvas.text(words[first:last] or prompt, inside, _TYPED)
        else:
            canvas.text(prompt, inside, BODY, theme.muted)
        x = inside.x + (canvas.width_of(words[first : self._caret], _TYPED) if words else -2)
        canvas.line([(x, box.y + 8), (x, box.bottom - 8)], theme.accent, 1.5)
