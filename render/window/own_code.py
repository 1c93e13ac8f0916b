"""The window watches the files of the user's own classes, and can go on with a new version."""

from collections.abc import Callable, Sequence
from functools import reduce

from render.dialogs.user_code import SlowCodeDialog
from render.window.runs import OpenRuns
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.loading import Loaded, load_plugin
from sim.plugins.plugin import AnyPlugin
from sim.running.transfer import carried_over, current_scenario, lost_tables, with_code
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, counted

_LOOK_EVERY = 0.2  # seconds


class OwnCode:
    def __init__(self, runs: OpenRuns) -> None:
        self._runs = runs
        self._times = _file_times(runs.loaded)
        self._waited = 0.0
        self._known_slow: set[AnyPlugin] = set()

    def watch(self, seconds: float) -> None:
        """Let `seconds` pass, and offer to reload whatever has been saved."""
        self._waited += seconds
        if self._waited >= _LOOK_EVERY:
            before, self._times, self._waited = self._times, _file_times(self._runs.loaded), 0.0
            if saved := [name for name, times in self._times.items() if times != before[name]]:
                self._offer(f"The code of {' and '.join(saved)} has been saved.")

    def offer_if_outdated(self) -> None:
        if changed := _newer(self._runs.current.run, self._runs.loaded):
            self._offer(f"This run has an earlier version of {_names(changed)}.")

    def news_of_slow_code(self, scenario: Scenario) -> SlowCodeDialog | None:
        """Return a dialog for a class that runs in plain Python, once for each version of it."""
        for plugin in scenario.loaded:
            if plugin.discoveries.notice and plugin not in self._known_slow:
                self._known_slow.add(plugin)
                return SlowCodeDialog(plugin.discoveries.notice)
        return None

    def reload(self, begin: Callable[[Comparison, bool], None]) -> None:
        """Reload the code, and call `begin` with a run that uses it. A failure changes nothing."""
        runs, old = self._runs, self._runs.current
        self._times = _file_times(runs.loaded)
        if not self._times:
            raise UserError("No code of your own is loaded. Start with --learner FILE.py:Class.")
        loaded = tuple(
            load_plugin(each.kind, each.argument) if each.name in self._times else each
            for each in runs.loaded
        )
        changed = _newer(old.run, loaded)
        run, lost = _with_new_code(old.run, changed) if changed else (None, 0)
        runs.loaded, self._times = loaded, _file_times(loaded)
        if run is None:
            old.notices.say("This run already has the code that is in the files.")
            return
        begin(run, old.player.playing)
        view = runs.current.view
        view.agent, view.edits_one_agent = old.view.agent, old.view.edits_one_agent
        view.overlay = old.view.overlay
        if all(each.kind != "world" for each in changed):
            runs.current.player.breakpoints = list(old.player.breakpoints)
        tables = f"{counted(lost, 'learned table')} no longer fitted"
        runs.offer_restore(
            f"Reloaded {_names(changed)}. {tables if lost else 'Every table is kept'}. "
            "History starts here, and the run as it was is kept.",
            seconds=15,
        )

    def _offer(self, words: str) -> None:
        runs, loaded = self._runs, self._runs.loaded
        runs.current.notices.say(words, "reload", 3600, is_true=lambda: runs.loaded is loaded)


def _newer(run: Comparison, loaded: Sequence[AnyPlugin]) -> list[AnyPlugin]:
    """Return the loaded classes of which the run uses an older version."""
    used = {each.name: each for each in run.simulation.scenario.loaded}
    return [each for each in loaded if used.get(each.name, each) != each]


def _with_new_code(run: Comparison, changed: Sequence[AnyPlugin]) -> tuple[Comparison, int]:
    """Return the run with the new code on every board, and the number of tables lost."""
    boards, lost = [], 0
    for board in run.boards:
        scenario = reduce(with_code, changed, current_scenario(board.simulation))
        lost += lost_tables(board.simulation, scenario)
        moved = carried_over(board.simulation, scenario)
        moved.copy().advance(1)  # Code that fails at once is refused here.
        boards.append(Timeline(moved))
    return Comparison(*boards, current=run.current, divergence=run.divergence), lost


def _names(plugins: Sequence[AnyPlugin]) -> str:
    return " and ".join(each.name for each in plugins)


def _file_times(loaded: Sequence[AnyPlugin]) -> dict[str, list[int]]:
    from_files = (each for each in loaded if isinstance(each, Loaded) and each.from_file)
    return {each.name: each.file_times() for each in from_files}
