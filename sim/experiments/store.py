"""A results folder, whose database takes each run as it finishes.

docs/experiments.md gives the format. SQLite keeps the file whole through a kill, and its lock
keeps a second command out.
"""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sim.experiments.design import Condition, Experiment
from sim.experiments.measures import measures_of
from sim.experiments.runs import FIRST_RELEASE, RunRecord
from sim.plugins.values import changed_values
from sim.support.errors import UserError, within
from sim.support.files import replacing

FORMAT_VERSION = 1
DATABASE = "results.sqlite"
REPORT, RUNS, SUMMARY, CURVES = "report.html", "runs.csv", "summary.csv", "curves.csv"
SEED_CURVES, DIFFERENCES = "seed-curves.csv", "differences.csv"
DATA, FIGURES, SCENARIOS = "results.json", "figures", "scenarios"
_FILES = REPORT, RUNS, SUMMARY, DIFFERENCES, CURVES, SEED_CURVES, DATA
_OUTPUTS = *_FILES, FIGURES, SCENARIOS
_TABLES = (
    "experiment (rules INTEGER, document TEXT)",
    "runs (key TEXT, seed INTEGER, document TEXT, PRIMARY KEY (key, seed))",
    "files (name TEXT PRIMARY KEY)",
)
_BYTES_PER_CURVE, _BYTES_PER_MEASURE = 12_000, 1_000  # for one run, in all the files together

