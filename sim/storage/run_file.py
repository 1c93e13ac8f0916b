"""A `.symbio` file is a zip of JSON and plain numbers. docs/saved-runs.md gives the format."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sim.history.branches import Branch
from sim.history.comparison import Comparison, Parting
from sim.history.playhead import Log, Playhead
from sim.history.snapshots import LARGEST_END, Snapshot, Snapshots
from sim.history.timeline import Timeline
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import Forget, Reseed, SwapLearner, check_fit
from sim.running.map_edit import ChangeMap
from sim.running.simulation import Simulation
from sim.scenarios.reading import MissingCodeError, read_scenario, required_code
from sim.scenarios.scenario import Scenario
from sim.storage import compatibility
from sim.storage.compatibility import RefusalError
from sim.storage.manifest import Board, Checkpoint, EditTree, Manifest
from sim.storage.replay_check import LAST_STEPS, history_holds, seal_of
from sim.storage.stored_starts import store_starts, with_stored_starts
from sim.storage.stored_state import restore, store, unpacked
from sim.storage.version_1_code import fit_mended_code
from sim.storage.version_1_manifest import upgrade_manifest
from sim.storage.version_1_state import read_checkpoint
from sim.support.errors import LearnerError, UserError, within
from sim.support.files import replacing
from sim.support.waiting import waited

FORMAT_VERSION = 2

MAX_BYTES = 2**31  # unpacked
_MAX_MANIFEST_BYTES = 2**26
_SPARE_CHECKPOINT_BYTES = 2**23
_REWINDS = (1, LAST_STEPS, 10**5, 10**6, 10**7, 10**8, 10**9)
_MANIFEST = "run.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


class OpenedRun(NamedTuple):
    timeline: Timeline
    notice: str  # empty, unless some of its history is lost or in doubt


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
    for board in run.boards:
        board.simulation.net.require_trusted()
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
        Checkpoint(last_edit=tree.add(log), state=small)
        for (_, log), (small, _) in zip(states, stored, strict=True)
    ]
    starts, brought = store_starts(run.simulation.first_scenario)
    manifest = Manifest(
        format=FORMAT_VERSION,
        rules=compatibility.rules_of(run.simulation.scenario),
        scenario=run.simulation.first_scenario.to_document(),
        seed=run.timeline.origin.playhead.simulation.seed,
        starts=starts,
        edits=tree.edits,
        boards=boards,
        current=run.current,
        parting=run.parting,
        scene_edits=list(run.scene_edits),
        branches=branches,
        origins=len(run.timeline.snapshots.origins),
        checkpoints=checkpoints,
    )
    manifest.seal = seal_of(manifest, run.simulation.first_scenario.loaded)
    members: dict[str, Iterable[bytes]] = {_MANIFEST: [manifest.model_dump_json().encode()]}
    members |= brought
    for number, (_, large) in enumerate(stored):
        members |= {f"{number}/{name}": data for name, data in large.items()}
    sizes = dict.fromkeys(members, 0)
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, pieces in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    sizes[name] += len(piece)
                    _check_sizes(sizes)
                    member.write(piece)


def open_run(path: Path, loaded: Iterable[AnyPlugin] = (), *, check: bool = True) -> OpenedRun:
    return open_comparison(path, loaded, check=check).as_one_run()


def open_comparison(
    path: Path, loaded: Iterable[AnyPlugin] = (), *, check: bool = True
) -> OpenedComparison:
    """Open every board. No code is loaded: the run's own code must be among `loaded`.

    A caller that needs only the present, or replays the history itself, may skip its `check`.
    """
    with _opening(path) as (archive, manifest):
        return waited(lambda: _read(archive, manifest, loaded, check), "Opening…")


def manifest_of(path: Path) -> Manifest:
    """Return what a saved run says of itself, without reading its states."""
    with _opening(path) as (_, manifest):
        return manifest


def describe_saved(path: Path) -> str:
    """Name a saved run's scenario and learners, and give its length, without reading its states."""
    with _opening(path) as (_, manifest):
        first = (each["learner"] for each in manifest.scenario["agents"].values())
        swaps = (each.edit.learner for each in manifest.edits if isinstance(each.edit, SwapLearner))
        learners = ", ".join(dict.fromkeys([*first, *swaps]))
        steps = max(each.end for each in manifest.boards)
        return f"{manifest.scenario['name']} · {steps:,} steps · {learners}"


