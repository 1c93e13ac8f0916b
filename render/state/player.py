"""The player moves a run against the clock.

It does one thing at a time: it plays at some speed, trains, shows the outcome episode on a copy of
the run, or works on a jump to another step.
"""

import math
from bisect import bisect_left
from time import perf_counter

from render.state.time_lapse import TimeLapse
from render.state.trail import LENGTH, Motion, Trail
from render.worlds.built_in import look_of
from sim.history.breakpoints import Breakpoint, hits, to_watches
from sim.history.comparison import MOST_BOARDS, Comparison
from sim.running.simulation import FOREVER, Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job, SlicedJob, SliceSizer

FLAT_OUT = math.inf
SPEEDS = (1, 2, 4, 6, 10, 20, 60, 200, 1000, 10_000, 100_000, FLAT_OUT)  # steps a second
DEFAULT_SPEED = 6
WATCHABLE = 60  # Up to this speed, play rests for a moment at the end of each episode.

_HOLD_SECONDS = 1.4
JUMP_AT_ONCE = 0.03  # seconds. Most jumps end within this time, before the next frame.
_HURRIED = 80  # steps a second, when there is nothing more to see in an episode
_LATE = 2  # A time-lapse that has taken this many times too long gives up being smooth.
_MOST_SINGLE_STEPS = 20  # in a frame. More are taken in bulk, and leave no trail.
_LONG_OUTCOME = 100  # steps. An outcome episode that takes longer is hurried.


def _new_trails() -> list[Trail]:
    return [Trail() for _ in range(MOST_BOARDS)]


