"""The window plans a run's film, and sees that no edit of a film's scenes is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from render.session.session import Session
from render.video.draft import Draft
from render.video.film import film_of
from render.video.scenes import Scene
from render.video.storyboard import save_storyboard
from render.window.studio import Studio
from sim.history.timeline import Job
from sim.storage.run_file import save_run
from sim.support.files import RUN_SUFFIX


def plan_film(session: Session, then: Callable[[Draft], object]) -> None:
    def job() -> Job[None]:
        storyboard = yield from film_of(session.run, session.view.theme.name)
        then(Draft(storyboard, session.run))

    session.jump("Planning", job())


class Films:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._saved: WeakKeyDictionary[Draft, tuple[Path, tuple[Scene, ...]]] = WeakKeyDictionary()

    def keep(self, draft: Draft, session: Session) -> None:
        """Put the edits into their run. A tour has none, so its storyboard is saved."""
        if draft.run:
            draft.run.scene_edits = draft.edits
        elif draft.kept != self._saved.get(draft, (None, draft.storyboard.scenes))[1]:
            self.save(draft, session)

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
