"""When the user saves the file of a loaded class, a run can go on with its new version."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.loading import Loaded, load_plugin
from sim.plugins.plugin import AnyPlugin
from sim.running.transfer import carried_over, current_scenario, lost_tables, with_code
from sim.support.errors import UserError

_LOOK_EVERY = 0.2  # seconds


class Watcher:
    """A watcher notices that files have been saved."""

    def __init__(self, loaded: Sequence[AnyPlugin]) -> None:
        self._times = _file_times(loaded)
        self._waited = 0.0

    def saved(self, seconds: float, loaded: Sequence[AnyPlugin]) -> list[str]:
        """Let `seconds` pass, and return the classes whose files have changed since last time."""
        self._waited += seconds
        if self._waited < _LOOK_EVERY:
            return []
        before, self._times, self._waited = self._times, _file_times(loaded), 0.0
        return [name for name, times in self._times.items() if times != before.get(name)]


class Reloaded(NamedTuple):
    run: Comparison
    report: str


def read_again(loaded: Sequence[AnyPlugin]) -> tuple[AnyPlugin, ...]:
    """Return each class as its file now has it."""
    if not _file_times(loaded):
        raise UserError("No code of your own is loaded. Start with --learner FILE.py:Class.")
    return tuple(
        load_plugin(each.kind, each.argument) if _is_from_file(each) else each for each in loaded
    )


def outdated(run: Comparison, loaded: Sequence[AnyPlugin]) -> list[AnyPlugin]:
    """Return those of `loaded` of which the run has another version."""
    used = {each.name: each for each in run.simulation.scenario.loaded}
    return [each for each in loaded if used.get(each.name, each) != each]


def with_new_code(run: Comparison, changed: Sequence[AnyPlugin]) -> Reloaded:
    """Carry every board over. Code that fails at its first step is refused."""
    boards, lost = [], 0
    for board in run.boards:
        scenario = reduce(with_code, changed, current_scenario(board.simulation))
        lost += lost_tables(board.simulation, scenario)
        moved = carried_over(board.simulation, scenario)
        moved.copy().advance(1)
        boards.append(Timeline(moved))
    names = " and ".join(each.name for each in changed)
    tables = f"{lost:,} learned table{'s' * (lost > 1)} no longer fitted, and started over."
    report = f"Reloaded {names}. {tables if lost else 'Every table is kept.'}"
    return Reloaded(
        Comparison(*boards, current=run.current, parting=run.parting),
        f"{report} History starts here, and the run as it was is kept.",
    )


def _is_from_file(plugin: AnyPlugin) -> bool:
    return isinstance(plugin, Loaded) and plugin.from_file


def _file_times(loaded: Sequence[AnyPlugin]) -> dict[str, list[int]]:
    return {
        each.name: each.file_times()
        for each in loaded
        if isinstance(each, Loaded) and each.from_file
    }
