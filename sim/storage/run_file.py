"""A `.symbio` file is a zip of JSON and plain numbers. docs/saved-runs.md gives the format."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sim.history.branches import Branch
from sim.history.comparison import Comparison, Parting
from sim.history.playhead import Log, Playhead
from sim.history.snapshots import Snapshot, Snapshots
from sim.history.timeline import Timeline
from sim.learners.python.loading import LoadedLearner
from sim.running.edits import check_edit
from sim.running.state import state_bytes
from sim.scenarios.scenario import MissingCodeError, Scenario, required_code
from sim.storage.manifest import Board, Checkpoint, EditTree, Manifest
from sim.storage.stored_state import array_names, restore, store
from sim.storage.version_1_manifest import upgrade_manifest
from sim.support.errors import UserError, within
from sim.support.files import replacing

SUFFIX = ".symbio"
FORMAT_VERSION = 2
# Raise this when the same scenario, seed and edits come to give another digest.
RULES_VERSION = 1

MAX_BYTES = 2**31  # unpacked
_MAX_MANIFEST_BYTES = 2**26
_SPARE_CHECKPOINT_BYTES = 2**23
_REWINDS = (1, 10**5, 10**6, 10**7, 10**8, 10**9)
_MANIFEST = "run.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


class OpenedRun(NamedTuple):
    timeline: Timeline
    notice: str  # empty, unless the rules or a learner's code have changed since it was saved


class OpenedComparison(NamedTuple):
    comparison: Comparison
    notice: str

    def as_one_run(self) -> OpenedRun:
        """Return the current board, with the other boards as branches of it."""
        self.comparison.keep(self.comparison.current)
        return OpenedRun(self.comparison.timeline, self.notice)


def save_run(run: Timeline | Comparison, path: Path) -> None:
    """Write the whole file, with every board and branch, or leave what was there."""
    run = Comparison.of(run)
    tree, states = EditTree([]), _checkpoints(run)
    playheads = [playhead for playhead, _ in states]
    stored = [store(playhead.simulation) for playhead in playheads]
    places = {id(playhead): number for number, playhead in enumerate(playheads)}
    boards = [
        Board(**dict(tree.pack(each.branch)), present=places[id(each.playhead)])
        for each in run.boards
    ]
    branches = [tree.pack(each) for each in run.branches]
    checkpoints = [
        Checkpoint(last_edit=tree.add(log), digest=playhead.simulation.digest(), state=small)
        for (playhead, log), (small, _) in zip(states, stored, strict=True)
    ]
    manifest = Manifest(
        format=FORMAT_VERSION,
        rules=RULES_VERSION,
        scenario=run.simulation.scenario.to_document(),
        seed=run.simulation.seed,
        edits=tree.edits,
        boards=boards,
        current=run.current,
        parting=run.parting,
        branches=branches,
        origins=len(run.timeline.snapshots.origins),
        checkpoints=checkpoints,
    )
    members = {_MANIFEST: manifest.model_dump_json().encode()}
    for number, (_, large) in enumerate(stored):
        members |= {f"{number}/{name}": data for name, data in large.items()}
    with replacing(path) as draft:
        _check_sizes({name: len(data) for name, data in members.items()})
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in members.items():
                archive.writestr(name, data)


def open_run(path: Path, loaded: Iterable[LoadedLearner] = ()) -> OpenedRun:
    return open_comparison(path, loaded).as_one_run()


def open_comparison(path: Path, loaded: Iterable[LoadedLearner] = ()) -> OpenedComparison:
    """Open every board. No code is loaded: the run's Python learners must be among `loaded`."""
    with _opening(path) as (archive, manifest):
        return _read(archive, manifest, loaded)


def furthest_step(path: Path) -> int:
    """Return the length of a saved run's longest future, without reading its states."""
    with _opening(path) as (_, manifest):
        return max(each.end for each in (*manifest.boards, *manifest.branches))


