"""These are the seeds behind "Is it a dilemma?" in the window, and what they show so far."""

from itertools import chain
from time import monotonic

import numpy as np

from render.seeds.sampler import Sampler
from render.seeds.seeds import first_error
from sim.engine.curves import EpisodeRows
from sim.engine.layout import own_party
from sim.experiments.analysis.dilemma import Dilemma, RunMeans
from sim.experiments.analysis.measures import definitions_of
from sim.experiments.design.conditions import Condition
from sim.experiments.design.mixes import (
    Mix,
    conditions_of_mixes,
    dilemma_episodes,
    scenario_on_seed,
)
from sim.experiments.report.dilemma_words import DilemmaAnswer, answer
from sim.experiments.samples import SAMPLE_SEEDS, Sample, SeedRun
from sim.scenarios.scenario import Scenario

_TIMING_SECONDS = 3


class DilemmaSeeds:
    def __init__(self, scenario: Scenario, sampler: Sampler) -> None:
        def samples_of(condition: Condition) -> list[Sample]:
            set_up, seeds, episodes = (
                condition.scenario,
                condition.seeds,
                dilemma_episodes(scenario),
            )
            if condition.schedule.mutualists:
                seatings = {at: scenario_on_seed(set_up, condition.schedule, at) for at in seeds}
                return [Sample(each, episodes, only_seeds=[at]) for at, each in seatings.items()]
            if len(seeds) == SAMPLE_SEEDS and episodes == scenario.episodes:
                # Watch and Compare may have trained these already.
                return [sampler.sample_of(set_up)]
            return [Sample(set_up, episodes, only_seeds=seeds)]

        self.scenario = scenario
        mixes = conditions_of_mixes(scenario, range(SAMPLE_SEEDS))
        self._by_mix = {mix: [*chain(*map(samples_of, own))] for mix, own in mixes.items()}
        self.samples = [each for own in self._by_mix.values() for each in own]
        self.stopped = False
        self._means: dict[Mix, dict[int, RunMeans]] = {mix: {} for mix in mixes}
        self.dilemma = Dilemma(scenario, self._means)  # of the seeds that every mix has finished
        self.answer: DilemmaAnswer | None = None  # None while more seeds are to come
        self.seconds_left = 0.0  # 0 until the pace is known
        self._began: tuple[float, float] | None = None  # a time, and the progress at that time

    @property
    def is_done(self) -> bool:
        return len(self.dilemma.seeds) == SAMPLE_SEEDS

    @property
    def error(self) -> str:
        return first_error(self.samples)

    @property
    def progress(self) -> float:
        """Return the share of the training that is done."""
        runs = sum(len(each.runs) + sum(each.under_way.copy().values()) for each in self.samples)
        return runs / (SAMPLE_SEEDS * len(self._by_mix))

    def update(self) -> None:
        """Take in the runs that have finished."""
        for mix, means in self._means.items():
            for run in (run for sample in self._by_mix[mix] for run in sample.runs):
                if run.seed not in means:
                    means[run.seed] = _means_of(self.scenario, run)
        if len(set.intersection(*map(set, self._means.values()))) > len(self.dilemma.seeds):
            self.dilemma, self.answer = Dilemma(self.scenario, self._means), None
            _ = self.dilemma.switches  # This is worked out now, so that drawing only reads it.
        # A verdict that was read at every seed would too often be a yes by luck.
        if self.is_done or self.stopped or self.error:
            self.answer = self.answer or answer(self.dilemma)
            self._began, self.seconds_left = None, 0
        else:
            self.answer = None
            self._time_the_rest()

    def _time_the_rest(self) -> None:
        now, progress = monotonic(), self.progress
        if not self._began:
            # Runs that are read from the disk say nothing about the pace.
            if any(each.under_way for each in self.samples):
                self._began = now, progress
        elif now - self._began[0] > _TIMING_SECONDS and progress > self._began[1]:
            pace = (progress - self._began[1]) / (now - self._began[0])
            self.seconds_left = (1 - progress) / pace

    def median(self, mix: Mix) -> tuple[Sample, int] | None:
        """Return the sample and the seed of a mix's median run, by the world's main measure."""
        samples = {run.seed: each for each in self._by_mix[mix] for run in each.runs}
        runs = [run for each in self._by_mix[mix] for run in each.runs if run.seed in samples]
        if not runs:
            return None
        seed = Sample(self.scenario, self.scenario.episodes, runs=runs).typical.seed
        return samples[seed], seed


def _means_of(scenario: Scenario, run: SeedRun) -> RunMeans:
    counts = {name: each[None] for name, each in run.tallies.items()}
    row = EpisodeRows(np.ones(1, int), np.ones(1), run.rewards[None], counts, run.earned[None])
    measures = {name: definitions_of(scenario)[name].of_means for name in counts}
    tallies = {name: each(row).item() for name, each in measures.items() if each}
    agents, to_others = range(len(run.rewards)), run.earned.copy()
    to_others[agents, [own_party(agent, len(agents)) for agent in agents]] = 0
    return RunMeans(run.rewards, bool(to_others.any()), tallies, run.events)
