"""These functions name a run's edits, for charts, the timeline and the list of branches."""

from collections.abc import Callable, Sequence

from sim.history.branches import Branch
from sim.history.comparison import Comparison
from sim.history.playhead import Log, LogEntry
from sim.history.timeline import Timeline
from sim.running.edits import Steer, describe_edit
from sim.running.simulation import Simulation

_MOST_IN_A_LIST, _MOST_IN_A_LABEL = 4, 3
_LEAST_APART = 5  # in layout units; edits that are nearer share a label


def edit_labels(
    run: Comparison,
    names: Sequence[str],
    place: Callable[[LogEntry], float],
    left: float,
    right: float,
) -> list[tuple[LogEntry, str]]:
    """Return a label for each group of nearby edits, with its first edit, from left to right.

    `place` gives the x of an edit, and only edits from `left` to `right` are labelled. A label
    names the last edit of each kind. It starts with the board's name, from `names`, unless every
    board has that edit.
    """
    logs = [board.log for board in run.boards]
    common = set(logs[0]).intersection(*logs[1:]) if run.forked else None
    edits = [
        (entry, "" if common is None or entry in common else f"{name}: ")
        for name, log in zip(names, logs, strict=True)
        for entry in log
    ]
    groups: list[tuple[float, LogEntry, dict[tuple[str, str], LogEntry]]] = []
    for entry, prefix in sorted(edits, key=lambda each: each[0].step):
        if left - 1 <= (x := place(entry)) <= right + 1:
            if not groups or abs(x - groups[-1][0]) > _LEAST_APART:
                groups.append((x, entry, {}))
            groups[-1][2][prefix, entry.edit.kind] = entry
    labels = []
    for _, first, last_of_kind in sorted(groups, key=lambda group: group[0]):
        named = list(last_of_kind.items())[-_MOST_IN_A_LABEL:]
        words = (prefix + _describe(run.simulation, entry) for (prefix, _), entry in named)
        labels.append((first, ", ".join(words)))
    return labels


def describe_branch(timeline: Timeline, branch: Branch) -> tuple[str, str]:
    """Return the steps that a branch does not share with the present one, and how it differs."""
    present = timeline.branch
    span = f"steps {branch.last_shared_step(present):,} to {branch.end:,}"
    shared = branch.shared_edits(present)
    if own := _list_edits(timeline.simulation, branch.log[shared:]):
        return span, own
    return span, f"without {_list_edits(timeline.simulation, present.log[shared:])}"


def _list_edits(simulation: Simulation, entries: Log) -> str:
    words = list(dict.fromkeys(_describe(simulation, entry) for entry in entries))
    if len(words) > _MOST_IN_A_LIST:
        words[_MOST_IN_A_LIST:] = [f"and {len(words) - _MOST_IN_A_LIST:,} more"]
    return ", ".join(words)


def _describe(simulation: Simulation, entry: LogEntry) -> str:
    return "steered" if isinstance(entry.edit, Steer) else describe_edit(simulation, entry.edit)
