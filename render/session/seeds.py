"""Beside each board's run, a session keeps that board's set-up on many seeds."""

from typing import NamedTuple

from render.session.sampler import Sampler, is_large
from render.session.view import COMPARE, View
from sim.compiling.switches import compiler_is_off
from sim.experiments.samples import Sample
from sim.history.comparison import Comparison
from sim.history.playhead import Entry
from sim.history.set_ups import Name, names_of
from sim.history.timeline import Timeline
from sim.running.edits import ChangeSetting, Edit, Forget, MomentaryEdit, SetStrategy
from sim.running.headline import latest_result
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

_MOST_UNASKED = 10**7  # choices in one run; a longer one waits until someone asks for its seeds
_MOST_REMEMBERED = 16


class Earlier(NamedTuple):
    """This is the set-up that was on show before the present one."""

    sample: Sample
    result: float | None  # of this run, if it was trained


def is_trained(simulation: Simulation) -> bool:
    return episodes_to_go(simulation) == 0


def episodes_to_go(simulation: Simulation) -> int:
    """Return how many more episodes would give every agent's learner its full training."""
    least = min(simulation.mind(agent).episodes for agent in range(len(simulation.agents)))
    return max(int(simulation.value("episodes")) - least, 0)


def learner_episodes(simulation: Simulation) -> int:
    """Return how many episodes Watch and Compare count: those of the first agent's learner."""
    return simulation.mind(0).episodes


def learner_episode(simulation: Simulation) -> int:
    """Return the episode on show, counted as `learner_episodes` are."""
    return max(learner_episodes(simulation) + (0 if simulation.world.over else 1), 1)


def episodes_since_edit(board: Timeline) -> int:
    applied = board.playhead.applied
    return board.simulation.episodes - (board.log[applied - 1].episodes if applied else 0)


def episodes_for_a_result(simulation: Simulation) -> int:
    return min(len(simulation.state.recent), int(simulation.value("episodes")))


