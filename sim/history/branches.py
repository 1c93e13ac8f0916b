"""History is a tree, and each branch is one way through it: a log of edits and a last step."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sim.history.playhead import Log
from sim.running.simulation import FOREVER

Bookmarks = Mapping[int, str]  # each marked step's caption, which may be empty


class Branch(NamedTuple):
    log: Log
    end: int  # the furthest step reached
    bookmarks: Bookmarks

    def shared_edits(self, other: "Branch") -> int:
        """Return how many edits both branches begin with."""
        mine, theirs = self.log, other.log
        length = min(len(mine), len(theirs))
        # Logs hold the very same entries up to where they branch. Equal ones may follow.
        shared = bisect_left(range(length), True, key=lambda at: mine[at] is not theirs[at])
        while shared < length and mine[shared] == theirs[shared]:
            shared += 1
        return shared

    def last_shared_step(self, other: "Branch") -> int:
        """Return the last step that both branches reach by the same edits."""
        shared = self.shared_edits(other)
        parting = (
            log[shared].step if shared < len(log) else FOREVER for log in (self.log, other.log)
        )
        return min(*parting, self.end, other.end)

    def contains(self, other: "Branch") -> bool:
        """Return whether every step of `other` is also a step of this branch."""
        return other.end <= self.end and self.last_shared_step(other) == other.end

    def marked_like(self, other: "Branch") -> "Branch":
        """Return this branch with the bookmarks that `other` has on their shared steps."""
        shared = self.last_shared_step(other)
        past = {step: caption for step, caption in other.bookmarks.items() if step <= shared}
        own = {step: caption for step, caption in self.bookmarks.items() if step > shared}
        return self._replace(bookmarks=past | own)


def with_branch(branches: tuple[Branch, ...], new: Branch) -> tuple[Branch, ...]:
    """Add a branch after the others, so that none of them contains another."""
    if any(each.contains(new) for each in branches):
        return branches
    return (*outside(branches, [new]), new)


def outside(branches: Iterable[Branch], others: list[Branch]) -> tuple[Branch, ...]:
    """Return those of `branches` that none of `others` contains."""
    return tuple(each for each in branches if not any(other.contains(each) for other in others))
