"""A field is one line of text that is being typed."""

from contextlib import suppress

import pygame

from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, Style, printable
from render.state.undo import UNDO_KEYS, UndoStack
from sim.support.east_asian import composed

_TYPED = Style(16)
_FULL_EVENT = 28  # bytes. SDL puts at most 31 in an event, and a character takes up to 4.


class TextField:
    def __init__(self, words: str = "", longest: int = 60) -> None:
        self.words, self._longest = composed(words), longest
        self._caret = len(self.words)
        # An input method is still composing this text. It is shown, but is not yet in `words`.
        self._composition, self._composition_caret = "", 0
        self._selected = False  # If so, all the text is selected, and typing replaces it.
        self._earlier = UndoStack[str]()
        self._doing = ""  # "typing" or "deleting". A run of either is undone in one step.
        self.continued = False  # whether the last change continued such a run

    def write(self, typed: str) -> None:
        """Put text in at the caret, as far as there is room."""
        kept, caret = ("", 0) if self._selected else (self.words, self._caret)
        self._composition = ""
        typed = composed(printable(typed))[: max(self._longest - len(kept), 0)]
        self._change(kept[:caret] + typed + kept[caret:], caret + len(typed), "typing")

    def compose(self, text: str, start: int, length: int) -> None:
        """Show what an input method is composing. Its caret is `length` after `start`."""
        earlier = self._composition
        is_long = len(earlier.encode(errors="replace")) >= _FULL_EVENT
        if text and is_long and (start, length) == (len(earlier), len(text)):
            text = earlier + text  # On Linux, a long text comes in several events.
        self._composition = printable(text)
        self._composition_caret = len(text) if start < 0 else start + max(length, 0)

    def leaves_to_input_method(self, key: str) -> bool:
        """Say whether a key is part of a composition, so that nothing else may act on it."""
        composition = self._composition
        # Not every system reports the end of a composition. One that goes on is sent again.
        if key in ("Enter", "Esc") or (key == "Backspace" and len(composition) == 1):
            self._composition = ""
        return bool(composition)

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
        words, start, composition = printable(self.words), self._caret, self._composition
        if composition and self._selected:
            words, start = "", 0
        words = words[:start] + composition + words[start:]
        caret = start + min(self._composition_caret, len(composition))
        first, last = 0, len(words)
        while first < caret and canvas.width_of(words[first:caret], _TYPED) > inside.width - 30:
            first = min(first + 4, caret)
        while last > caret and canvas.width_of(words[first:last], _TYPED) > inside.width - 2:
            last = max(last - 2, caret)

        def x_of(place: int) -> float:
            return inside.x + canvas.width_of(words[first : min(place, last)], _TYPED)

        if self._selected and words and not composition:
            canvas.rect(inside.inset(0, 6)._replace(width=x_of(last) - inside.x), theme.hover)
        if words:
            canvas.text(words[first:last] or prompt, inside, _TYPED)
        else:
            canvas.text(prompt, inside, BODY, theme.muted)
        left, right, under = x_of(start), x_of(start + len(composition)), box.center[1] + 11
        if composition:
            canvas.line([(left, under), (right, under)], theme.text)
        canvas.typing_at = box._replace(x=left, width=max(right - left, 1))
        x = x_of(caret) if words else inside.x - 2
        canvas.line([(x, box.y + 8), (x, box.bottom - 8)], theme.accent, 1.5)