def typical_reach(simulation: Simulation) -> int:
    """Return how many episodes from the end of its training a run's typical one may lie."""
    return min(len(simulation.state.recent), int(simulation.value("episodes")) // 10)


def trained_like_seeds(simulation: Simulation) -> bool:
    """Say whether every agent has trained for about as long as the seeds do, and no longer."""
    full, agents = int(simulation.value("episodes")), range(len(simulation.agents))
    gap = max(abs(simulation.mind(agent).episodes - full) for agent in agents)
    return gap <= typical_reach(simulation)


def settled_result(board: Timeline) -> float | None:
    """Return a run's result, if it trained as its seeds did and has had no edit of late."""
    simulation, since = board.simulation, episodes_since_edit(board)
    settled = since >= episodes_for_a_result(simulation) and trained_like_seeds(simulation)
    return latest_result(simulation, since) if settled else None


def episodes_under_old_habits(board: Timeline) -> int | None:
    """Return the episodes since a change of strategy or setting that kept the tables, if few."""
    for entry in reversed(board.log[: board.playhead.applied]):
        since = board.simulation.episodes - entry.episodes
        if isinstance(entry.edit, Forget) or since >= episodes_for_a_result(board.simulation):
            break
        if isinstance(entry.edit, SetStrategy | ChangeSetting) and entry.episodes:
            return since
    return None


class Seeds:
    def __init__(self, run: Comparison, view: View, sampler: Sampler) -> None:
        self.sampler = sampler
        self.asked: bool | None = None  # by the person; else, light set-ups are sampled
        self.bands: list[Sample] = []  # in Debug: each board's whole history on the next seeds
        self.earlier: Earlier | None = None
        self._run, self._view = run, view
        self._latest: Earlier | None = None
        self._moment: object = None
        self._samples: dict[tuple[int, int], tuple[Entry | None, Sample]] = {}
        self._names: dict[tuple[Sample, ...], list[Name]] = {}

    def follow(self, other: "Seeds") -> None:
        """Show what another session shows."""
        self.asked, self.earlier = other.asked, other.earlier

    def sample(self, number: int | None = None) -> Sample:
        """Return the sample of a board's set-up, which may have no runs yet."""
        board = self._run.boards[self._run.current if number is None else number]
        applied = board.playhead.applied
        last = board.log[applied - 1] if applied else None
        key = id(last), id(board.simulation.scenario)
        if key not in self._samples:
            self._samples = dict(list(self._samples.items())[-_MOST_REMEMBERED:])
            self._samples[key] = last, self.sampler.sample_of(current_scenario(board.simulation))
        return self._samples[key][1]

    @property
    def of_boards(self) -> list[Sample]:
        return [self.sample(number) for number in range(len(self._run.boards))]

    @property
    def on_show(self) -> list[Sample]:
        """Return the samples that the layout draws, in order."""
        if self._view.layout == COMPARE:
            return self.of_boards
        return [*([self.earlier.sample] if self.earlier else []), self.sample()]

    def names(self, samples: list[Sample]) -> list[Name]:
        if tuple(samples) not in self._names:
            self._names = dict(list(self._names.items())[-_MOST_REMEMBERED:])
            self._names[tuple(samples)] = names_of([each.scenario for each in samples])
        return self._names[tuple(samples)]

    @property
    def wanted(self) -> bool:
        """Say whether Watch and Compare are to train the seeds."""
        if self.asked is not None:
            return self.asked
        return all(_is_light(board.simulation) for board in self._run.boards)

    def plays_sampled(self, number: int) -> bool:
        """Say whether a board's run is that of its set-up and seed, and otherwise untouched."""
        board, set_up = self._run.boards[number], self.sample(number).scenario
        made = board.log[: board.playhead.applied]
        touched = (entry.step or not _is_part_of(set_up, entry.edit) for entry in made)
        return not board.start and not any(touched)

    def plays_typical(self, number: int) -> bool:
        """Say whether a board shows the very run that is its sample's median."""
        sample, seed = self.sample(number), self._run.boards[number].simulation.seed
        return sample.done and seed == sample.typical.seed and self.plays_sampled(number)

    def shows_typical(self, number: int) -> bool:
        """Say whether a board has that run where it was ranked. Boards go by the slowest."""
        boards = self._run.boards if self._view.layout == COMPARE else [self._run.timeline]
        return self.plays_typical(number) and any(trained_like_seeds(e.simulation) for e in boards)

    def update(self) -> None:
        """Note a change of set-up, and keep the sampler at what is on show."""
        if not self._view.for_a_hall:
            self.sampler.want(self, self.bands)
            if error := next((band.error for band in self.bands if band.error), ""):
                self.bands = []
                raise UserError(error)
            return
        sample, latest = self.sample(), self._latest
        if latest and latest.sample is not sample and (latest.sample.done or not self.earlier):
            self.earlier = latest
        if self.earlier and (
            self.earlier.sample is sample or self.earlier.sample.scenario.map != sample.scenario.map
        ):
            self.earlier = None
        if (moment := (sample, self._run.simulation.episodes)) != self._moment:
            self._moment, self._latest = moment, Earlier(sample, settled_result(self._run.timeline))
        # A thread must not be the one to compile, as that would make the frames stutter.
        ready = all(board.simulation.is_prepared for board in self._run.boards)
        self.sampler.want(self, self.on_show if ready and self.wanted else ())

    def toggle(self) -> None:
        """Start or stop training other seeds."""
        run = self._run
        if self._view.for_a_hall:
            self.asked = not self.wanted
        elif self.bands:
            self.bands = []
        elif run.timeline.start:
            raise UserError("This run began under other rules, so no other seed can match it.")
        else:
            scenario = run.simulation.first_scenario
            episodes = max(*(board.furthest.episodes for board in run.boards), scenario.episodes)
            first = run.simulation.seed + 1
            self.bands = [Sample(scenario, episodes, first, board.log) for board in run.boards]
        self.update()

    def stop(self) -> None:
        self.bands = []
        self.sampler.want(self, ())


def _is_part_of(set_up: Scenario, edit: Edit) -> bool:
    """Say whether the seeds have an edit too. They lack one of a setting that decays."""
    if isinstance(edit, ChangeSetting) and set_up.catalog[edit.name].scheduled:
        agents = (agent for agent in edit.agents if agent < len(set_up.agents))
        return all(set_up.value(edit.name, agent) == edit.value for agent in agents)
    return not isinstance(edit, MomentaryEdit)


def _is_light(simulation: Simulation) -> bool:
    steps = int(simulation.value("episodes")) * simulation.world.setting_max_steps
    light = steps * len(simulation.agents) <= _MOST_UNASKED and not is_large(simulation.scenario)
    return light and not (simulation.plain or compiler_is_off())
