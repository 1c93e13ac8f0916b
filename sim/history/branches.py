"""A run's history is a tree. A branch is one path from the root: a log of edits and a last step."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sim.history.playhead import Log

Bookmarks = Mapping[int, str]  # the caption of each bookmarked step, which may be empty


class Branch(NamedTuple):
    log: Log
    end: int  # the furthest step that has been played
    bookmarks: Bookmarks

    def shared_edits(self, other: "Branch") -> int:
        """Return how many edits both branches begin with."""
        mine, theirs = self.log, other.log
        length = min(len(mine), len(theirs))
        # The logs hold the same objects up to where they split. Equal entries may follow those.
        shared = bisect_left(range(length), True, key=lambda at: mine[at] is not theirs[at])
        while shared < length and mine[shared] == theirs[shared]:
            shared += 1
        return shared

    def last_shared_step(self, other: "Branch") -> int:
        """Return the last step that both branches reach by the same edits."""
        shared = self.shared_edits(other)
        splits = [log[shared].step for log in (self.log, other.log) if shared < len(log)]
        return min(self.end, other.end, *splits)

    def contains(self, other: "Branch") -> bool:
        """Return whether every step of `other` is also a step of this branch."""
        return other.end <= self.end and self.last_shared_step(other) == other.end

    def with_bookmark(self, step: int, caption: str | None) -> "Branch":
        """Return this branch with a bookmark at `step`, or with none there if `caption` is None."""
        others = {at: words for at, words in self.bookmarks.items() if at != step}
        return self._replace(bookmarks=others if caption is None else others | {step: caption})

    def with_bookmarks_of(self, other: "Branch") -> "Branch":
        """Return this branch with the bookmarks of `other` in place of its own, on shared steps."""
        shared = self.last_shared_step(other)
        past = {step: caption for step, caption in other.bookmarks.items() if step <= shared}
        own = {step: caption for step, caption in self.bookmarks.items() if step > shared}
        return self._replace(bookmarks=past | own)

    def with_missing_bookmarks(self, others: Iterable["Branch"]) -> "Branch":
        """Return this branch with any bookmark or caption that only `others` have for its steps."""
        missing = {}
        for other in others:
            shared = self.last_shared_step(other)
            for step, caption in other.bookmarks.items():
                own = self.bookmarks.get(step)
                if step <= shared and (own is None or (caption and not own)):
                    missing[step] = caption
        return self._replace(bookmarks={**self.bookmarks, **missing}) if missing else self


def with_branches(branches: tuple[Branch, ...], more: Iterable[Branch]) -> tuple[Branch, ...]:
    """Return `branches` and then `more`. If one branch contains another, the two are merged."""
    # Forks hold the same log objects, and comparing every pair of them would be slow.
    known = {(id(each.log), each.end) for each in branches}
    for new in [each for each in more if (id(each.log), each.end) not in known]:
        if any(each.contains(new) for each in branches):
            branches = tuple(
                each.with_missing_bookmarks([new]) if each.contains(new) else each
                for each in branches
            )
        else:
            merged = new.with_missing_bookmarks(filter(new.contains, branches))
            branches = (*outside(branches, [new]), merged)
    return branches


def outside(branches: Iterable[Branch], others: list[Branch]) -> tuple[Branch, ...]:
    """Return the `branches` that are not contained in any of `others`."""
    return tuple(each for each in branches if not any(other.contains(each) for other in others))
