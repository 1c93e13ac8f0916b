"""A verdict says in a line what the seeds show, and whether the run on show is like them."""

from itertools import combinations

import numpy as np

from render.session.seeds import (
    Earlier,
    episodes_to_go,
    episodes_under_old_habits,
    learner_episodes,
    settled_result,
    trained_like_seeds,
)
from render.session.session import Session, is_untrained
from render.session.view import COMPARE
from render.worlds.built_in import look_of
from sim.engine.curves import Floats
from sim.experiments.samples import SAMPLE_SEEDS, Sample
from sim.history.comparison import MOST_BOARDS
from sim.history.set_ups import Name
from sim.inspection.wording import counted, listed
from sim.running.headline import describe_figure, headline_of
from sim.running.simulation import Simulation
from sim.strategies.weights import stance_of


def figure(sample: Sample, value: float, *, signed: bool = False) -> str:
    return describe_figure(headline_of(sample.scenario.world), value, signed=signed)


def unit(sample: Sample) -> str:
    world = sample.scenario.world
    return look_of(type(world)).unit(world)


def fewer_is_better(sample: Sample) -> bool:
    return sample.scenario.world.headline == "steps"


def board_names(session: Session) -> list[Name]:
    """Name the boards by their set-ups, and those that share one by their seeds or numbers."""
    names = session.seeds.names(session.seeds.of_boards)
    seeds = [board.simulation.seed for board in session.run.boards]
    told = []
    for number, name in enumerate(names):
        twins = [seed for seed, other in zip(seeds, names, strict=True) if other == name]
        mark = f"seed {seeds[number]}" if twins.count(seeds[number]) == 1 else f"#{number + 1}"
        told.append(name._replace(title=f"{name.title}, {mark}") if twins[1:] else name)
    return told


def revealed(session: Session, number: int) -> int | None:
    """Return how many episodes of a board's seeds to show, or None for all of them.

    In a time-lapse and in a film, the seeds learn along with the run.
    """
    simulation = session.run.boards[number].simulation
    opening = session.awaited and session.awaited.opening is not None
    if not (opening or session.player.lapse or session.view.caption is not None):
        return None
    # A typical episode lies a little way back from the end.
    slack = 0 if session.player.lapse else len(simulation.state.recent)
    learned = learner_episodes(simulation)
    return learned if learned == 0 or episodes_to_go(simulation) > slack else None


def pays_others(earned: Floats) -> bool:
    return bool(np.count_nonzero(earned) > np.count_nonzero(earned.diagonal()))


def describe_seed(session: Session, number: int) -> str:
    board, seeds = session.run.boards[number], session.seeds
    seed, training = f"seed {board.simulation.seed}", session.player.training
    if not training and session.view.layout == COMPARE:
        if _all_untrained(board.simulation):
            return f"{seed}, untrained"
        if (since := episodes_under_old_habits(board)) is not None:
            return f"{seed}, {'just changed' if since else 'not retrained'}"
    on_the_way = training and episodes_to_go(session.simulation) and seeds.plays_typical(number)
    return f"median {seed}" if on_the_way or seeds.shows_typical(number) else seed


def _all_untrained(simulation: Simulation) -> bool:
    return all(is_untrained(simulation, agent) for agent in range(len(simulation.agents)))


def on_the_change(session: Session) -> str:
    """Say what the present set-up comes to, beside the one before it."""
    seeds = session.seeds
    if session.player.lapse:
        return "They are training. The lines are the routes of their latest episodes."
    if _all_untrained(session.simulation):
        return "They are untrained: this is their first episode."
    sample, earlier = seeds.sample(), seeds.earlier
    if not sample.done:
        return _on_progress(session, [sample])
    if revealed(session, session.run.current) is not None:
        return ""
    name = seeds.names(seeds.on_show)[-1]
    title = name.title if earlier else ", ".join(filter(None, name))
    words = f"{title}: {figure(sample, sample.mean)} {unit(sample)}"
    if earlier and earlier.sample.done:
        change = sample.difference_from(earlier.sample)
        way = "up" if change.above(0) else "down" if change.below(0) else "not clearly different"
        words += f", {way} from {figure(sample, earlier.sample.mean)},"
        if _give_the_same_runs(sample, earlier.sample):
            why = _why_the_same(session, sample, earlier.sample)
            return f"{title} changes no seed's result. {why}".strip()
    cue = " (fewer is better)" * (fewer_is_better(sample) and earlier is not None)
    return f"{words} over {SAMPLE_SEEDS} seeds{cue}. {on_this_run(session)}".strip()


def on_this_run(session: Session) -> str:
    """Say so if the run on show is the typical one, or would mislead."""
    sample, episodes = session.seeds.sample(), learner_episodes(session.simulation)
    if (since := episodes_under_old_habits(session.timeline)) is not None:
        had = f"had only {counted(since, 'episode')}" if since else "not trained"
        return f"This run has {had} since the change."
    if warning := misleading(session):
        return warning
    if session.seeds.shows_typical(session.run.current):
        if episodes == sample.episodes:
            return "This run is their median."
        return f"At episode {sample.episodes:,}, this seed is their median."
    if not trained_like_seeds(session.simulation) and episodes != sample.episodes:
        return (
            f"This run has had {counted(episodes, 'episode')}, against their {sample.episodes:,}."
        )
    return ""


