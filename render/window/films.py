"""The window keeps a film's draft for each run, and saves it whenever it has been edited."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from render.session.session import Session
from render.video.draft import Draft
from render.video.film import LEAST_TRAINING, film_of
from render.video.scenes import Scene
from render.video.storyboard import save_storyboard
from render.window.studio import Studio
from sim.history.timeline import Job
from sim.storage.run_file import SUFFIX, save_run


def _version(session: Session) -> tuple[object, int]:
    """Return what a film of the run depends on, and the episodes that the run has."""
    boards = session.run.boards
    marks = [(board.log, board.bookmarks) for board in boards], session.view.theme
    return marks, min(board.furthest.episodes for board in boards)


def _is_outdated(draft: Draft, session: Session) -> bool:
    """Say whether the run has changed. Playing on a little does not undo someone's editing."""
    (marks, episodes), (then, earlier) = _version(session), draft.version or (None, 0)
    return not draft.edited or marks != then or abs(episodes - earlier) >= LEAST_TRAINING


class Films:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._drafts: WeakKeyDictionary[Session, Draft] = WeakKeyDictionary()
        self._saved: WeakKeyDictionary[Draft, tuple[Path, tuple[Scene, ...]]] = WeakKeyDictionary()

    def with_draft(
        self, session: Session, then: Callable[[Draft], object], *, afresh: bool = False
    ) -> None:
        """Hand over the run's edited draft while it fits the run, or else a new one."""
        draft = self._drafts.get(session)
        if draft and not afresh and not _is_outdated(draft, session):
            then(draft)
            return
        if draft and draft in self._saved:
            session.say(
                f"This film is new. The scenes that you edited are in {self._saved[draft][0]}"
            )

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
