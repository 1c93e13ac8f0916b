"""This module reads and writes the kept runs of one set-up. Each seed has a file of its own."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from platformdirs import user_cache_path

from sim.compiling.reflection import Constants
from sim.experiments.kept.keys import TimedEdit, key_of
from sim.scenarios.scenario import Scenario
from sim.support import cache_files

SWITCH = "SYMBIOLAB_KEEP_SEEDS"  # If this variable is 0, nothing is read or kept.
MOST_BYTES = 256 * 2**20
_WRITES_BETWEEN_PRUNINGS = 200
_writes = count()


def folder() -> Path:
    return user_cache_path("symbiolab", appauthor=False) / "seeds"


class KeptRuns:
    """Make this before training, as it notes what the user's code reads at that time.

    It uses the disk and may compile, so the window makes it only on other threads.
    """

    def __init__(
        self, form: str, scenario: Scenario, episodes: int, edits: Sequence[TimedEdit] = ()
    ) -> None:
        """Take the name of the `form` in which the caller writes a run, and how it trains one."""
        self._key = None if os.environ.get(SWITCH) == "0" else key_of(scenario, episodes, edits)
        self._folder = folder() / f"{form}-{self._key}"
        self._code = scenario.loaded if self._key else ()
        self._first_state = self._state_of_code()

    def read(self, seed: int) -> bytes | None:
        return cache_files.read(self._folder / str(seed)) if self._key else None

    def write(self, seed: int, data: bytes) -> None:
        # If what the user's code reads has changed, the key may not describe the run.
        if not self._key or self._state_of_code() != self._first_state:
            return
        cache_files.write(self._folder / str(seed), data)
        if next(_writes) % _WRITES_BETWEEN_PRUNINGS == 0:
            cache_files.prune(self._folder.parent, MOST_BYTES)

    def _state_of_code(self) -> list[tuple[str, bool]]:
        return [(Constants(each.code).meaning, each.runs_plain) for each in self._code]