class Player:
    def __init__(self, run: Comparison) -> None:
        self.run = run
        self.playing = False
        self.speed: float = DEFAULT_SPEED
        self.phase = 1.0  # how much of the last step's glide has been shown
        self.breakpoints: list[Breakpoint] = []
        self.stopped_by = ""
        self.stopped_agent: int | None = None  # for the inspector to turn to
        self.training: range | None = None  # the episodes to go through flat out
        self.job: SlicedJob[object] | None = None  # a jump that is under way
        self.outcomes: list[Simulation] = []  # copies that are on show in place of the boards
        self.trails = _new_trails()
        self.blurred = False  # The steps went by too fast to follow.
        self._lapse: TimeLapse | None = None
        self._held = 0.0  # seconds of rest so far, at the end of an episode
        self._last_step = FOREVER  # Play pauses there.
        self._sizer = SliceSizer()

    def shown(self, number: int | None = None) -> Simulation:
        """Return the simulation on show on a board: its run, or a copy that plays the outcome."""
        number = self.run.current if number is None else number
        return self.outcomes[number] if self.outcomes else self.run.boards[number].simulation

    def motion(self, number: int, shown: Simulation) -> Motion:
        if self.blurred:
            return Motion()
        reward_life = min(max(self.speed, 2), WATCHABLE / 2)
        return Motion(max(self.phase, 0), self.trails[number].recent(shown), reward_life)

    @property
    def lapse(self) -> TimeLapse | None:
        """Return the time-lapse, if training is under way and is shown as one."""
        return self._lapse if self.training else None

    @property
    def rushing(self) -> bool:
        """Say whether the engine needs all the time that it can get."""
        if self.lapse:
            return self.lapse.share > _LATE
        flat_out = self.playing and self.speed == FLAT_OUT and not self.outcomes
        return flat_out or self.training is not None

    @property
    def outcome_over(self) -> bool:
        return bool(self.outcomes) and all(each.world.over for each in self.outcomes)

    @property
    def hurrying(self) -> bool:
        """Say whether the rest of the episode is dull, because the agents are lost or spent."""
        boards = [self.shown(number) for number in range(len(self.run.boards))]
        if self.outcomes and max(each.world.episode_step for each in boards) > _LONG_OUTCOME:
            return True
        spent = look_of(type(boards[0].world)).spent
        return all(not each.world.over and spent(each.agents).all() for each in boards)

    @property
    def moving(self) -> bool:
        return bool(self.training) or self.phase < 1 or (self.playing and not self.outcome_over)

    @property
    def at_rest(self) -> bool:
        return not (self.playing or self.training or self.job)

    @property
    def training_progress(self) -> float:
        done = self.run.simulation.episodes - self.training.start if self.training else 0
        return done / len(self.training) if self.training else 0.0

    def refuse_during_outcome(self) -> None:
        if self.outcomes:
            raise UserError("This is a copy of the run. Press Esc to go back to the run itself.")

    # Starting and stopping

    def jump(self, label: str, job: Job[object], *, unasked: bool = False) -> None:
        """Start a job that moves the run. `label` is shown if the job takes a while."""
        self.halt()
        self.settle()
        self.phase, self.blurred = 1.0, False
        self.job = SlicedJob(job, label)
        if self.job.work(0 if unasked else JUMP_AT_ONCE):
            self.job = None

    def drop_job(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None

    def halt(self) -> None:
        """Stop playing, training and jumping."""
        self.pause()
        self.drop_job()

    def prepare_for_change(self) -> None:
        """Drop any jump and leave the outcome, because the run is about to change. Play goes on."""
        self.drop_job()
        self.settle()

    def pause(self) -> None:
        self.playing, self.training, self._last_step = False, None, FOREVER

    def play(self) -> None:
        self.playing, self.stopped_by = True, ""

    def play_to(self, step: int) -> None:
        """Play at a speed that can be followed, and pause on a step."""
        self.play()
        self._last_step, self.phase = step, 0.0
        self.speed = self.speed if self.speed <= WATCHABLE else DEFAULT_SPEED

    def shift_speed(self, notches: int) -> None:
        notch = bisect_left(SPEEDS, self.speed) + notches
        self.speed = SPEEDS[min(max(notch, 0), len(SPEEDS) - 1)]

    def train(self, episodes: int | None = None, *, as_time_lapse: bool = False) -> None:
        """Start training. If it is under way already, add these episodes to it."""
        self.settle()
        simulation = self.run.simulation
        begun = self.training or range(simulation.episodes, simulation.episodes)
        self._lapse = (self.lapse or TimeLapse()) if as_time_lapse else None
        episodes = episodes or int(simulation.value("episodes"))
        self.training = range(begun.start, begun.stop + episodes)

    def present(self) -> None:
        """Play boards that have been trained, starting with a new episode.

        If episodes differ in length, only the outcome episodes start together, so they are shown.
        """
        self.play()
        self._held = math.inf
        if self.run.forked and self.run.simulation.world.judged_by_outcome:
            self.show_outcome()

    def show_outcome(self) -> None:
        self.settle()
        self.outcomes = [board.simulation.outcome_copy() for board in self.run.boards]
        self.playing, self.training = True, None
        # A moment at the start, to see where everyone stands.
        self.phase = 1 - min(self.speed, WATCHABLE) / 2

    def settle(self) -> None:
        """Leave the outcome episode and any breakpoint, and show the run itself again."""
        if self.outcomes:
            self.outcomes, self.phase = [], 1.0
            self.trails = _new_trails()
        self.stopped_by = ""

    def step_back_in_outcome(self) -> None:
        """Show the outcome episode a step earlier, by playing it again from its start."""
        reached = [int(each.world.episode_step) for each in self.outcomes]
        self.show_outcome()
        self.playing, self.phase = False, 1.0
        for outcome, trail, steps in zip(self.outcomes, self.trails, reached, strict=False):
            steps = max(min(steps, max(reached) - 1), 0)
            outcome.advance(max(steps - LENGTH, 0))
            for _ in range(min(steps, LENGTH)):
                outcome.advance(1)
                trail.note(outcome)

    # Letting time pass

    def step_and_pause(self) -> None:
        self.halt()
        if not self.outcome_over:
            self.step()
            self.phase = 0.0

    def step(self) -> None:
        """Take one step, and add it to the trails."""
        self.stopped_by, self._held, self.blurred = "", 0.0, False
        for trail, copy in zip(self.trails, self.outcomes, strict=False):
            if not copy.world.over:
                copy.advance(1)
                trail.note(copy)
        if not self.outcomes:
            self._advance(1, FOREVER)
            for trail, board in zip(self.trails, self.run.boards, strict=False):
                trail.note(board.simulation)

    def update(self, seconds: float, budget: float) -> None:
        """Let `seconds` pass, computing for no longer than `budget`."""
        if self.job and not self.job.done:
            self.job.work(budget)
            return
        self.job = None
        try:
            self._move(seconds, budget)
        except UserError:
            self.pause()
            raise

    def _move(self, seconds: float, budget: float) -> None:
        if self.training and self._lapse:
            self._lapse.share += seconds / self._lapse.seconds
            self._show_training(self.training, self._lapse, budget)
        elif self.rushing:
            self._rush(FOREVER, budget)
        elif self.playing and not self.outcome_over:
            self._keep_pace(seconds, budget)
        else:
            self.phase = min(1.0, self.phase + seconds * min(max(self.speed, 5), WATCHABLE))
            self.blurred = False
        if not self.blurred:
            self.catch_up(budget)

    def catch_up(self, budget: float = math.inf) -> None:
        """Replay the steps that the trails have missed."""
        if not self.outcomes:
            for trail, board in zip(self.trails, self.run.boards, strict=False):
                trail.catch_up(board, budget)

    def trace_episode(self, lapse: TimeLapse) -> None:
        """Play to the end of an episode, or through much of it, and add its moves to the lapse."""
        if self.run.simulation.scenario.is_crowd:  # Its routes would fill the map.
            return
        with lapse.tracing(self.run) as steps:
            self._advance(steps, self.run.simulation.episodes + 1)

    def stop_at_breakpoint(self) -> None:
        """Pause, and note which breakpoints hold."""
        self.pause()
        boards = self.run.boards
        found = [hit for board in boards for hit in hits(self.breakpoints, board.simulation)]
        self.stopped_by = "; ".join(dict.fromkeys(each.describe(agent) for each, agent in found))
        agents = (agent for each, agent in found if each.condition.of_an_agent)
        self.stopped_agent = next(agents, None)

    def _keep_pace(self, seconds: float, budget: float) -> None:
        """Take as many steps as the speed asks for in `seconds`."""
        speed = min(self.speed, WATCHABLE) if self.outcomes else self.speed
        self.phase += seconds * (max(speed, _HURRIED) if self.hurrying else speed)
        steps, deadline = int(self.phase), perf_counter() + budget
        if steps > _MOST_SINGLE_STEPS and not self.outcomes and speed > WATCHABLE:
            self._rush(steps, budget)
            return
        while self.phase >= 1 and self.playing and not self.outcome_over:
            over = self.run.simulation.world.over and not self.outcomes
            if over and speed <= WATCHABLE and self._held < _HOLD_SECONDS * min(1, 10 / speed):
                self._held += seconds
                break
            if perf_counter() > deadline:
                break
            self.step()
            self.phase -= 1
            if self.run.timeline.step == self._last_step:
                self.pause()
        self.phase = min(self.phase, 1.0)

    def _show_training(self, episodes: range, lapse: TimeLapse, budget: float) -> None:
        traced = 0 if self.run.simulation.scenario.is_crowd else 1
        self._rush(FOREVER, budget, lapse.due(episodes) - traced)
        if self.training and self.run.simulation.episodes < lapse.due(episodes):
            self.trace_episode(lapse)
        if self.run.simulation.episodes >= episodes.stop and self.training:
            self.training = None
            self.present()

    def _rush(self, steps: int, budget: float, until_episode: int = FOREVER) -> None:
        """Take steps in bulk, until one of the limits is reached."""
        deadline, target = perf_counter() + budget, self.run.timeline.step + steps
        self.phase, self._held, self.blurred = 1.0, 0.0, True
        while (self.playing or self.training) and (left := target - self.run.timeline.step):
            last_episode = self.training.stop if self.training else FOREVER
            if self.run.simulation.episodes >= until_episode:
                break
            with self._sizer.slice() as size:
                self._advance(min(size, left), min(last_episode, until_episode))
            if self.run.simulation.episodes >= last_episode:
                self.training = None
                break
            if perf_counter() > deadline:
                break

    def _advance(self, steps: int, last_episode: int) -> None:
        if self.run.advance(steps, last_episode, to_watches(self.breakpoints)):
            self.stop_at_breakpoint()
