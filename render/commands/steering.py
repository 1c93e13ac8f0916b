"""These commands let a person play an agent, in a game against its learner.

Watch and Compare start a fresh episode for it. Debug takes over at the present step.
"""

from dataclasses import dataclass
from time import perf_counter

from render.commands.edits import Edits
from render.commands.group import CommandGroup
from render.state.game import SteeredGame
from render.state.player import DEFAULT_SPEED
from render.worlds.built_in import look_of
from sim.engine.layout import NONE
from sim.running.simulation import FOREVER
from sim.support.errors import UserError

AGAIN_KEY = "Enter"
_RESULT_SECONDS = 0.8  # A key that was meant as one more move must not skip the result.
_HURRYING = 4  # An episode that ends by itself gets this many times faster each second.


@dataclass
class Steering(CommandGroup):
    _edits: Edits
    _game: SteeredGame | None = None
    _was_playing: bool = False
    _held: int | None = None  # the action that repeats while its key is down
    _skipping: bool = False  # The agent takes the world's last action until the episode ends.
    _idle: float = 0.0  # seconds since the person last had a move to make
    _steps_due: float = 0.0

    @property
    def game(self) -> SteeredGame | None:
        return self._game if self._view.steering else None

    @property
    def busy(self) -> bool:
        """Say whether the game can change without any input."""
        game = self.game
        if not game:
            return self._view.steering
        return game.busy or self.ends_by_itself or (game.over and self._idle < _RESULT_SECONDS)

    @property
    def ends_by_itself(self) -> bool:
        """Say whether the rest of the episode plays without the person. In Debug it never does."""
        game = self.game
        under_way = game is not None and not game.over and self._view.is_presentation
        return under_way and (self._skipping or self._cannot_act)

    @property
    def _cannot_act(self) -> bool:
        world = self._run.simulation.world
        agent = world.agents[self._view.agent]
        return not world.over and (agent.goal != NONE or look_of(type(world)).is_spent(agent))

    def toggle(self) -> None:
        view, player = self._view, self._player
        if view.steering:
            self.let_go()
            return
        self._was_playing = player.playing and view.is_presentation
        player.halt()
        player.settle()
        self._notices.clear()
        view.steering, view.last_steer, self._game = True, None, None
        if view.is_presentation:
            self.play_as(view.agent)
        self._follow()

    def let_go(self) -> None:
        self._view.steering = False
        if self._was_playing and self._view.is_presentation:
            self._player.play()

    def play_as(self, agent: int) -> None:
        """Start a game in a fresh episode. The learners finish the one that is under way."""
        view, simulation = self._view, self._run.simulation
        if agent != view.agent:
            view.agent, view.table, view.tracked = agent, None, None
        view.last_steer, self._game = None, None
        if simulation.world.episode_step and not simulation.world.over:
            ending = self._run.seeking(FOREVER, simulation.episodes + 1)
            self._player.jump("Seeking", ending)
        self._player.phase = 1.0
        self._follow()

    def skip_to_the_end(self) -> None:
        self._skipping = True

    def takes(self, key: str) -> bool:
        """Act on a key if it belongs to the game, and say whether it does."""
        if not self._view.steering:
            return False
        self._follow()
        game, actions, self._held = self._game, self._run.simulation.world.actions, None
        if game and game.over and self._view.is_presentation and key == AGAIN_KEY:
            if self._idle >= _RESULT_SECONDS:
                self.play_as(game.agent)
            return True
        action = next((number for number, each in enumerate(actions) if key in each.keys), None)
        if action is not None:
            self.move(action)
            self._held = None if actions[action].turn else action  # Nobody wants to spin.
        return action is not None

    def repeat(self) -> None:
        """Make the last move again, because its key is still down."""
        if self._held is not None and self.game and not self.game.over:
            self.move(self._held)

    def move(self, action: int) -> None:
        self._follow()
        game = self.game
        if not game or self._player.job or self.ends_by_itself:
            return
        if game.over:
            if self._view.is_presentation:
                return
            self._begin()
        self._edits.steer(action)
        self._follow()

    def update(self, seconds: float, budget: float) -> None:
        """Let `seconds` pass, computing for no longer than `budget`."""
        self._follow()
        game = self.game
        if not game or self._player.job:
            return
        self._idle = self._idle + seconds if game.over or self.ends_by_itself else 0.0
        try:
            game.work(budget)
            if self.ends_by_itself:
                self._steps_due += seconds * DEFAULT_SPEED * _HURRYING ** min(self._idle, 10)
                self._play_on(game, perf_counter() + budget)
        except UserError:
            self._view.steering = False
            raise

    def _play_on(self, game: SteeredGame, deadline: float) -> None:
        while self._steps_due >= 1 and not game.over:
            self._steps_due -= 1
            if self._cannot_act:
                self._player.step_and_pause()
            else:
                self._edits.steer(len(self._run.simulation.world.actions) - 1)
            game.note(self._run)
            if game.over:
                self._idle = 0.0
            if perf_counter() > deadline:
                return

    def _follow(self) -> None:
        """Bring the game up to date. If the run has left it, begin another at the present step."""
        view, player, game = self._view, self._player, self._game
        if not view.steering or player.playing or player.training:
            self._game = None
        elif player.job:
            pass
        elif game and game.agent == view.agent and game.follows(self._run):
            game.note(self._run)
        else:
            self._begin()

    def _begin(self) -> None:
        self._game = SteeredGame(self._run, self._view.agent)
        self._skipping, self._idle, self._steps_due = False, 0.0, 0.0
