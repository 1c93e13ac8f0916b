"""A verdict says in one line what the seeds show, and whether the run on show is like them."""

from itertools import combinations

import numpy as np

from render.charts.colors import set_up_colors
from render.charts.measure import counts_steps, unit_of, written
from render.charts.runs import learner_episodes
from render.charts.seeds import ShownSample
from render.drawing.theme import Theme
from render.seeds import progress
from render.seeds.pretrained import all_use_pretrained
from render.seeds.reasons import also_changed, idea_of, reason_for
from render.seeds.seeds import EarlierSetUp, Seeds, first_error
from render.state.player import Player
from render.state.view import View
from sim.engine.curves import Floats
from sim.engine.layout import OTHERS, is_crowd
from sim.experiments.samples import SAMPLE_SEEDS, Sample
from sim.history.comparison import MOST_BOARDS
from sim.history.set_ups import SetUpName
from sim.inspection.wording import listed
from sim.support.errors import counted


class Verdicts:
    """Names the samples on show and puts their results into words. It changes nothing."""

    def __init__(self, player: Player, view: View, seeds: Seeds) -> None:
        self._run, self._player, self._view, self._seeds = player.run, player, view, seeds

    def board_names(self) -> list[SetUpName]:
        """Name the boards by their set-ups. Boards with one set-up get their seeds or numbers."""
        names = self._seeds.names(self._seeds.of_boards)
        seeds = [board.simulation.seed for board in self._run.boards]
        distinct = []
        for number, name in enumerate(names):
            twins = [seed for seed, other in zip(seeds, names, strict=True) if other == name]
            mark = f"seed {seeds[number]}" if twins.count(seeds[number]) == 1 else f"#{number + 1}"
            distinct.append(name._replace(title=f"{name.title}, {mark}") if twins[1:] else name)
        return distinct

    def shown_samples(self, theme: Theme) -> list[ShownSample]:
        """Return the samples that the chart shows, with their names and colours."""
        samples = self._seeds.on_show
        colors = set_up_colors(theme, [each.scenario for each in samples])
        if self._seeds.compares_boards:
            names = [name.title for name in self.board_names()]
            revealed = map(self.revealed, range(len(samples)))
            return list(map(ShownSample, samples, names, colors, revealed))
        names = [name.title for name in self._seeds.names(samples)]
        *earlier, present = map(ShownSample, samples, names, colors)
        return [*earlier, present._replace(revealed=self.revealed(self._run.current))]

    def revealed(self, number: int) -> int | None:
        """Return how many episodes of a board's seeds to show, or None for all of them.

        In a time-lapse and in a film, the seeds seem to learn along with the run.
        """
        simulation, lapse = self._run.boards[number].simulation, self._player.lapse
        opening = self._seeds.pending and self._seeds.pending.opening
        if not (opening or lapse or self._view.caption is not None) or all_use_pretrained(
            simulation
        ):
            return None
        # A typical episode lies a little way back from the end.
        slack = 0 if lapse else len(simulation.state.recent)
        learned = learner_episodes(simulation)
        return learned if learned == 0 or progress.episodes_to_go(simulation) > slack else None

    def describe_seed(self, number: int) -> str:
        """Say which seed a board of Compare plays."""
        board, seeds, training = self._run.boards[number], self._seeds, self._player.training
        seed = f"seed {board.simulation.seed}"
        if not training:
            if progress.all_untrained(board.simulation):
                return f"{seed}, untrained"
            if (since := progress.episodes_since_change(board)) is not None:
                return f"{seed}, {'just changed' if since else 'not retrained'}"
        unfinished = training and not progress.is_trained(self._run.simulation)
        on_the_way = unfinished and seeds.plays_median(number)
        return f"median {seed}" if on_the_way or seeds.shows_median(number) else seed

    # Watch

    def on_the_change(self) -> str:
        """Say what the present set-up achieves, beside the set-up before it."""
        seeds = self._seeds
        if self._player.lapse and self._run.simulation.world.setting("new_maps"):
            return "They are training, on a new map each episode."
        if self._player.lapse and self._run.simulation.scenario.is_crowd:
            return "They are training."
        if self._player.lapse:
            return "They are training. The lines are the routes of their latest episodes."
        if progress.all_untrained(self._run.simulation):
            return "They are untrained: this is their first episode."
        sample, earlier = seeds.sample(), seeds.earlier
        if not sample.done:
            return self._on_progress([sample])
        if self.revealed(self._run.current) is not None:
            return ""
        name = seeds.names(seeds.on_show)[-1]
        title = name.title if earlier else ", ".join(filter(None, name))
        words = f"{title}: {_figure(sample, sample.mean)} {unit_of(sample.scenario.world)}"
        if earlier and earlier.sample.done:
            if _same_results(sample, earlier.sample):
                why = self._why_the_same(sample, earlier.sample)
                return f"{title} changes no seed's result. {why}".strip()
            change = sample.difference_from(earlier.sample)
            way = "up" if change.above(0) else "down"
            if not _differ(sample, earlier.sample):
                way = "not clearly different"
            words += f", {way} from {_figure(sample, earlier.sample.mean)}"
        cue = "; fewer is better" if earlier and counts_steps(sample.scenario.world) else ""
        if self._has_drifted(sample):
            cue += f", in their first {counted(sample.episodes, 'episode')}"
        return f"{words} (mean of {SAMPLE_SEEDS} seeds{cue}). {self.on_this_run()}".strip()

    def _has_drifted(self, sample: Sample) -> bool:
        """Say whether pretrained agents have adapted their weights for longer than the seeds."""
        simulation = self._run.simulation
        adapts = any(plan.adaptation for plan in sample.scenario.agents)
        return adapts and simulation.episodes > sample.episodes and all_use_pretrained(simulation)

    def reason(self) -> str:
        """Say why the present set-up does as it does, once its result is on show."""
        sample, earlier = self._seeds.sample(), self._seeds.earlier
        untrained = progress.all_untrained(self._run.simulation)
        if untrained or not sample.done or self.revealed(self._run.current) is not None:
            return ""
        other = earlier.sample if earlier and earlier.sample.done else None
        return "" if other and _same_results(sample, other) else reason_for(sample, other)

    def on_this_run(self) -> str:
        """Say so if the run on show is typical of its seeds, or if it would mislead."""
        run, sample = self._run, self._seeds.sample()
        if all_use_pretrained(run.simulation):
            return ""
        episodes = learner_episodes(run.simulation)
        if (since := progress.episodes_since_change(run.timeline)) is not None:
            had = f"had only {counted(since, 'episode')}" if since else "not trained"
            return f"This run has {had} since the change."
        if warning := self.misleading():
            return warning
        if self._seeds.shows_median(run.current):
            return "This run is typical."
        if not progress.trained_like_seeds(run.simulation) and episodes != sample.episodes:
            had = counted(episodes, "episode")
            return f"This run has had {had}, against their {sample.episodes:,}."
        return ""

    def misleading(self) -> str:
        """Return a warning if the run on show is unlike its seeds."""
        sample, result = self._seeds.sample(), progress.settled_result(self._run.timeline)
        if result is None or not sample.done or self._seeds.plays_median(self._run.current):
            return ""
        now = _figure(sample, result)
        if (before := _went_the_other_way(sample, self._seeds.earlier, result)) is not None:
            return f"This run went the other way, from {_figure(sample, before)} to {now}."
        if oddity := sample.oddity(result):
            return f"This run's {now} is unusually {'high' if oddity > 0 else 'low'}."
        return ""

    # Compare

    def on_the_boards(self) -> str:
        """Say which board's set-up does best, and what sets it apart from the next best."""
        samples = self._seeds.of_boards
        if not all(each.done for each in samples):
            return self._on_progress(samples)
        if not self._run.forked:
            return ""
        if len(set(samples)) == 1:
            return "The boards have one set-up." + self._advice(" Change the framed one.")
        sign = 1 if counts_steps(samples[0].scenario.world) else -1
        best, *others = sorted(dict.fromkeys(samples), key=lambda each: sign * each.mean)
        names = self._seeds.names(samples)
        titles = {sample: name.title for sample, name in zip(samples, names, strict=True)}
        if level := [titles[each] for each in others if not _differ(best, each)]:
            leaders = listed([titles[best], *level])
            if all(_same_results(best, each) for each in others):
                why = self._why_the_same(best, others[0])
                return f"{leaders} give the same results. {why}".strip()
            if not any(_differ(*pair) for pair in combinations([best, *others], 2)):
                return f"{SAMPLE_SEEDS} seeds cannot tell {leaders} apart."
            doubt = f"{SAMPLE_SEEDS} seeds cannot tell it from {listed(level)}"
            return f"{titles[best]} is ahead, but {doubt}."
        # In a user's world, a higher tally need not be better.
        unit = unit_of(best.scenario.world)
        judged = best.scenario.world_plugin.built_in or unit in ("steps", "reward")
        verdict = "does best" if judged else "is highest"
        set_ups = [each.scenario for each in samples]
        if len({(each.map, *map(each.value, each.world_settings)) for each in set_ups}) > 1:
            return f"{titles[best]} {verdict}, but the boards' tasks differ."
        if also_changed(best.scenario, others[0].scenario):
            return f"{titles[best]} {verdict}, but the boards differ in strategy too."
        learners = {plan.learner for each in set_ups for plan in each.agents}
        if MOST_BOARDS == len(learners) < len(best.scenario.learners):
            verdict += " of these"
        return f"{titles[best]} {verdict}. {idea_of(best, others[0])}".strip()

    def _why_the_same(self, sample: Sample, other: Sample) -> str:
        ours, theirs = sample.scenario, other.scenario
        earned = self._run.simulation.state.recent_episodes().earned
        unpaid = len(earned) and not pays_others(np.abs(earned).sum(axis=0))
        if unpaid and ours.weights(0) != theirs.weights(0) and ours.value("credit", 0) == "caused":
            return "No action here pays another agent: try the setting credit = all."
        return ""

    def _on_progress(self, samples: list[Sample]) -> str:
        if error := first_error(samples):
            return error
        if not self._seeds.wanted:
            offer = f" Press D to train this set-up on {SAMPLE_SEEDS} seeds."
            return "One run can mislead." + self._advice(offer)
        if self._view.caption is not None:  # An audience is not shown the work behind the scenes.
            return ""
        done = min(len(each.runs) for each in samples)
        if self._seeds.pending:
            return (
                f"This run stands in until a typical one is found: {done} of {SAMPLE_SEEDS} seeds."
            )
        return f"One run can mislead, so {SAMPLE_SEEDS} are training with other luck: {done} done."

    def _advice(self, words: str) -> str:
        """Return words that suggest a key or a click, unless this is a film, which has neither."""
        return words if self._view.caption is None else ""