Repeats = Callable[[Condition, RunRecord], bool]


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        self._replacing = False

    def runs(self) -> list[tuple[str, RunRecord]]:
        rows = self._database.execute("SELECT key, document FROM runs")
        with _readable():
            return [(key, RunRecord.from_document(json.loads(document))) for key, document in rows]

    def add(self, key: str, runs: Iterable[RunRecord]) -> None:
        rows = [(key, run.seed, json.dumps(run.to_document())) for run in runs]
        if rows:
            self._remove_written()  # A report that was written after a failure lacks these runs.
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", rows)

    def write(self, name: str, writer: Callable[[Path], object]) -> None:
        """Have `writer` make one of the folder's files, unless it is there already."""
        path = self.folder / name
        if self._replacing or not path.exists():
            with self._database:
                self._database.execute("INSERT OR IGNORE INTO files VALUES (?)", [name])
            with replacing(path) as draft:
                writer(draft)

    def write_text(self, name: str, text: str) -> None:
        self.write(name, lambda draft: draft.write_text(text, "utf-8", "backslashreplace"))

    def check_room(self, experiment: Experiment, missing_runs: int) -> None:
        needed = 0.0
        for each in experiment.conditions:
            measures, settings = len(measures_of(each.scenario)), len(json.dumps(each.settings))
            run = _BYTES_PER_CURVE + measures * _BYTES_PER_MEASURE + 2 * settings
            needed += len(each.seeds) * run + measures * settings
        needed *= missing_runs / experiment.run_count
        if needed > (free := shutil.disk_usage(self.folder).free):
            raise UserError(
                f"{self.folder}: the results need about {needed / 1e6:,.0f} MB, and "
                f"{free / 1e6:,.0f} MB are free. Choose another disk, or lower --seeds."
            )

    def reusable(
        self, experiment: Experiment, force: bool, repeats: Repeats
    ) -> list[tuple[str, RunRecord]]:
        """Return the stored runs of `experiment`, or refuse the folder if it is another's.

        Where a user's code may have changed, a stored run must be one that it `repeats`.
        """
        self._take_over_first_keys(experiment, repeats)
        held = self._database.execute("SELECT rules, document FROM experiment").fetchone()
        if held is None:
            taken = [name for name in _OUTPUTS if (self.folder / name).exists()]
            if taken and not force:
                raise UserError(
                    f"{self.folder / taken[0]} exists. Choose another folder, or add --force."
                )
            return []
        stored = self.runs()
        firsts = dict(reversed(stored))
        with _readable():
            document = json.loads(held[1])
            doubts = changed_values(document.get("values", {}), experiment.values)
        stale = {}
        for each in experiment.conditions:
            causes = [doubts[code.name] for code in each.scenario.loaded if code.name in doubts]
            if causes and each.key in firsts and not repeats(each, firsts[each.key]):
                stale[each.key] = causes[0]
        with _readable():
            misfit = _misfit(document, experiment.to_document(), stale)
        if misfit and not force:
            raise UserError(
                f"{self.folder} holds a different experiment{misfit}. Choose another folder, or "
                "add --force to replace it and keep the runs that still apply."
            )
        conditions = (each for each in experiment.conditions if each.key not in stale)
        wanted = {(each.key, seed) for each in conditions for seed in each.seeds}
        runs = [(key, run) for key, run in stored if (key, run.seed) in wanted]
        if held[0] != experiment.rules:
            if force:
                return []
            if len(runs) < len(wanted):
                raise UserError(
                    f"{self.folder} was begun under other rules, so new runs would not match. "
                    "Choose another folder, or add --force to start over."
                )
        return runs

    def _take_over_first_keys(self, experiment: Experiment, repeats: Repeats) -> None:
        """Move runs from the first release's keys, which left out a learner's imported modules."""
        moved = {each.first_key: each for each in experiment.conditions if each.scenario.loaded}
        moved = {old: each for old, each in moved.items() if old != each.key}
        for old, run in dict(self.runs() if moved else ()).items():
            if old in moved and run.version == FIRST_RELEASE and repeats(moved[old], run):
                keys = [old, moved[old].key]
                with self._database as database:
                    database.execute("UPDATE OR IGNORE runs SET key = ? WHERE key = ?", keys[::-1])
                    database.execute(
                        "UPDATE experiment SET document = replace(document, ?, ?)", keys
                    )

    def outdated(self, experiment: Experiment) -> bool:
        """Say whether the stored runs were made under other rules than this version's."""
        held = self._database.execute("SELECT rules FROM experiment").fetchone()
        return held is not None and held[0] != experiment.rules

    def begin(self, experiment: Experiment, kept: list[tuple[str, RunRecord]], force: bool) -> None:
        """Make the folder `experiment`'s. With `force`, all goes but the `kept` runs."""
        database, self._replacing = self._database, force
        if not force and database.execute("SELECT 1 FROM experiment").fetchone():
            return
        # The files first: a kill in between must not leave an old report beside new runs.
        self._remove_written()
        with within(self.folder):
            for name in _FILES:
                (self.folder / name).unlink(missing_ok=True)
        keep = {(key, run.seed) for key, run in kept}
        stale = set(database.execute("SELECT key, seed FROM runs")) - keep
        with database:
            database.executemany("DELETE FROM runs WHERE key = ? AND seed = ?", stale)
            database.execute("DELETE FROM experiment")
            document = json.dumps(experiment.to_document())
            database.execute("INSERT INTO experiment VALUES (?, ?)", [experiment.rules, document])

    def _remove_written(self) -> None:
        """Remove the files that a command wrote. A user's other files in the folder stay."""
        written = {name for (name,) in self._database.execute("SELECT name FROM files")}
        if not written:
            return
        with within(self.folder):
            # By listing, since a name in the database could point outside the folder.
            for pattern in *_FILES, f"{FIGURES}/*", f"{SCENARIOS}/*":
                for file in list(self.folder.glob(pattern)):
                    if file.relative_to(self.folder).as_posix() in written:
                        file.unlink()
        with self._database:
            self._database.execute("DELETE FROM files")


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    path = folder / DATABASE
    with within(folder):
        if folder.is_file():
            raise UserError("this is a file. Name a folder.")
        new_folder, new_file = not folder.exists(), not path.exists()
        folder.mkdir(parents=True, exist_ok=True)
    unused = False
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            with database:
                database.execute("BEGIN EXCLUSIVE")
                _prepare(database, path)
            try:
                yield Store(folder, database)
            finally:
                unused = not database.execute("SELECT 1 FROM experiment").fetchone()
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_BUSY:
            cure = "another command is using it. Wait for it to end"
        elif isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
            cure = f"{error}. Choose a folder that has room and can be written to"
        else:
            cure = "it is damaged, or not symbiolab's. Remove it, or choose another folder"
        raise UserError(f"{path}: {cure}.") from None
    finally:
        # An experiment that was refused leaves nothing behind.
        if unused and new_file:
            with suppress(OSError):
                path.unlink()
                if new_folder:
                    folder.rmdir()


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT_VERSION:
        raise UserError(f"{path}: a newer symbiolab wrote these results. Upgrade to open them.")
    if found == 0:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError
        for table in _TABLES:
            database.execute(f"CREATE TABLE {table}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise sqlite3.DatabaseError from error


def _misfit(held: dict[str, Any], wanted: dict[str, Any], stale: Mapping[str, str]) -> str:
    """Say how a stored experiment differs, if it does. Its wording may change between releases."""

    def differ(*names: str) -> bool:
        ours, theirs = (
            [[condition[name] for name in names] for condition in each["conditions"]]
            for each in (held, wanted)
        )
        return ours != theirs

    if held["kind"] != wanted["kind"]:
        return f", which {held['kind']} made"
    if differ("key"):
        return ", with other conditions, settings or code"
    if stale:
        return f": {next(iter(stale.values()))} had another value"
    return ", with other seeds" * differ("first_seed", "seeds")