@contextmanager
def _opening(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    with within(path), path.open("rb") as file:
        _check_sizes({"": path.stat().st_size})
        try:
            with zipfile.ZipFile(file) as archive:
                _check_sizes({member.filename: member.file_size for member in archive.infolist()})
                yield archive, _read_manifest(archive)
        except (RefusalError, MissingCodeError, LearnerError):
            raise
        except _DAMAGE as error:
            cause = f" ({str(error).rstrip('.')})" if isinstance(error, UserError) else ""
            raise UserError(
                f"this is not a whole saved run: the file is cut short, damaged or of another "
                f"kind{cause}. Use another copy."
            ) from None


def _check_sizes(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_BYTES or sizes.get(_MANIFEST, 0) > _MAX_MANIFEST_BYTES:
        raise RefusalError("the run is larger than the limit of 2 GB, with 64 MB for its edits.")


def _checkpoints(run: Comparison) -> list[tuple[Playhead, Log]]:
    """Return the states to store, each with the edits that led to it.

    They are the origins, each board's present and end, and a few that make rewinding quick.
    """
    snapshots = dict.fromkeys(run.timeline.snapshots.origins)
    room = _SPARE_CHECKPOINT_BYTES // run.simulation.state.size // len(run.boards)
    for board in run.boards:
        wanted = [board.end, *(board.step - steps for steps in _REWINDS[:room])]
        kept = (board.snapshots.before(board.log, step) for step in wanted)
        snapshots |= dict.fromkeys(each for each in kept if each.step != board.step)
    presents = [(board.playhead, board.log[: board.playhead.applied]) for board in run.boards]
    return [*((each.playhead, each.log) for each in snapshots), *presents]


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    document = json.loads(text := archive.read(_MANIFEST))
    if document["format"] > FORMAT_VERSION:
        raise RefusalError("a newer symbiolab saved this run. Upgrade to open it.")
    if document["format"] == 1:
        return Manifest.model_validate(upgrade_manifest(document))
    return Manifest.model_validate_json(text)  # which refuses text that could not be saved again


def _read(
    archive: zipfile.ZipFile, manifest: Manifest, loaded: Iterable[AnyPlugin], check: bool
) -> OpenedComparison:
    code = manifest.scenario.get("code", {})
    loaded = required_code(code, loaded)
    if manifest.format == 1:
        fit_mended_code(manifest, loaded)
    changed = compatibility.changed_code(code, loaded, format_1=manifest.format == 1)
    altered = manifest.seal != seal_of(manifest, loaded) if manifest.seal else bool(changed)
    changed = changed if altered else []  # if only in its comments
    edited = f"The code of {' and '.join(changed)} has changed since this run was saved"
    tree = EditTree(manifest.edits)
    edits = [entry.edit for entry in tree.entries]
    try:
        scenario = read_scenario(manifest.scenario, loaded=loaded)
        scenario = with_stored_starts(scenario, manifest.starts, partial(_reader, archive))
        scenario, versions = compatibility.under_saved_rules(scenario, manifest.rules, edits)
        scenarios = _scenarios(tree, scenario)
        simulations = [
            _restore(archive, manifest, scenarios[checkpoint.last_edit], number)
            for number, checkpoint in enumerate(manifest.checkpoints)
        ]
    except UserError as error:
        if not changed or isinstance(error, LearnerError):
            raise
        raise RefusalError(
            f"{edited}, and the run no longer fits it: {error} "
            "Give the version that it was saved with."
        ) from None
    used = compatibility.rules_of(scenario, compatibility.names_used(simulations, edits))
    mended = compatibility.mended_rules(versions, used)
    if manifest.format == 1:
        mended = mended or compatibility.mended_since_format_1(simulations, edits)
    logs = (tree.log(checkpoint.last_edit) for checkpoint in manifest.checkpoints)
    states = [
        Snapshot.holding(Playhead(simulation, len(log)), log)
        for simulation, log in zip(simulations, logs, strict=True)
    ]
    for simulation, state in zip(simulations, states, strict=True):
        seeds = [entry.edit.seed for entry in state.log if isinstance(entry.edit, Reseed)]
        simulation.seed = seeds[-1] if seeds else manifest.seed
        simulation.first_scenario = scenario
        simulation.kept_plain = (
            frozenset().union(*(each.kept_plain for each in simulations)).difference(changed)
        )
    if mended:
        return _assemble(manifest, tree, states, f"{mended} since this run was saved")
    whole = _assemble(manifest, tree, states)
    present = states[manifest.boards[manifest.current].present]
    if check and not history_holds(states, manifest.origins, present, in_full=altered):
        return _assemble(manifest, tree, states, edited if changed else _astray(loaded))
    if altered and manifest.branches:
        cause = edited if changed else "This run's edits have been altered since it was saved"
        return whole._replace(notice=f"{cause}, so its branches may not replay as they went.")
    return whole


def _astray(loaded: list[AnyPlugin]) -> str:
    names = " or ".join(each.name for each in loaded)
    cause = f"a global or a file that {names} reads" if loaded else "the file"
    return f"This run's history does not lead to the saved state: {cause} may have been changed"


def _scenarios(tree: EditTree, first: Scenario) -> dict[int | None, Scenario]:
    """Check each edit against the map that it was made on, and return the scenario after each."""
    models: dict[int | None, Simulation] = {None: Simulation(first)}
    for number, stored in enumerate(tree.edits):
        model = models[number] = models[stored.after]
        check_fit(model, stored.edit)
        if isinstance(stored.edit, ChangeMap):
            models[number] = Simulation(stored.edit.changed(model.scenario))
        elif isinstance(stored.edit, SwapLearner | Forget | Reseed) and model.scenario.starts:
            # Whether an agent forgets its warm start depends on the learner that it then has.
            models[number] = model.copy(sharing_tables=True)
            stored.edit.apply(models[number])
    return {number: model.scenario for number, model in models.items()}


def _reader(archive: zipfile.ZipFile, folder: str) -> Callable[[str], bytes | None]:
    def read(name: str) -> bytes | None:
        member = archive.NameToInfo.get(folder + name)
        return archive.read(member) if member else None

    return read


def _restore(
    archive: zipfile.ZipFile, manifest: Manifest, scenario: Scenario, number: int
) -> Simulation:
    read, state = _reader(archive, f"{number}/"), manifest.checkpoints[number].state
    if manifest.format == 1:
        stored = read_checkpoint(scenario, manifest.scenario.get("code", {}), state, read)
    else:
        stored = unpacked(state, read)
    return restore(scenario, manifest.seed, stored)


def _assemble(
    manifest: Manifest, tree: EditTree, states: list[Snapshot], loss: str = ""
) -> OpenedComparison:
    """Build the boards. Given the cause of a `loss` of history, they start at the present."""
    presents = [states[board.present] for board in manifest.boards]
    shown = [tree.unpack(board) for board in manifest.boards]
    branches = tuple(map(tree.unpack, manifest.branches))
    origins, later, step = states[: manifest.origins], states[manifest.origins :], presents[0].step
    _check_order(origins, presents, shown, branches)
    notice = ""
    if loss:
        notice = (
            f"{loss}. Its state and curves are whole, "
            f"but it cannot be rewound past step {step:,}"
            f"{', and its branches cannot be replayed' if branches else ''}."
        )
        origins, later, branches = presents, [], ()
        shown = [
            Branch(present.log, step, {at: words for at, words in marks.items() if at <= step})
            for present, (_, _, marks) in zip(presents, shown, strict=True)
        ]
    # A large present is handed to its board, and not also kept as a snapshot.
    handed = {each for each in presents if each.size > LARGEST_END and each not in origins}
    later, boards = [each for each in later if each not in handed], []
    for present, branch in zip(presents, shown, strict=True):
        simulation = present.playhead.simulation
        board = Timeline(
            simulation if present in handed else simulation.copy(),
            branch.log,
            len(present.log),
            Snapshots(origins, [each for each in later if each.fits(branch.log)]),
        )
        handed.discard(present)
        board.end, board.bookmarks, board.branches = branch.end, branch.bookmarks, branches
        boards.append(board)
    parting = Parting(*manifest.parting) if manifest.parting else None
    run = Comparison(*boards, current=range(len(boards))[manifest.current], parting=parting)
    run.scene_edits = tuple(manifest.scene_edits)
    return OpenedComparison(run, notice)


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
