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

    def with_mark(self, step: int, caption: str | None) -> "Branch":
        """Return this branch with a bookmark at `step`, or without one if `caption` is None."""
        others = {at: words for at, words in self.bookmarks.items() if at != step}
        return self._replace(bookmarks=others if caption is None else others | {step: caption})

    def absorbing(self, others: Iterable["Branch"]) -> "Branch":
        """Return this branch with the bookmarks and captions that it lacks on shared steps."""
        lacking = {
            step: caption
            for other in others
            for shared in [self.last_shared_step(other)]
            for step, caption in other.bookmarks.items()
            if step <= shared
            and (step not in self.bookmarks or (caption and not self.bookmarks[step]))
        }
        return self._replace(bookmarks={**self.bookmarks, **lacking}) if lacking else self


def with_branches(branches: tuple[Branch, ...], more: Iterable[Branch]) -> tuple[Branch, ...]:
    """Add branches after the others, so that none of them contains another."""
    # Forks hold the very same logs, and comparing each of those with each would be slow.
    known = {(id(each.log), each.end) for each in branches}
    for new in [each for each in more if (id(each.log), each.end) not in known]:
        if any(each.contains(new) for each in branches):
            branches = tuple(e.absorbing([new]) if e.contains(new) else e for e in branches)
        else:
            branches = (*outside(branches, [new]), new.absorbing(filter(new.contains, branches)))
    return branches


def outside(branches: Iterable[Branch], others: list[Branch]) -> tuple[Branch, ...]:
    """Return those of `branches` that none of `others` contains."""
    return tuple(each for each in branches if not any(other.contains(each) for other in others))
