"""The window keeps a film's draft for each run, and saves it whenever it has been edited."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from render.session.session import Session
from render.video.draft import Draft
from render.video.film import film_of
from render.video.scenes import Scene
from render.video.storyboard import save_storyboard
from render.window.studio import Studio
from sim.history.timeline import Job
from sim.storage.run_file import SUFFIX, save_run


def _version(session: Session) -> object:
    return [board.branch for board in session.run.boards], session.view.theme


class Films:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._drafts: WeakKeyDictionary[Session, Draft] = WeakKeyDictionary()
        self._saved: WeakKeyDictionary[Draft, tuple[Path, tuple[Scene, ...]]] = WeakKeyDictionary()

    def is_outdated(self, draft: Draft, session: Session) -> bool:
        return draft.version is not None and draft.version != _version(session)

    def with_draft(
        self, session: Session, then: Callable[[Draft], object], *, afresh: bool = False
    ) -> None:
        """Hand over the run's draft. One that nobody has edited follows the run."""
        draft = self._drafts.get(session)
        if draft and not afresh and (draft.edited or not self.is_outdated(draft, session)):
            then(draft)
            return

        def job() -> Job[None]:
            version = _version(session)
            storyboard = yield from film_of(session.run, session.view.theme.name)
            self._drafts[session] = Draft(storyboard, version)
            then(self._drafts[session])

        session.jump("Planning", job())

    def save_if_edited(self, draft: Draft, session: Session) -> None:
        if draft.kept != self._saved.get(draft, (None, draft.storyboard.scenes))[1]:
            self.save(draft, session)

    def save(self, draft: Draft, session: Session) -> None:
        """Write the storyboard, each time to the same new file, with its run beside it."""
        studio = self._studio
        if not draft.storyboard.source:
            run = studio.new_path(session, SUFFIX)
            studio.save_later(
                run, lambda path: save_run(draft.storyboard.start.comparison.copy(), path)
            )
            draft.storyboard = replace(draft.storyboard, source={"scenario": run})
        path = self._saved[draft][0] if draft in self._saved else studio.new_path(session, ".toml")
        storyboard = draft.result()
        studio.save_later(path, lambda path: save_storyboard(storyboard, path))
        self._saved[draft] = path, draft.kept
