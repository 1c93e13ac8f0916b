"""Checks by replay that a saved run's history leads to its stored states."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from sim.history.snapshots import Snapshot
from sim.plugins.plugin import AnyPlugin
from sim.storage.manifest import Manifest
from sim.support.errors import UserError

LAST_STEPS = 1000
STEP_BUDGET = 5_000_000  # This many compiled steps take about a second.


def seal_of(manifest: Manifest, loaded: Iterable[AnyPlugin]) -> str:
    """Hash a run's edits and its users' code, to tell later whether either has changed."""
    parts = [manifest.model_dump_json(include={"edits"}), *(each.syntax for each in loaded)]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def history_holds(
    states: Sequence[Snapshot], origins: int, present: Snapshot, *, in_full: bool
) -> bool:
    """Say whether replaying the edits from each state leads to the next state.

    Unless `in_full` is set, only the shortest stretches are replayed, up to the budget. With users'
    code, the last steps are always replayed, as the code may read a global or a file that changed.
    """
    left, own_code = STEP_BUDGET, bool(present.playhead.simulation.scenario.loaded)
    stretches = _stretches(states, origins)
    for start, end in sorted(stretches, key=lambda pair: pair[1].step - pair[0].step):
        left -= (end.step - start.step) * start.step_cost
        recent = 0 <= present.step - end.step < LAST_STEPS and end.fits(present.log)
        if (in_full or left >= 0 or (own_code and recent)) and not _leads_to(start, end):
            return False
    return True


def _stretches(states: Sequence[Snapshot], origins: int) -> Iterator[tuple[Snapshot, Snapshot]]:
    """Yield (start, end) for each state but the origins. `start` is the last state before it."""
    ordered = sorted(states, key=lambda each: (each.step, len(each.log)))
    for place, end in enumerate(ordered):
        past = [each for each in ordered[:place] if each.fits(end.log)]
        if past and end not in states[:origins]:
            yield past[-1], end


def _leads_to(start: Snapshot, end: Snapshot) -> bool:
    playhead = start.playhead.copy()
    try:
        playhead.advance(end.log, end.step - start.step, end.episodes + 1)
    except UserError:
        return False
    return playhead.simulation.digest() == end.playhead.simulation.digest()
