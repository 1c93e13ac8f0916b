"""A session is one open run, together with its state and its commands.

It only connects those parts and lets time pass. A panel or a command is never given the session:
it gets the few parts that it needs.
"""

from dataclasses import replace

from render.commands.boards import Boards
from render.commands.crowd import CrowdCommands
from render.commands.debugger import Debugger
from render.commands.dilemma import DilemmaCommands
from render.commands.edits import Edits
from render.commands.navigator import Navigator
from render.commands.showcase import Showcase
from render.commands.steering import Steering
from render.commands.swaps import Swaps
from render.commands.touch import BoardMouse, Touch
from render.drawing.canvas import Layers
from render.seeds.sampler import Sampler
from render.seeds.seeds import Seeds
from render.seeds.verdicts import Verdicts
from render.state import view as views
from render.state.advisor import Advisor
from render.state.notices import Notices
from render.state.player import Player
from render.state.questions import Questions
from render.state.slide import Slide
from render.state.view import Camera, View
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation


class Session:
    def __init__(
        self, run: Timeline | Comparison, view: View | None = None, sampler: Sampler | None = None
    ) -> None:
        self.slide = Slide()
        self._connect(Comparison.of(run), view or View(), sampler or Sampler())

    def begin_again(self, run: Comparison) -> None:
        """Go on with another run, in the same layout and look, as a storyboard's scene may."""
        view = View(framing=self.view.framing)
        view.take_window_settings(self.view)
        self._connect(run, view, self.seeds.sampler)

    def _connect(self, run: Comparison, view: View, sampler: Sampler) -> None:
        # State
        self.run, self.view = run, view
        self.player = player = Player(self.run)
        self.notices = notices = Notices(self.run)
        self.questions = Questions(player, view)
        self.seeds = Seeds(self.run, view, sampler)
        self.verdicts = Verdicts(player, view, self.seeds)
        self.advisor = Advisor(self.run, notices)
        self.layers: Layers = {}  # pixels that are kept from one frame to the next

        # Commands
        self.navigator = Navigator(player, view, notices)
        self.boards = Boards(player, view, notices)
        self.edits = Edits(player, view, notices, self.fit_view)
        self.steering = Steering(player, view, notices, self.edits)
        self.touch = Touch(player, view, notices, self.edits)
        self.mouse = BoardMouse(self.run, view, self.navigator, self.boards, self.touch)
        self.crowd = CrowdCommands(player, view, notices, self.edits, self.navigator, self.boards)
        self.debugger = Debugger(player, view, notices, self.questions, self.navigator)
        self.showcase = Showcase(player, view, notices, self.seeds, self.boards)
        self.swaps = Swaps(player, view, notices, self.seeds, self.edits, self.showcase)
        self.dilemma = DilemmaCommands(player, view, notices, self.seeds, self.showcase)

        self._fitted_map, self._fitted_log = self.simulation.world.plan.layout, self.timeline.log

    @property
    def timeline(self) -> Timeline:
        return self.run.timeline

    @property
    def simulation(self) -> Simulation:
        return self.run.simulation

    def copy(self) -> "Session":
        """Return a paused session that looks the same, on a copy of the run."""
        twin = Session(self.run.copy(), self.view.copy(), self.seeds.sampler)
        twin.seeds.asked, twin.seeds.earlier = self.seeds.asked, self.seeds.earlier
        twin.dilemma.take_over(self.dilemma)
        return twin

    def copy_as_shown(self) -> "Session":
        """Return a copy that also has the outcome on show, the trails and the slide."""
        twin, player = self.copy(), self.player
        twin.slide, twin.player.speed = replace(self.slide), player.speed
        twin.debugger.take_over(self.debugger)
        twin.player.outcomes = [each.copy() for each in player.outcomes]
        twin.player.trails = [each.copy() for each in player.trails]
        return twin

    def update(self, seconds: float, budget: float) -> None:
        """Let `seconds` pass, computing for no longer than `budget`."""
        player, view = self.player, self.view
        player.update(seconds, budget)
        self.fit_view()
        self.steering.update(seconds, budget)
        if not player.job:
            self.questions.work(budget if player.at_rest else 0)
        stopped, player.stopped_agent = player.stopped_agent, None
        # Turning to the agent at a breakpoint must not change whom the edits or arrows go to.
        if stopped is not None and not (view.edits_one_agent or view.steering):
            self.navigator.pick(stopped)
        self.crowd.update(seconds)
        self.dilemma.update()
        self.seeds.update()
        self.showcase.update()

    def fit_view(self) -> None:
        """Drop whatever in the view belongs to another branch or map, as after a seek or edit."""
        view, before, now = self.view, self._fitted_map, self.simulation.world.plan.layout
        if self.timeline.log is not self._fitted_log and view.tracked and view.tracked.states:
            view.tracked = None
        self._fitted_map, self._fitted_log = now, self.timeline.log
        if now is before:
            return
        if (now.height, now.width) != (before.height, before.width):
            view.camera = Camera()
        if (len(now.starts), now.goals) != (len(before.starts), before.goals):
            view.tracked = None
        if view.agent >= len(now.starts):
            view.edits_one_agent = view.steering = False
            self.navigator.pick(0)

    def escape(self) -> bool:
        """Cancel what is under way or, if nothing is, leave one mode. Say if there was any."""
        view, player = self.view, self.player
        if player.job or player.training:
            player.drop_job()
            player.training = None
        elif self.questions.cancel():
            pass
        elif player.outcomes:
            player.settle()
            self.notices.clear()
        elif view.steering:
            self.steering.let_go()
        elif self.dilemma.shown:
            self.dilemma.close()
        elif self.notices.current:
            self.notices.clear()
        elif view.is_painting(self.simulation):
            view.brush = ""
        elif view.touching:
            view.touching = False
        elif view.layout == views.DEBUG and view.page != views.STEP:
            view.page = views.STEP
        elif view.timeline.marked_range(self.timeline):
            view.timeline.clear_range()
        else:
            view.overlay, view.timeline.zoomed, view.camera = views.OFF, None, Camera()
            return False
        return True
