"""The advisor looks at the run now and then, and speaks up if it is going wrong."""

from concurrent.futures import Future

from render.state.notices import Notices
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
_SECONDS = 60  # for which a warning is shown


class Advisor:
    def __init__(self, run: Comparison, notices: Notices) -> None:
        self._run, self._notices = run, notices
        self._waited = 0.0
        self._looked_at: int | None = None  # a step
        self._told: dict[str, Log] = {}  # Each warning is given once, until the run is edited.
        self._asked: tuple[Log, Future[Advice | None]] | None = None
        self._advice: Advice | None = None

    @property
    def busy(self) -> bool:
        return self._asked is not None and not self._asked[1].done()

    def update(self, seconds: float) -> None:
        timeline = self._run.timeline
        self._waited += seconds
        if self._notices.current or self.busy:
            return
        if self._asked:
            (log, answer), self._asked = self._asked, None
            if log is timeline.log and (advice := answer.result()):
                self._offer(advice)
        elif self._waited >= INTERVAL and self._looked_at != timeline.step:
            self._waited, self._looked_at = 0.0, timeline.step
            self._look()

    def advised_scenario(self) -> Scenario:
        if not self._advice:
            raise UserError("No settings have been advised for this run.")
        return current_scenario(self._run.simulation).with_assignments(self._advice.settings)

    def _look(self) -> None:
        simulation, log, told = self._run.simulation, self._run.timeline.log, self._told
        if told.get("runaway") is not log and (words := runaway_notice(simulation, _SAMPLED_ROWS)):
            self._tell("runaway", words, is_error=True)
            return
        steps = simulation.state.recent_episodes().steps
        enough = min(_FEWEST_EPISODES, len(simulation.state.recent))
        if told.get("cut") is not log and len(steps) >= enough:
            share = float((steps >= simulation.world.setting_max_steps).mean())
            if share and simulation.world.exclusive_goals:
                # Working out the settings walks the whole map, which can take many frames.
                answer = pool.submit(advice_on_cut_episodes, current_scenario(simulation), share)
                self._asked = log, answer

    def _offer(self, advice: Advice) -> None:
        if not advice.settings:
            self._tell("cut", advice.problem)
            return
        self._advice = advice
        listed = ", ".join(f"{name} = {value:,.9g}" for name, value in advice.settings.items())
        self._tell("cut", f"{advice.problem} These suit the map: {listed}.", command="advice")

    def _tell(self, warning: str, words: str, command: str = "", is_error: bool = False) -> None:
        """Show a warning until an edit or a rewind may have made it untrue."""
        run, step, unedited = self._run, self._run.timeline.step, self._notices.until_edited()
        self._told[warning] = run.timeline.log
        self._notices.say(
            words, command, _SECONDS, lambda: unedited() and run.timeline.step >= step, is_error
        )
