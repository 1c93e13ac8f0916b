"""The advisor looks at the run now and then, and speaks up if it is going wrong."""

from concurrent.futures import Future
from typing import NamedTuple
from weakref import WeakKeyDictionary

from render.session import Session
from render.state.notices import Notice, Notices
from sim.history.comparison import Comparison
from sim.history.playhead import Log
from sim.running.outcomes import runaway_notice
from sim.running.transfer import current_scenario
from sim.scenarios.advice import Advice, advice_on_cut_episodes
from sim.scenarios.scenario import Scenario
from sim.support import pool
from sim.support.errors import UserError

INTERVAL = 1.0  # seconds between looks
_SAMPLED_ROWS = 4096
_FEWEST_EPISODES = 20  # Fewer are too few to judge by.
_SECONDS_SHOWN = 60


class _Question(NamedTuple):
    session: Session
    log: Log
    answer: Future[Advice | None]


class Advisor:
    def __init__(self) -> None:
        self._waited = 0.0
        self._looked_at: tuple[int, int] | None = None
        # Each kind of warning is given only once, until the run is edited.
        self._told: WeakKeyDictionary[Session, dict[str, Log]] = WeakKeyDictionary()
        self._question: _Question | None = None
        self._advised: WeakKeyDictionary[Session, Advice] = WeakKeyDictionary()

    @property
    def busy(self) -> bool:
        return self._question is not None and not self._question.answer.done()

    def update(self, seconds: float, session: Session) -> None:
        self._waited += seconds
        if session.notices.current or self.busy:
            return
        if question := self._question:
            self._question = None
            if question.session is session and question.log is session.timeline.log:
                self._offer(session, question.answer.result())
        elif self._waited >= INTERVAL and self._looked_at != (id(session), session.timeline.step):
            self._waited, self._looked_at = 0.0, (id(session), session.timeline.step)
            self._look(session)

    def advised_scenario(self, session: Session) -> Scenario:
        if session not in self._advised:
            raise UserError("No settings have been advised for this run.")
        return current_scenario(session.simulation).with_assignments(
            self._advised[session].settings
        )

    def _look(self, session: Session) -> None:
        simulation, log = session.simulation, session.timeline.log
        told = self._told.setdefault(session, {})
        if told.get("runaway") is not log and (words := runaway_notice(simulation, _SAMPLED_ROWS)):
            told["runaway"] = log
            _show(session.run, session.notices, Notice(words, is_error=True))
            return
        steps = simulation.state.recent_episodes().steps
        enough = min(_FEWEST_EPISODES, len(simulation.state.recent))
        if told.get("cut") is not log and len(steps) >= enough:
            share = float((steps >= simulation.world.setting_max_steps).mean())
            if share and simulation.world.exclusive_goals:
                # Working out the settings walks the whole map, which can take many frames.
                answer = pool.submit(advice_on_cut_episodes, current_scenario(simulation), share)
                self._question = _Question(session, log, answer)

    def _offer(self, session: Session, advice: Advice | None) -> None:
        if advice is None:
            return
        self._told[session]["cut"] = session.timeline.log
        notice = Notice(advice.problem)
        if advice.settings:
            self._advised[session] = advice
            listed = (f"{name} = {value:,.9g}" for name, value in advice.settings.items())
            notice = Notice(
                f"{advice.problem} These suit the map: {', '.join(listed)}.", command="advice"
            )
        _show(session.run, session.notices, notice)


def _show(run: Comparison, notices: Notices, notice: Notice) -> None:
    """Show a notice until an edit or a rewind may have made it untrue."""
    unedited, step = notices.until_edited(), run.timeline.step
    notice.seconds = _SECONDS_SHOWN
    notice.is_true = lambda: unedited() and run.timeline.step >= step
    notices.show(notice)
