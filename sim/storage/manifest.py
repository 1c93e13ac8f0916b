"""The manifest of a saved run, run.json, lists its boards, branches, edits and checkpoints."""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any

import pydantic

from sim.engine.layout import MAX_AGENTS
from sim.history.branches import Branch
from sim.history.comparison import MOST_BOARDS
from sim.history.playhead import Log, LogEntry
from sim.history.timeline import LONGEST_CAPTION
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import Edit
from sim.running.simulation import FOREVER
from sim.support.errors import UserError

_MOST_SCENE_EDITS = 10_000
_MOST_CHECKPOINTS = 16 * MOST_BOARDS

Count = Annotated[int, pydantic.Field(ge=0, lt=FOREVER // 2)]
# A step, the planned caption, the new caption, the seconds, and whether the scene is dropped.
_SceneEdit = tuple[int, str, str, float, bool]
# Whether an added scene is a title card, its steps, its zoom, and what it follows.
_AddedScene = tuple[bool, Count, pydantic.FiniteFloat, str]
# Those five, and then the scene's place in the list if it was moved or added.
_PlacedSceneEdit = tuple[int, str, str, float, bool, Count | None, _AddedScene | None]
StoredSceneEdit = _SceneEdit | _PlacedSceneEdit


class StoredEdit(pydantic.BaseModel):
    after: Count | None  # the number of the edit before it, which comes earlier in the list
    step: Count
    episodes: Count
    edit: Annotated[Edit, pydantic.Field(discriminator="kind")]


class StoredBookmark(pydantic.BaseModel):
    step: Count
    caption: Annotated[str, pydantic.Field(max_length=LONGEST_CAPTION)]


class StoredBranch(pydantic.BaseModel):
    last_edit: Count | None
    end: Count
    bookmarks: list[StoredBookmark]


class StoredBoard(StoredBranch):
    present: Count  # the number of the checkpoint with its present state


class StoredCheckpoint(pydantic.BaseModel):
    last_edit: Count | None  # the last edit that was applied to this state
    state: dict[str, Any]


class StoredStart(pydantic.BaseModel):
    """What an agent had learned in another run, when this run began."""

    agent: Count
    # If several agents start from this state: each agent, and the agent of the state that it was.
    seats: Annotated[list[tuple[Count, Count]], pydantic.Field(max_length=MAX_AGENTS)] = []
    source: str
    scenario: dict[str, Any]  # the scenario in which the agent learned
    state: dict[str, Any]


class Manifest(pydantic.BaseModel):
    """docs/reference/saved-runs.md explains each field."""

    format: int
    rules: dict[str, int]
    scenario: dict[str, Any]
    seal: str = ""  # see `seal_with`; earlier releases kept none
    seed: Count
    starts: Annotated[list[StoredStart], pydantic.Field(max_length=MAX_AGENTS)] = []
    edits: list[StoredEdit]
    boards: Annotated[list[StoredBoard], pydantic.Field(min_length=1, max_length=MOST_BOARDS)]
    current: Count
    parting: tuple[Count, Count] | None
    scene_edits: Annotated[list[StoredSceneEdit], pydantic.Field(max_length=_MOST_SCENE_EDITS)] = []
    branches: list[StoredBranch]
    origins: Annotated[int, pydantic.Field(ge=1)]  # history starts at the first checkpoints
    checkpoints: Annotated[list[StoredCheckpoint], pydantic.Field(max_length=_MOST_CHECKPOINTS)]

    @pydantic.model_validator(mode="after")
    def _check_moments_and_scenes(self) -> "Manifest":
        moments = [*((each.step, each.episodes) for each in self.edits), self.parting or (0, 0)]
        scenes = (each[0] >= 0 and 0 <= each[3] < FOREVER for each in self.scene_edits)
        if not all(scenes) or any(episodes > step for step, episodes in moments):
            raise ValueError("a step, an episode or a scene's length is out of range")
        return self

    def seal_with(self, loaded: Iterable[AnyPlugin]) -> str:
        """Hash the run's edits and its users' code, to tell later whether either has changed."""
        parts = [self.model_dump_json(include={"edits"}), *(each.syntax for each in loaded)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()


class EditTree:
    """Holds the edits of many logs. Each edit is held once, and points to the edit before it."""

    def __init__(self, edits: list[StoredEdit]) -> None:
        for at, each in enumerate(edits):
            if each.after is not None and (each.after >= at or edits[each.after].step > each.step):
                raise UserError("its edits are out of order")
        self.edits = edits
        self.entries = [LogEntry(each.step, each.episodes, each.edit) for each in edits]
        # The key is an entry's id, because equal entries can come after different edits.
        self._numbers: dict[int, int] = {}

    def add(self, log: Log) -> int | None:
        """Add a log's edits, and return the number of its last edit."""
        number = None
        for entry in log:
            if id(entry) not in self._numbers:
                self._numbers[id(entry)] = len(self.edits)
                self.edits.append(StoredEdit(after=number, **entry._asdict()))
                self.entries.append(entry)
            number = self._numbers[id(entry)]
        return number

    def log(self, last_edit: int | None) -> Log:
        """Return the log that ends with the edit of this number."""
        backwards = []
        while last_edit is not None:
            backwards.append(self.entries[last_edit])
            last_edit = self.edits[last_edit].after
        return tuple(reversed(backwards))

    def pack(self, branch: Branch) -> StoredBranch:
        """Add a branch's edits, and return the branch as the manifest stores it."""
        marks = sorted(branch.bookmarks.items())
        bookmarks = [StoredBookmark(step=step, caption=caption) for step, caption in marks]
        return StoredBranch(last_edit=self.add(branch.log), end=branch.end, bookmarks=bookmarks)

    def unpack(self, stored: StoredBranch) -> Branch:
        log = self.log(stored.last_edit)
        if log and log[-1].step > stored.end:
            raise UserError("its steps are out of order")
        marks = {each.step: each.caption for each in stored.bookmarks if each.step <= stored.end}
        return Branch(log, stored.end, marks)
