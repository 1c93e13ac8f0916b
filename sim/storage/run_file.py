"""The `.symbio` file: a zip of JSON and plain numbers. docs/saved-runs.md gives the format."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pydantic

from sim.history.playhead import Entry, Playhead
from sim.history.timeline import Timeline
from sim.learners.python.loading import LoadedLearner
from sim.running.edits import Edit, check_edit
from sim.running.simulation import FOREVER
from sim.running.state import state_bytes
from sim.scenarios.scenario import MissingCodeError, Scenario, required_code
from sim.storage.stored_state import array_names, restore, store
from sim.support.errors import UserError, within
from sim.support.files import replacing

SUFFIX = ".symbio"
FORMAT_VERSION = 1
# Raise this when the same scenario, seed and edits come to give another digest.
RULES_VERSION = 1

MAX_BYTES = 2**31  # unpacked
_MAX_MANIFEST_BYTES = 2**26
_MAX_CHECKPOINTS = 16
_SPARE_CHECKPOINT_BYTES = 2**23
_REWINDS = (1, 10**5, 10**6, 10**7, 10**8, 10**9)
_MANIFEST = "run.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)

Count = Annotated[int, pydantic.Field(ge=0, lt=FOREVER // 2)]


class _Entry(pydantic.BaseModel):
    step: Count
    episodes: Count
    edit: Annotated[Edit, pydantic.Field(discriminator="kind")]


class _Checkpoint(pydantic.BaseModel):
    applied: Count
    digest: str
    state: dict[str, Any]


class _Manifest(pydantic.BaseModel):
    format: int
    rules: int
    scenario: dict[str, Any]
    seed: Count
    end: Count
    edits: list[_Entry]
    bookmarks: list[Count]
    present: Count  # which of the checkpoints; the first is where history starts
    checkpoints: Annotated[list[_Checkpoint], pydantic.Field(max_length=_MAX_CHECKPOINTS)]


class OpenedRun(NamedTuple):
    timeline: Timeline
    notice: str  # empty, unless the rules or a learner's code have changed since it was saved


def save_run(timeline: Timeline, path: Path) -> None:
    """Write the whole file, or leave what was there."""
    playheads = _checkpoints(timeline)
    stored = [store(playhead.simulation) for playhead in playheads]
    manifest = _Manifest(
        format=FORMAT_VERSION,
        rules=RULES_VERSION,
        scenario=timeline.simulation.scenario.to_document(),
        seed=timeline.simulation.seed,
        end=timeline.end,
        edits=[_Entry(**entry._asdict()) for entry in timeline.log],
        bookmarks=sorted(timeline.bookmarks),
        present=[playhead is timeline.playhead for playhead in playheads].index(True),
        checkpoints=[
            _Checkpoint(applied=playhead.applied, digest=playhead.simulation.digest(), state=small)
            for playhead, (small, _) in zip(playheads, stored, strict=True)
        ],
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
    """It never loads code: any Python learner that the run uses must be among `loaded`."""
    with within(path), path.open("rb") as file:
        _check_sizes({"": path.stat().st_size})
        try:
            with zipfile.ZipFile(file) as archive:
                _check_sizes({member.filename: member.file_size for member in archive.infolist()})
                return _read(archive, loaded)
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


def _checkpoints(timeline: Timeline) -> list[Playhead]:
    """The start, the present and the end, and a few between so that rewinding starts quickly."""
    snapshots, log, present = timeline.snapshots, timeline.log, timeline.step
    room = _SPARE_CHECKPOINT_BYTES // state_bytes(timeline.simulation.state)
    wanted = [timeline.end, *(present - steps for steps in _REWINDS[:room])]
    kept = (snapshots.before(log, step) for step in wanted)
    between = {each.step: each.playhead for each in kept if each is not snapshots.origin}
    between[present] = timeline.playhead
    return [snapshots.origin.playhead, *(between[step] for step in sorted(between))]


def _read(archive: zipfile.ZipFile, loaded: Iterable[LoadedLearner]) -> OpenedRun:
    document = json.loads(archive.read(_MANIFEST))
    if document["format"] > FORMAT_VERSION or document["rules"] > RULES_VERSION:
        raise _RefusalError("a newer symbiolab saved this run. Upgrade to open it.")
    manifest = _Manifest.model_validate(document)
    code = manifest.scenario.get("code", {})
    loaded = required_code(code, loaded)
    change = _changed_code(code, loaded)
    if manifest.rules < RULES_VERSION:
        change = "A rule has been mended"
    scenario = Scenario.from_document(manifest.scenario, loaded=loaded)
    log = tuple(Entry(each.step, each.episodes, each.edit) for each in manifest.edits)
    playheads = []
    for number, checkpoint in enumerate(manifest.checkpoints):
        large = {name: archive.read(f"{number}/{name}") for name in array_names(scenario)}
        simulation = restore(scenario, manifest.seed, checkpoint.state, large)
        if manifest.rules == RULES_VERSION and simulation.digest() != checkpoint.digest:
            raise UserError("its state does not match its digest")
        playheads.append(Playhead(simulation, checkpoint.applied))
    present = playheads[manifest.present]
    for entry in log:
        check_edit(present.simulation, entry.edit)
    _check_order(playheads, [entry.step for entry in log], manifest.end)

    if change:
        timeline = Timeline(present.simulation, log[: present.applied], present.applied)
        notice = (
            f"{change} since this run was saved. Its state and curves are whole, "
            f"but it cannot be rewound past step {present.step:,}."
        )
    else:
        timeline, notice = Timeline(playheads[0].simulation, log, playheads[0].applied), ""
        for playhead in playheads:
            timeline.snapshots.take(playhead, log)
        timeline.playhead, timeline.end = present, manifest.end
    timeline.bookmarks = frozenset(step for step in manifest.bookmarks if step <= timeline.end)
    return OpenedRun(timeline, notice)


def _changed_code(code: dict[str, Any], loaded: list[LoadedLearner]) -> str:
    """Mended code may go on from the saved state, but would not replay the way there."""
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


def _check_order(playheads: list[Playhead], edit_steps: list[int], end: int) -> None:
    for steps in [playhead.step for playhead in playheads], edit_steps:
        if sorted([*steps, end]) != [*steps, end]:
            raise UserError("its steps are out of order")
    if any(playhead.applied > len(edit_steps) for playhead in playheads):
        raise UserError("some of its edits are missing")
