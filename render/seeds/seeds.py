"""Beside each board's run, the window keeps a sample: that board's set-up on many seeds."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from render.seeds.pretrained import pretrained_agents
from render.seeds.progress import settled_result, trained_like_seeds
from render.seeds.sampler import Sampler, is_large
from render.state.view import COMPARE, STAGE, View
from sim.compiling.modes import compiler_is_off
from sim.experiments.samples import Sample
from sim.history.branches import Bookmarks
from sim.history.comparison import Comparison
from sim.history.playhead import Log, LogEntry
from sim.history.set_ups import SetUpName, set_up_names
from sim.history.timeline import Timeline
from sim.running.edits import ChangeSetting, Edit, MomentaryEdit
from sim.running.random_play import random_play_in
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

_MOST_UNASKED = 10**7  # choices in one run. A longer run's seeds wait until they are asked for.
_MOST_CACHED = 16

BoardHistories = list[tuple[Log, Bookmarks]]


def edits_and_bookmarks(run: Comparison) -> BoardHistories:
    """Return all that a person has put into each board, to notice a later change."""
    return [(board.log, board.bookmarks) for board in run.boards]


class EarlierSetUp(NamedTuple):
    """This is the set-up that was on show before the present one."""

    sample: Sample
    result: float | None  # of the run on show, if it was trained


@dataclass
class PendingSwitch:
    """The boards will switch to their median runs as soon as the seeds are trained."""

    original: Timeline  # the run before the boards were set up
    boards: BoardHistories  # If these change, the switch is called off.
    alone: bool = False  # Only the current board switches.
    opening: bool = False  # The first minute makes the switch, once it has shown them untrained.


class Seeds:
    def __init__(self, run: Comparison, view: View, sampler: Sampler) -> None:
        self.sampler = sampler
        self.asked: bool | None = None  # the person's wish. With none, quick set-ups are sampled.
        self.earlier: EarlierSetUp | None = None
        self.pending: PendingSwitch | None = None
        self.ahead: Sample | None = None  # is likely to be wanted next, so it trains in spare time
        self.plays_at_random = False
        self._run, self._view = run, view
        self._bands: list[Sample] = []
        self._band_logs: list[Log] = []
        self._latest: EarlierSetUp | None = None
        self._moment: object = None
        self._sample_cache: dict[tuple[int, int], tuple[LogEntry | None, Sample]] = {}
        self._names_cache = lru_cache(_MOST_CACHED)(_names_of)

    def sample(self, number: int | None = None) -> Sample:
        """Return the sample of a board's set-up, which may have no runs yet."""
        board = self._run.boards[self._run.current if number is None else number]
        applied = board.playhead.applied
        last = board.log[applied - 1] if applied else None
        key = id(last), id(board.simulation.scenario)
        if key not in self._sample_cache:
            self._sample_cache = dict(list(self._sample_cache.items())[-_MOST_CACHED:])
            sample = self.sampler.sample_of(current_scenario(board.simulation))
            self._sample_cache[key] = last, sample  # Holding the entry keeps its id unique.
        return self._sample_cache[key][1]

    @property
    def of_boards(self) -> list[Sample]:
        return [self.sample(number) for number in range(len(self._run.boards))]

    @property
    def compares_boards(self) -> bool:
        """Say whether the chart has each board's seeds, in place of the current board's run."""
        return self._view.layout == COMPARE or (self._view.layout == STAGE and self._run.forked)

    @property
    def on_show(self) -> list[Sample]:
        """Return the samples that Watch or Compare draws, in order."""
        if self.compares_boards:
            return self.of_boards
        return [self.earlier.sample, self.sample()] if self.earlier else [self.sample()]

    @property
    def bands(self) -> list[Sample]:
        """Return Debug's samples, which replay each board's edits. Any later edit ends them."""
        return self._bands if self._band_logs == [each.log for each in self._run.boards] else []

    def names(self, samples: Sequence[Sample]) -> list[SetUpName]:
        return self._names_cache(*samples)

    @property
    def wanted(self) -> bool:
        """Say whether Watch and Compare are to train the seeds."""
        if self.asked is not None:
            return self.asked
        boards = zip(self._run.boards, self.of_boards, strict=True)
        return all(_is_quick(e.simulation) and not _trains_a_network(own) for e, own in boards)

    def plays_sampled(self, number: int) -> bool:
        """Say whether a board's run is exactly what its set-up and its seed give."""
        board, set_up = self._run.boards[number], self.sample(number).scenario
        made = board.log[: board.playhead.applied]
        touched = (entry.step or not _is_part_of(set_up, entry.edit) for entry in made)
        return not board.start and not any(touched)

    def plays_median(self, number: int) -> bool:
        """Say whether a board has the very run that is its sample's median."""
        sample, seed = self.sample(number), self._run.boards[number].simulation.seed
        return sample.done and seed == sample.typical.seed and self.plays_sampled(number)

    def shows_median(self, number: int) -> bool:
        """Say whether a board has its median run, at about the episode where it was ranked.

        Boards keep step with each other, so it is enough that one of them is at that episode.
        """
        boards = self._run.boards if self.compares_boards else [self._run.timeline]
        return self.plays_median(number) and any(trained_like_seeds(e.simulation) for e in boards)

    def update(self) -> None:
        """Note a change of set-up, and keep the sampler working on the samples on show."""
        self._bands = self.bands
        if not self._view.is_presentation:
            self.sampler.want(self, self._bands)
            if error := first_error(self._bands):
                self._bands = []
                raise UserError(error)
            return
        sample, latest = self.sample(), self._latest
        if latest and latest.sample is not sample and (latest.sample.done or not self.earlier):
            self.earlier = latest
        before = self.earlier.sample if self.earlier else None
        if before and (before is sample or not _are_alike(before, sample)):
            self.earlier = None
        if (moment := (sample, self._run.simulation.episodes)) != self._moment:
            self._moment = moment
            self._latest = EarlierSetUp(sample, settled_result(self._run.timeline))
        # A sampler's thread must not be the first to compile, as that would make frames stutter.
        compiled = all(board.simulation.is_prepared for board in self._run.boards)
        samples = self.on_show
        if self.ahead and all(each.done for each in samples):
            samples = [self.ahead]
        self.sampler.want(self, samples if compiled and self.wanted else ())

    @property
    def busy(self) -> bool:
        """Say whether work is under way that will change a chart."""
        return self.sampler.busy or self.plays_at_random

    def random_result(self, scenario: Scenario, *, wait: bool) -> float | None:
        """Work a little on the result of random play in this world, and return it once known."""
        self.plays_at_random = False
        if not (_is_quick(self._run.simulation) and (wait or self._run.simulation.is_prepared)):
            return None
        job = random_play_in(scenario)
        with suppress(UserError):  # Random play can meet a fault that the run itself never meets.
            job.work(math.inf if wait else 0)
        self.plays_at_random = not job.done
        return job.result

    def toggle(self) -> None:
        """Start or stop training other seeds."""
        run = self._run
        if self._view.is_presentation:
            self.asked = not self.wanted
        elif self.bands:
            self._bands = []
        elif run.timeline.start:
            raise UserError("This run began under other rules, so no other seed can match it.")
        else:
            scenario, first_seed = run.simulation.first_scenario, run.simulation.seed + 1
            played = max(board.furthest_simulation.episodes for board in run.boards)
            episodes = max(played, scenario.episodes)
            self._band_logs = [board.log for board in run.boards]
            self._bands = [Sample(scenario, episodes, first_seed, log) for log in self._band_logs]
        self.update()

    def stop(self) -> None:
        self._bands = []
        self.sampler.stop()