def pays_others(earned: Floats) -> bool:
    """Say whether any agent earned something for another, given the amounts by earner and party."""
    if is_crowd(len(earned)):
        return bool(earned[:, OTHERS].any())
    return bool(np.count_nonzero(earned) > np.count_nonzero(earned.diagonal()))


def _went_the_other_way(
    sample: Sample, earlier: EarlierSetUp | None, result: float
) -> float | None:
    """Return the run's earlier result, if the run moved one way and its seeds the other."""
    if not earlier or earlier.result is None or not earlier.sample.done:
        return None
    change = sample.difference_from(earlier.sample)
    against = change.above(0) if result < earlier.result else change.below(0)
    visible = _figure(sample, result) != _figure(sample, earlier.result)
    return earlier.result if against and visible else None


def _figure(sample: Sample, value: float) -> str:
    return written(sample.scenario.world, value)


def _differ(sample: Sample, other: Sample) -> bool:
    change = sample.difference_from(other)
    return change.above(0) or change.below(0)


def _same_results(sample: Sample, other: Sample) -> bool:
    """Say whether two set-ups agree seed for seed, though the seeds differ from each other."""
    ours, theirs = ({run.seed: run.value for run in each.runs} for each in (sample, other))
    return ours == theirs and len(set(ours.values())) > 1