def misleading(session: Session) -> str:
    sample, result = session.seeds.sample(), settled_result(session.timeline)
    if result is None or not sample.done or session.seeds.plays_typical(session.run.current):
        return ""
    if (before := _went_the_other_way(sample, session.seeds.earlier, result)) is not None:
        was, now = figure(sample, before), figure(sample, result)
        return f"This run went the other way, from {was} to {now}."
    if oddity := sample.oddity(result):
        return (
            f"This run's {figure(sample, result)} is unusually {'high' if oddity > 0 else 'low'}."
        )
    return ""


def _went_the_other_way(sample: Sample, earlier: Earlier | None, result: float) -> float | None:
    if not earlier or earlier.result is None or not earlier.sample.done:
        return None
    change = sample.difference_from(earlier.sample)
    against = change.above(0) if result < earlier.result else change.below(0)
    shows = figure(sample, result) != figure(sample, earlier.result)
    return earlier.result if against and shows else None


def on_the_boards(session: Session) -> str:
    """Say which board's set-up does best, and what it does that the next does not."""
    samples = session.seeds.of_boards
    if not all(each.done for each in samples):
        return _on_progress(session, samples)
    if len(set(samples)) == 1:
        return (
            "The boards have one set-up."
            + " Change the framed one." * (session.view.caption is None)
        ) * session.run.forked
    sign = 1 if fewer_is_better(samples[0]) else -1
    best, *others = sorted(dict.fromkeys(samples), key=lambda each: sign * each.mean)
    names = dict(zip(samples, session.seeds.names(samples), strict=True))
    if level := [each for each in others if not _differ(best, each)]:
        leaders = listed(names[each].title for each in (best, *level))
        if all(_give_the_same_runs(best, each) for each in others):
            why = _why_the_same(session, best, others[0])
            return f"{leaders} give the same results. {why}".strip()
        if not any(_differ(*pair) for pair in combinations([best, *others], 2)):
            return f"{SAMPLE_SEEDS} seeds cannot tell {leaders} apart."
        rivals = listed(names[each].title for each in level)
        return (
            f"{names[best].title} is ahead, but {SAMPLE_SEEDS} seeds cannot tell it from {rivals}."
        )
    # More of a user's tally need not be better.
    judged = best.scenario.world_plugin.built_in or unit(best) in ("steps", "reward")
    tasks = {(e.scenario.map, *map(e.scenario.value, e.scenario.world_settings)) for e in samples}
    verdict = "does best" if judged else "is highest"
    if len(tasks) > 1:
        return f"{names[best].title} {verdict}, but the boards' tasks differ."
    learners = {plan.learner for each in samples for plan in each.scenario.agents}
    verdict += " of these" * (MOST_BOARDS == len(learners) < len(best.scenario.learners))
    return f"{names[best].title} {verdict}. {idea_of(best, others[0])}".strip()


def _differ(sample: Sample, other: Sample) -> bool:
    change = sample.difference_from(other)
    return change.above(0) or change.below(0)


def _give_the_same_runs(sample: Sample, other: Sample) -> bool:
    ours, theirs = ({run.seed: run.value for run in each.runs} for each in (sample, other))
    return ours == theirs and len(set(ours.values())) > 1


def _why_the_same(session: Session, sample: Sample, other: Sample) -> str:
    ours, theirs = sample.scenario, other.scenario
    earned = session.simulation.state.recent_episodes().earned
    unpaid = len(earned) and not pays_others(np.abs(earned).sum(axis=0))
    if unpaid and ours.weights(0) != theirs.weights(0) and ours.value("credit", 0) == "caused":
        return "No action here pays another agent: try the setting credit = all."
    return ""


def idea_of(sample: Sample, other: Sample | None = None) -> str:
    """Say what sets a set-up apart from another: its learner, or else its strategy."""
    own, plans = sample.scenario, sample.scenario.agents
    learners = {plan.learner for plan in plans}
    if not other or learners != {plan.learner for plan in other.scenario.agents}:
        return own.learners[plans[0].learner].idea if len(learners) == 1 else ""
    names = {own.strategy_name(agent) for agent in range(len(plans))}
    if len(names) > 1 or names == {other.scenario.strategy_name(0)}:
        return ""
    if plans[0].adaptation:
        return own.strategies[plans[0].adaptation].idea
    mine, theirs = stance = stance_of(own.weights(0), 0)
    if stance.weights(0, len(plans)) != own.weights(0):
        return ""  # it counts some of the others more than the rest
    if mine == 1 and theirs in (0, 1):
        return (
            "Each counts the others' rewards as its own."
            if theirs
            else "Each counts only its own reward."
        )
    return f"Each counts its own reward × {mine:.2g}, and the others' × {theirs:.2g}.".replace(
        "-", "−"
    )


def _on_progress(session: Session, samples: list[Sample]) -> str:
    if error := next((each.error for each in samples if each.error), ""):
        return error
    if not session.seeds.wanted:
        offer = f" D trains this set-up on {SAMPLE_SEEDS} seeds." * (session.view.caption is None)
        return f"One run can mislead.{offer}"
    return (
        f"Training {SAMPLE_SEEDS} seeds: the same set-up with other luck, as one run can mislead."
    )