def first_error(samples: Sequence[Sample]) -> str:
    return next((each.error for each in samples if each.error), "")


def _names_of(*samples: Sample) -> list[SetUpName]:
    return set_up_names([each.scenario for each in samples])


def _is_part_of(set_up: Scenario, edit: Edit) -> bool:
    """Say whether the seeds have this edit too. They lack an edit of a setting that decays."""
    if isinstance(edit, ChangeSetting) and set_up.catalog[edit.name].scheduled:
        agents = (agent for agent in edit.agents if agent < len(set_up.agents))
        return all(set_up.value(edit.name, agent) == edit.value for agent in agents)
    return not isinstance(edit, MomentaryEdit)


def _are_alike(sample: Sample, other: Sample) -> bool:
    """Say whether two samples fit one chart. A pretrained set-up is not trained as others are."""
    trained = (each.episodes == each.scenario.episodes for each in (sample, other))
    tasks = {(each.scenario.map, len(each.scenario.agents)) for each in (sample, other)}
    return len(tasks) == len(set(trained)) == 1


def _trains_a_network(sample: Sample) -> bool:
    set_up = sample.scenario
    has_arrays = any(set_up.learners[plan.learner].code.array_parts() for plan in set_up.agents)
    return has_arrays and len(pretrained_agents(set_up)) < len(set_up.agents)


def _is_quick(simulation: Simulation) -> bool:
    steps = int(simulation.value("episodes")) * simulation.world.setting_max_steps
    cost = simulation.step_cost if simulation.scenario.is_crowd else len(simulation.agents)
    short = steps * cost <= _MOST_UNASKED and not is_large(simulation.scenario)
    return short and not (simulation.plain or compiler_is_off())