@contextmanager
def _opening(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    with within(path), path.open("rb") as file:
        _check_sizes({"": path.stat().st_size})
        try:
            with zipfile.ZipFile(file) as archive:
                _check_sizes({member.filename: member.file_size for member in archive.infolist()})
                yield archive, _read_manifest(archive)
        except (_RefusalError, MissingCodeError):
            raise
        except _DAMAGE as error:
            cause = f" ({str(error).rstrip('.')})" if isinstance(error, UserError) else ""
            raise UserError(
                f"this is not a whole saved run: the file is cut short, damaged or of another "
                f"kind{cause}. Use another copy."
            ) from None


class _RefusalError(UserError):
    """The file may be whole, but is not for this version to open."""


def _check_sizes(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_BYTES or sizes.get(_MANIFEST, 0) > _MAX_MANIFEST_BYTES:
        raise _RefusalError("the run is larger than the limit of 2 GB, with 64 MB for its edits.")


def _checkpoints(run: Comparison) -> list[tuple[Playhead, Log]]:
    """Return the states to store, each with the edits that led to it.

    They are the origins, each board's present and end, and a few that make rewinding quick.
    """
    snapshots = dict.fromkeys(run.timeline.snapshots.origins)
    room = _SPARE_CHECKPOINT_BYTES // state_bytes(run.simulation.state) // len(run.boards)
    for board in run.boards:
        wanted = [board.end, *(board.step - steps for steps in _REWINDS[:room])]
        kept = (board.snapshots.before(board.log, step) for step in wanted)
        snapshots |= dict.fromkeys(each for each in kept if each.step != board.step)
    presents = [(board.playhead, board.log[: board.playhead.applied]) for board in run.boards]
    return [*((each.playhead, each.log) for each in snapshots), *presents]


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    document = json.loads(archive.read(_MANIFEST))
    if document["format"] > FORMAT_VERSION or document["rules"] > RULES_VERSION:
        raise _RefusalError("a newer symbiolab saved this run. Upgrade to open it.")
    return Manifest.model_validate(
        upgrade_manifest(document) if document["format"] == 1 else document
    )


def _read(
    archive: zipfile.ZipFile, manifest: Manifest, loaded: Iterable[LoadedLearner]
) -> OpenedComparison:
    code = manifest.scenario.get("code", {})
    loaded = required_code(code, loaded)
    change = _changed_code(code, loaded)
    if manifest.rules < RULES_VERSION:
        change = "A rule has been mended"
    scenario = Scenario.from_document(manifest.scenario, loaded=loaded)
    tree, states = EditTree(manifest.edits), []
    for number, checkpoint in enumerate(manifest.checkpoints):
        large = {name: archive.read(f"{number}/{name}") for name in array_names(scenario)}
        simulation = restore(scenario, manifest.seed, checkpoint.state, large)
        if manifest.rules == RULES_VERSION and simulation.digest() != checkpoint.digest:
            raise UserError("its state does not match its digest")
        log = tree.log(checkpoint.last_edit)
        states.append(Snapshot.holding(Playhead(simulation, len(log)), log))
    for entry in tree.entries:
        check_edit(states[0].playhead.simulation, entry.edit)
    return _assemble(manifest, tree, states, change)


def _assemble(
    manifest: Manifest, tree: EditTree, states: list[Snapshot], change: str
) -> OpenedComparison:
    """Build the boards. After a `change`, history cannot be replayed and starts at the present."""
    presents = [states[board.present] for board in manifest.boards]
    shown = [tree.unpack(board) for board in manifest.boards]
    branches = tuple(map(tree.unpack, manifest.branches))
    origins, later, step = states[: manifest.origins], states[manifest.origins :], presents[0].step
    _check_order(origins, presents, shown, branches)
    notice = ""
    if change:
        notice = (
            f"{change} since this run was saved. Its state and curves are whole, "
            f"but it cannot be rewound past step {step:,}"
            f"{', and its branches cannot be replayed' if branches else ''}."
        )
        origins, later, branches = presents, [], ()
        shown = [
            Branch(present.log, step, {at: words for at, words in marks.items() if at <= step})
            for present, (_, _, marks) in zip(presents, shown, strict=True)
        ]
    boards = []
    for present, branch in zip(presents, shown, strict=True):
        board = Timeline(present.playhead.simulation.copy(), branch.log, len(present.log))
        board.snapshots = Snapshots(origins, [each for each in later if each.fits(branch.log)])
        board.end, board.bookmarks, board.branches = branch.end, branch.bookmarks, branches
        boards.append(board)
    parting = Parting(*manifest.parting) if manifest.parting else None
    return OpenedComparison(
        Comparison(*boards, current=range(len(boards))[manifest.current], parting=parting), notice
    )


def _changed_code(code: dict[str, Any], loaded: list[LoadedLearner]) -> str:
    """Say whose code has changed. It may go on from the saved state, but cannot replay to it."""
    changed = []
    for learner in loaded:
        then, now = code[learner.name], learner.identity()
        if then["keeps"] != now["keeps"]:
            raise _RefusalError(
                f"{learner.name} declares other tables, memory or settings than when this run "
                "was saved. Give --learner the version that it was saved with."
            )
        if then["sha256"] != now["sha256"]:
            changed.append(learner.name)
    return f"The code of {' and '.join(changed)} has changed" if changed else ""


def _check_order(
    origins: list[Snapshot],
    presents: list[Snapshot],
    boards: list[Branch],
    branches: tuple[Branch, ...],
) -> None:
    start, step = origins[0].step, presents[0].step
    in_order = (
        all(each.step == start <= step for each in origins)
        and all(
            present.fits(board.log) and present.step == step <= board.end
            for present, board in zip(presents, boards, strict=True)
        )
        and all(
            start <= branch.end and any(origin.fits(branch.log) for origin in origins)
            for branch in (*boards, *branches)
        )
    )
    if not in_order:
        raise UserError("its steps are out of order")
