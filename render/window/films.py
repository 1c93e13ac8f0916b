"""The window plans a run's film, and sees that no edit of a film's scenes is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from render.session.session import Session
from render.video.draft import Draft
from render.video.film import film_of
from render.video.scenes import Scene
from render.video.storyboard import save_storyboard
from render.window.recovery import INTERVAL
from render.window.studio import Studio
from sim.history.comparison import Comparison, SceneEdit
from sim.history.timeline import Job, Version
from sim.storage.run_file import save_run
from sim.support.files import RUN_SUFFIX


class _Cleared(NamedTuple):
    edits: tuple[SceneEdit, ...]
    next_undo: Version | None  # of the run at the time: a later edit of it is undone first


class Films:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._saved: WeakKeyDictionary[Draft, tuple[Path, tuple[Scene, ...]]] = WeakKeyDictionary()
        self._cleared: WeakKeyDictionary[Comparison, _Cleared] = WeakKeyDictionary()
        self._waited = 0.0

    def plan(self, session: Session, then: Callable[[Draft], object]) -> None:
        def job() -> Job[None]:
            run = session.run
            storyboard = yield from film_of(run, session.view.theme.name)
            if storyboard.start.notice:
                session.say(storyboard.start.notice)
            cleared = self._cleared.get(run)
            then(Draft(storyboard, run, cleared.edits if cleared else ()))

        session.jump("Planning", job())

    def update(self, seconds: float, draft: Draft, session: Session) -> None:
        """Let `seconds` pass while a draft is being edited."""
        self._waited += seconds
        if self._waited >= INTERVAL:
            self.keep(draft, session)

    def keep(self, draft: Draft, session: Session) -> None:
        """See that the edits are safe. A tour has no run for them, so its storyboard is saved."""
        self._waited = 0.0
        if not draft.run:
            if draft.edits and draft.kept != self._saved.get(draft, (None, ()))[1]:
                self.save(draft, session)
        elif draft.cleared:
            self._cleared[draft.run] = _Cleared(draft.cleared, draft.run.timeline.next_undo)
        else:
            self._cleared.pop(draft.run, None)

    def undo_clearing(self, run: Comparison) -> bool:
        """Bring back a run's scene edits, if clearing them was the last thing done to it."""
        cleared = self._cleared.get(run)
        if not cleared or cleared.next_undo is not run.timeline.next_undo:
            return False
        run.scene_edits = self._cleared.pop(run).edits
        return True

    def save(self, draft: Draft, session: Session) -> None:
        """Write the storyboard, each time to the same new file, with its run beside it."""
        studio = self._studio
        if not draft.storyboard.source:
            run, copy = (
                studio.new_path(session, RUN_SUFFIX),
                draft.storyboard.start.comparison.copy(),
            )
            copy.scene_edits = draft.edits
            studio.save_later(run, partial(save_run, copy))
            draft.storyboard = replace(draft.storyboard, source={"scenario": run})
        path = self._saved[draft][0] if draft in self._saved else studio.new_path(session, ".toml")
        studio.save_later(path, partial(save_storyboard, draft.result()))
        self._saved[draft] = path, draft.kept
