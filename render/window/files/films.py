"""The window plans a run's film, and sees that no edit of a film's scenes is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from render.state.notices import Notices
from render.state.player import Player
from render.video.draft import FilmDraft, SceneEdit
from render.video.film import film_of
from render.video.scenes import Scene
from render.video.storyboard import save_storyboard
from render.window.files.exporter import Exporter
from render.window.files.recovery import INTERVAL
from sim.history.comparison import Comparison
from sim.history.timeline import RestorePoint
from sim.storage.saved_runs import save_run
from sim.support.files import RUN_SUFFIX
from sim.support.slicing import Job


class _Cleared(NamedTuple):
    """These are the scene edits that "Start again" took back, which undo can restore."""

    edits: tuple[SceneEdit, ...]
    next_undo: RestorePoint | None  # at that time. Any later edit of the run is undone first.


class Films:
    """Plans a run's film, and sees that no edit of a film's scenes is lost."""

    def __init__(self, exporter: Exporter) -> None:
        self._exporter = exporter
        self._saved = WeakKeyDictionary[FilmDraft, tuple[Path, tuple[Scene, ...]]]()
        self._cleared = WeakKeyDictionary[Comparison, _Cleared]()
        self._waited = 0.0

    def plan(
        self, player: Player, theme: str, notices: Notices, then: Callable[[FilmDraft], object]
    ) -> None:
        """Work out the film of the player's run, and hand its draft to `then`."""

        def job() -> Job[None]:
            run = player.run
            storyboard = yield from film_of(run, theme)
            if storyboard.start.notice:
                notices.say(storyboard.start.notice)
            cleared = self._cleared.get(run)
            then(FilmDraft(storyboard, run, cleared.edits if cleared else ()))

        player.jump("Planning", job())

    def update(self, seconds: float, draft: FilmDraft, run: Comparison) -> None:
        """Let `seconds` pass while a draft is being edited."""
        self._waited += seconds
        if self._waited >= INTERVAL:
            self.keep(draft, run)

    def keep(self, draft: FilmDraft, run: Comparison) -> None:
        """Keep a draft's edits safe. A lesson has no run to hold them, so it is saved as a file."""
        self._waited = 0.0
        if not draft.run:
            if draft.edits and draft.kept != self._saved.get(draft, (None, ()))[1]:
                self.save(draft, run)
        elif draft.cleared:
            self._cleared[draft.run] = _Cleared(draft.cleared, draft.run.timeline.next_undo)
        else:
            self._cleared.pop(draft.run, None)

    def undo_clearing(self, run: Comparison) -> bool:
        """Bring back a run's scene edits, if clearing them was the last thing done to it."""
        cleared = self._cleared.get(run)
        if not cleared or cleared.next_undo is not run.timeline.next_undo:
            return False
        run.attached_edits = self._cleared.pop(run).edits
        return True

    def save(self, draft: FilmDraft, run: Comparison) -> None:
        """Write the storyboard, each time to the same new file, with its run beside it."""
        exporter = self._exporter
        if not draft.storyboard.source:
            saved = exporter.new_path(run, RUN_SUFFIX)
            copy = draft.storyboard.start.comparison.copy()
            copy.attached_edits = draft.edits
            exporter.save_later(saved, partial(save_run, copy))
            draft.storyboard = replace(draft.storyboard, source={"scenario": saved})
        name = "" if draft.run else draft.storyboard.title
        earlier = self._saved.get(draft)
        path = earlier[0] if earlier else exporter.new_path(run, ".toml", name)
        exporter.save_later(path, partial(save_storyboard, draft.result()))
        self._saved[draft] = path, draft.kept
