"""The advisor looks at the run now and then, and speaks up if it is going wrong."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple
from weakref import WeakKeyDictionary

from render.session.notice import Notice
from render.session.session import Session
from sim.history.playhead import Log
from sim.inspection.runaways import runaway_notice
from sim.running.transfer import current_scenario
from sim.scenarios.long_paths import Advice, advice_on_cut_episodes
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

INTERVAL = 1.0  # seconds between looks
_SAMPLED_ROWS = 4096
_FEWEST_EPISODES = 20  # to judge by
_SECONDS_SHOWN = 60


class _Question(NamedTuple):
    session: Session
    log: Log
    answer: Future[Advice | None]


class Advisor:
    def __init__(self) -> None:
        self._waited = 0.0
        self._looked_at: tuple[int, int] | None = None
        # Each matter is raised once for each set of edits.
        self._told: WeakKeyDictionary[Session, dict[str, Log]] = WeakKeyDictionary()
        # Working out the settings walks the whole map, which can outlast many frames.
        self._worker = ThreadPoolExecutor(1)
        self._question: _Question | None = None
        self._advised: WeakKeyDictionary[Session, Advice] = WeakKeyDictionary()

    @property
    def busy(self) -> bool:
        return self._question is not None and not self._question.answer.done()

    def update(self, seconds: float, session: Session) -> None:
        self._waited += seconds
        if session.notice or self.busy:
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

    def close(self) -> None:
        self._worker.shutdown(wait=False)

    def _look(self, session: Session) -> None:
        simulation, log = session.simulation, session.timeline.log
        told = self._told.setdefault(session, {})
        if told.get("runaway") is not log and (words := runaway_notice(simulation, _SAMPLED_ROWS)):
            told["runaway"] = log
            self._say(session, Notice(words, is_error=True))
            return
        steps = simulation.state.recent_episodes().steps
        if told.get("cut") is not log and len(steps) >= min(
            _FEWEST_EPISODES, len(simulation.state.recent)
        ):
            share = float((steps >= simulation.world.setting_max_steps).mean())
            if share and simulation.world.exclusive_goals:
                answer = self._worker.submit(
                    advice_on_cut_episodes, current_scenario(simulation), share
                )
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
        self._say(session, notice)

    def _say(self, session: Session, notice: Notice) -> None:
        """Show a notice until an edit or a rewind may have made it untrue."""
        log, step = session.timeline.log, session.timeline.step
        notice.seconds = _SECONDS_SHOWN
        notice.holds = lambda: session.timeline.log is log and session.timeline.step >= step
        session.notice = notice
