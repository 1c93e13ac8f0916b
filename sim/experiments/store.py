"""The store is a results folder, with a database that takes each run as it finishes.

docs/reference/experiments.md gives the format. SQLite keeps the file valid if the program is
killed, and its lock keeps a second command out. Call `reusable`, then `begin`, and then `add` for
each batch.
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
from sim.storage.migrations.results import sources, upgrade_conditions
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
    stamp: str  # the condition's stamp when the run was made or last replayed; empty if unknown


# This takes the stored runs of an experiment, and returns the keys of those that no longer repeat.
FindStale = Callable[[Sequence[StoredRun]], Collection[str]]


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        self._replacing = False
        self.has_other_rules = False  # Its runs were made under another version of the rules.
        self.other_runs = 0  # how many stored runs are kept, but are not part of this experiment
        # `begin` replaces these rows, which are given by key and seed. None deletes a row.
        self._row_changes: dict[tuple[str, int], StoredRun | None] = {}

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
        """Have `writer` make one of the folder's files. Only --force replaces an existing file."""
        path = self.folder / name
        if self._replacing or not path.exists():
            with self._database:
                self._database.execute("INSERT OR IGNORE INTO files VALUES (?)", [name])
            with replacing(path) as draft:
                writer(draft)

    def write_text(self, name: str, text: str) -> None:
        self.write(name, lambda draft: draft.write_text(text, "utf-8", "backslashreplace"))

    def check_room(self, experiment: Experiment, missing_runs: int) -> None:
        """Raise if the missing runs and their files would not fit on the disk."""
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
        self, experiment: Experiment, force: bool, find_stale: FindStale
    ) -> list[StoredRun]:
        """Return the stored runs of `experiment`. This changes nothing in the folder.

        Without `force`, raise if the folder holds another experiment, or runs that are stale.
        """
        held = self._database.execute("SELECT rules, document FROM experiment").fetchone()
        if held is None:
            taken = [name for name in _OUTPUTS if (self.folder / name).exists()]
            if taken and not force:
                raise UserError(
                    f"{self.folder / taken[0]} exists. Choose another folder, or add --force."
                )
            return []
        same_rules = held[0] == experiment.rules
        self.has_other_rules = not same_rules and not force
        try:
            document = json.loads(held[1])
            stored = self._runs(document, experiment, same_rules)
            difference = _difference(document, experiment.to_document(), self.has_other_rules)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise sqlite3.DatabaseError from error  # An unreadable document counts as damage.
        if difference and not force:
            raise self._refusal(difference)
        wanted = {(each.key, seed) for each in experiment.conditions for seed in each.seeds}
        runs = [each for each in stored.values() if (each.key, each.record.seed) in wanted]
        if self.has_other_rules:
            if len(runs) < len(wanted):
                raise UserError(
                    f"{self.folder} was begun under other rules, so new runs would not match. "
                    "Choose another folder, or add --force to start over."
                )
            return runs
        stale = find_stale(runs)
        if stale and not force:
            raise self._refusal(_stale_cause([c for c in experiment.conditions if c.key in stale]))
        self._plan_row_changes(experiment, stored, stale, {each.key for each in runs})
        runs = [each for each in runs if each.key not in stale]
        kept = [each for each in stored.values() if each.key not in stale]
        self.other_runs = len(kept) - len(runs)
        return runs

    def _refusal(self, cause: str) -> UserError:
        return UserError(
            f"{self.folder} holds a different experiment{cause}. Choose another folder, or "
            "add --force to replace it and keep the runs that still apply."
        )

    def _runs(
        self, document: dict[str, Any], experiment: Experiment, same_rules: bool
    ) -> dict[tuple[str, int], StoredRun]:
        """Return every run by its stored key and seed. Keys of format 1 are upgraded."""
        upgraded, runs = {}, {}
        if self._database.execute("PRAGMA user_version").fetchone() == (1,):
            held = document["conditions"]
            upgraded = upgrade_conditions(held, experiment.conditions, same_rules=same_rules)
        for key, seed, text in self._database.execute("SELECT key, seed, document FROM runs"):
            facts = json.loads(text)
            new_key, stamp = upgraded.get(key, (key, facts.pop("stamp", "")))
            runs[key, seed] = StoredRun(new_key, RunRecord.from_document(facts), stamp)
            if key in upgraded:
                self._row_changes[key, seed] = runs[key, seed]
        return runs

    def _plan_row_changes(
        self,
        experiment: Experiment,
        stored: Mapping[tuple[str, int], StoredRun],
        stale: Collection[str],
        checked: Collection[str],
    ) -> None:
        """Plan to delete the stale runs, and to give today's stamp to the runs that repeated."""
        sharing = defaultdict(list)
        for condition in experiment.conditions:
            sharing[condition.key].append(condition)
        for row, run in stored.items():
            stamp = run.stamp
            for condition in sharing[run.key]:
                if run.record.seed in condition.seeds:
                    stamp = condition.stamp
                elif condition.scenario.loaded and run.key not in checked:
                    stamp = ""  # It was not replayed, and the new runs may read changed files.
            if run.key in stale or stamp != run.stamp:
                self._row_changes[row] = None if run.key in stale else run._replace(stamp=stamp)

    def begin(self, experiment: Experiment, force: bool) -> None:
        """Record that the folder holds `experiment`. With `force`, its files are written anew."""
        database, self._replacing = self._database, force
        if self.has_other_rules:
            return
        if force or not database.execute("SELECT 1 FROM experiment").fetchone():
            # The files go first, so that a kill cannot leave an old report beside new runs.
            self._remove_written()
            with within(self.folder):
                for name in _FILES:
                    (self.folder / name).unlink(missing_ok=True)
        with database:
            database.executemany("DELETE FROM runs WHERE key = ? AND seed = ?", self._row_changes)
            database.executemany(_INSERT_RUN, map(_row, filter(None, self._row_changes.values())))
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
            # List the folder, as a name in the database could point outside it.
            patterns = *_FILES, f"{FIGURES}/*", f"{SCENARIOS}/*"
            found = (file for pattern in patterns for file in self.folder.glob(pattern))
            files = [each for each in found if each.relative_to(self.folder).as_posix() in written]
            for file in files:
                check_not_open(file)  # No file is removed unless all of them can be.
            for file in files:
                file.unlink()
        with self._database:
            self._database.execute("DELETE FROM files")


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Open a results folder, or create it, and lock it for as long as the block lasts."""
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


def _difference(held: dict[str, Any], wanted: dict[str, Any], other_rules: bool) -> str:
    """Say how the stored experiment differs, if it does. Names may change, so they are ignored."""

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
    if differ("key") or (other_rules and then != now):
        return ", with other conditions, settings or code"
    return ", with other seeds" if differ("first_seed", "seeds") else ""
