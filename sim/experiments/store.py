"""A results folder, whose database takes each run as it finishes.

docs/experiments.md gives the format. SQLite keeps the file whole through a kill, and its lock
keeps a second command out.
"""

import json
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sim.experiments.analysis.measures import measures_of
from sim.experiments.analysis.records import RunRecord
from sim.experiments.design.conditions import Condition, Experiment
from sim.storage.version_1_results import sources, upgrade_conditions
from sim.support.errors import UserError, within
from sim.support.files import check_not_open, replacing

FORMAT_VERSION = 2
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
_INSERT_RUN = "INSERT OR REPLACE INTO runs VALUES (?, ?, ?)"
_BYTES_PER_CURVE, _BYTES_PER_MEASURE = 12_000, 1_000  # for one run, in all the files together


class StoredRun(NamedTuple):
    key: str
    record: RunRecord
    stamp: str  # its condition's when it was made or last replayed, or none if that is unknown


# It takes the stored runs of an experiment, and returns the keys of those that no longer repeat.
Check = Callable[[Sequence[StoredRun]], Collection[str]]


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        self._replacing = False
        self.outdated = False  # its runs were made under other rules than this version's
        self.spare = 0  # runs that are no part of the experiment, and stay
        # What `begin` makes of a row, by key and seed: another run, or none.
        self._changes: dict[tuple[str, int], StoredRun | None] = {}

    def add(self, condition: Condition, runs: Iterable[RunRecord]) -> None:
        rows = [_row(StoredRun(condition.key, run, condition.stamp)) for run in runs]
        if rows:
            self._remove_written()  # A report that was written after a failure lacks these runs.
        with self._database:
            self._database.executemany(_INSERT_RUN, rows)

    def discard(self, conditions: Iterable[Condition]) -> None:
        """Remove every run of some conditions, and the files that were written from them."""
        self._remove_written()
        with self._database:
            keys = [[each.key] for each in conditions]
            self._database.executemany("DELETE FROM runs WHERE key = ?", keys)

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

    def reusable(self, experiment: Experiment, force: bool, check: Check) -> list[StoredRun]:
        """Return the stored runs of `experiment`, or refuse the folder if it is another's."""
        held = self._database.execute("SELECT rules, document FROM experiment").fetchone()
        if held is None:
            taken = [name for name in _OUTPUTS if (self.folder / name).exists()]
            if taken and not force:
                raise UserError(
                    f"{self.folder / taken[0]} exists. Choose another folder, or add --force."
                )
            return []
        same_rules = held[0] == experiment.rules
        self.outdated = not same_rules and not force
        with _readable():
            document = json.loads(held[1])
            stored = self._runs(document, experiment, same_rules)
            misfit = _misfit(document, experiment.to_document(), self.outdated)
        if misfit and not force:
            raise self._refusal(misfit)
        wanted = {(each.key, seed) for each in experiment.conditions for seed in each.seeds}
        runs = [each for each in stored.values() if (each.key, each.record.seed) in wanted]
        if self.outdated:
            if len(runs) < len(wanted):
                raise UserError(
                    f"{self.folder} was begun under other rules, so new runs would not match. "
                    "Choose another folder, or add --force to start over."
                )
            return runs
        stale = check(runs)
        if stale and not force:
            raise self._refusal(_stale_cause([c for c in experiment.conditions if c.key in stale]))
        self._note_changes(experiment, stored, stale, {each.key for each in runs})
        self.spare = sum(each.key not in stale for each in stored.values())
        runs = [each for each in runs if each.key not in stale]
        self.spare -= len(runs)
        return runs

    def _refusal(self, cause: str) -> UserError:
        return UserError(
            f"{self.folder} holds a different experiment{cause}. Choose another folder, or "
            "add --force to replace it and keep the runs that still apply."
        )

    def _runs(
        self, document: dict[str, Any], experiment: Experiment, same_rules: bool
    ) -> dict[tuple[str, int], StoredRun]:
        """Return every run by its row. Format 1's runs and `document` get today's keys."""
        upgraded, runs = {}, {}
        if self._database.execute("PRAGMA user_version").fetchone() == (1,):
            held = document["conditions"]
            upgraded = upgrade_conditions(held, experiment.conditions, same_rules=same_rules)
        for key, seed, text in self._database.execute("SELECT key, seed, document FROM runs"):
            facts = json.loads(text)
            new_key, stamp = upgraded.get(key, (key, facts.pop("stamp", "")))
            runs[key, seed] = StoredRun(new_key, RunRecord.from_document(facts), stamp)
            if key in upgraded:
                self._changes[key, seed] = runs[key, seed]
        return runs

    def _note_changes(
        self,
        experiment: Experiment,
        stored: Mapping[tuple[str, int], StoredRun],
        stale: Collection[str],
        checked: Collection[str],
    ) -> None:
        """Drop the runs that no longer repeat, and stamp those that were found to."""
        sharing = defaultdict(list)
        for condition in experiment.conditions:
            sharing[condition.key].append(condition)
        for row, run in stored.items():
            stamp = run.stamp
            for condition in sharing[run.key]:
                if run.record.seed in condition.seeds:
                    stamp = condition.stamp
                elif condition.scenario.loaded and run.key not in checked:
                    stamp = ""  # New runs will lie beside it, and may read other files.
            if run.key in stale or stamp != run.stamp:
                self._changes[row] = None if run.key in stale else run._replace(stamp=stamp)

    def begin(self, experiment: Experiment, force: bool) -> None:
        """Make the folder `experiment`'s. With `force`, its files are written anew."""
        database, self._replacing = self._database, force
        if self.outdated:
            return
        if force or not database.execute("SELECT 1 FROM experiment").fetchone():
            # The files first: a kill in between must not leave an old report beside new runs.
            self._remove_written()
            with within(self.folder):
                for name in _FILES:
                    (self.folder / name).unlink(missing_ok=True)
        with database:
            database.executemany("DELETE FROM runs WHERE key = ? AND seed = ?", self._changes)
            database.executemany(_INSERT_RUN, map(_row, filter(None, self._changes.values())))
            database.execute("DELETE FROM experiment")
            document = json.dumps(experiment.to_document())
            database.execute("INSERT INTO experiment VALUES (?, ?)", [experiment.rules, document])
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _remove_written(self) -> None:
        """Remove the files that a command wrote. A user's other files in the folder stay."""
        written = {name for (name,) in self._database.execute("SELECT name FROM files")}
        if not written:
            return
        with within(self.folder):
            # By listing, since a name in the database could point outside the folder.
            patterns = *_FILES, f"{FIGURES}/*", f"{SCENARIOS}/*"
            found = (file for pattern in patterns for file in self.folder.glob(pattern))
            files = [each for each in found if each.relative_to(self.folder).as_posix() in written]
            for file in files:
                check_not_open(file)  # so that none goes unless all can
            for file in files:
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


def _row(run: StoredRun) -> tuple[str, int, str]:
    return run.key, run.record.seed, json.dumps(run.record.to_document() | {"stamp": run.stamp})


def _stale_cause(conditions: Sequence[Condition]) -> str:
    names = dict.fromkeys(code.name for each in conditions for code in each.scenario.loaded)
    if not names:
        return ", whose runs were made under other rules"
    return (
        f", whose runs {' or '.join(names)} no longer repeats: "
        "its code has changed, or a global or a file that it reads"
    )


def _misfit(held: dict[str, Any], wanted: dict[str, Any], outdated: bool) -> str:
    """Say how a stored experiment differs, if it does. Its wording may change between releases."""

    def differ(*names: str) -> bool:
        ours, theirs = (
            [[condition[name] for name in names] for condition in each["conditions"]]
            for each in (held, wanted)
        )
        return ours != theirs

    if held["kind"] != wanted["kind"]:
        return f", which {held['kind']} made"
    # Under other rules no replay can show that an edit of the code is harmless.
    then, now = ([sources(each["scenario"]) for each in it["conditions"]] for it in (held, wanted))
    if differ("key") or (outdated and then != now):
        return ", with other conditions, settings or code"
    return ", with other seeds" * differ("first_seed", "seeds")
