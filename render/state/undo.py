"""An undo stack keeps the earlier states of something small, such as a line of text."""

from typing import Generic, TypeVar

State = TypeVar("State")

UNDO_KEYS = {"Ctrl+Z": False, "Ctrl+Y": True, "Ctrl+Shift+Z": True}  # True is a redo.


class UndoStack(Generic[State]):
    def __init__(self) -> None:
        self._undone: list[State] = []
        self._redone: list[State] = []

    def note(self, before: State) -> None:
        """Keep the state that a change has replaced."""
        self._undone.append(before)
        self._redone.clear()

    def undo(self, present: State, *, redo: bool = False) -> State:
        """Return the state to go back to. If there is none, return the present state."""
        source, sink = (self._redone, self._undone) if redo else (self._undone, self._redone)
        if not source:
            return present
        sink.append(present)
        return source.pop()
