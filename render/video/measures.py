"""Captions and conditions name what a run measures, as in `left.mean` or `a.now.delivered`.

A name is a board, then whose figure it is, then a period, and then what is measured. Only the
last part is needed. docs/reference/lessons.md lists them.
"""

import math
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from render.charts.measure import written
from render.charts.runs import learner_episodes
from render.seeds.progress import episodes_since_edit
from render.session import Session
from render.state.game import episode_so_far
from sim.engine.curves import EpisodeRows
from sim.engine.layout import AGENT_NAMES
from sim.experiments.analysis.groups import group_results
from sim.experiments.samples import Sample, SeedRun
from sim.history.set_ups import strategy_word
from sim.history.timeline import Timeline
from sim.inspection.replays.stretches import Stretch, gathering
from sim.plugins.failures import result_or_error
from sim.running.groups import present_groups
from sim.running.outcomes import describe_figure, group_mean, headline_of, tally_named
from sim.running.recording import field_taps
from sim.running.simulation import Simulation
from sim.support.errors import UserError, known_name
from sim.support.slicing import finish
from sim.worlds.contract.declarations import Tally

NOW, MEAN, TIMES, FIRST = _PERIODS = "now", "mean", "times", "first"
_PLAYERS = "you", "rival"
_IN_WORDS = {"you": "your", "rival": "the learner's", NOW: "latest"}
_IN_WORDS["unchanged"] = "episodes since the last change"
_SHARE = Tally("share", "share", share=True)


class RunFigure(NamedTuple):
    value: float  # NaN while it is not known
    text: str
    seeds: tuple[float, ...] | None = None  # for a mean over seeds, each seed's value in order


_UNKNOWN = RunFigure(math.nan, "…")
_VERDICTS: dict[bool | None, RunFigure] = {True: RunFigure(1, "yes"), False: RunFigure(0, "no")}
_VERDICTS[None] = RunFigure(math.nan, "cannot tell")


class _Whose(NamedTuple):
    agents: list[int] | None = None  # None stands for all of them together
    group: str = ""


def needs_seeds(name: str) -> bool:
    return MEAN in name.split(".")


def needs_a_game(name: str) -> bool:
    return name.split(".")[0] in _PLAYERS


def counts_events(name: str) -> bool:
    return not {TIMES, FIRST}.isdisjoint(name.split(".")[:-1])


def in_words(name: str) -> str:
    """Return a name for a student to read: `b.mean.own_coins` is "B's mean own coins"."""
    parts = (re.sub(r"^[a-z]$", lambda found: f"{found[0].upper()}'s", e) for e in name.split("."))
    return " ".join(_IN_WORDS.get(each, each.replace("_", " ")) for each in parts)


def measure(session: Session, name: str) -> RunFigure:
    """Return the figure with this name. Raise if no run of this kind has it."""
    *parts, what = name.split(".")
    run, seeds = session.run, session.seeds
    if len(parts) == 1 and parts[0] in _PLAYERS:
        return _of_the_game(session, parts[0], known_name("figure", what, ("reward", "result")))
    places = {"left": 0, "right": len(run.boards) - 1, "earlier": run.current}
    places |= {str(each + 1): each for each in range(len(run.boards))}
    board = parts.pop(0) if parts and parts[0] in places else ""
    period = parts.pop() if parts and parts[-1] in _PERIODS else ""
    number = places.get(board, run.current)
    timeline, shown = run.boards[number], session.player.shown(number)
    whose = _whose(shown, ".".join(parts), list(places))
    if what == MEAN and not (period or tally_named(shown.world, what)):
        period, what = MEAN, headline_of(shown.world).name
    if period == MEAN:
        earlier = seeds.earlier.sample if seeds.earlier else None
        sample = earlier if board == "earlier" else seeds.sample(number)
        return _over_seeds(sample, _tally(shown, what, whose), whose)
    if board == "earlier":
        raise UserError("the earlier set-up has only its seeds. Write earlier.mean.")
    if period in (TIMES, FIRST):
        return _of_events(timeline, session.slide.first_step, period, what, whose)
    if period == NOW:
        tally = _tally(shown, what)
        return _of_one_episode(tally, _of_episodes(tally, episode_so_far(shown), whose).value)
    return _of_the_run(session, number, what, whose)


def _whose(simulation: Simulation, who: str, boards: Sequence[str]) -> _Whose:
    if not who:
        return _Whose()
    letters = [each for each in AGENT_NAMES[: len(simulation.agents)] if each.isalpha()]
    scenario = simulation.scenario
    names = scenario.groups if scenario.is_crowd else tuple(scenario.strategies)
    groups = {word: name for name in names for word in (name, strategy_word(name))}
    who = known_name("part of a name", who, [*letters, *groups, *boards, *_PERIODS])
    if who in letters:
        return _Whose([letters.index(who)])
    if who not in groups:
        raise UserError("write the board, then whose it is, then the period: left.a.now.reward.")
    group, agents = groups[who], range(len(simulation.agents))
    if scenario.is_crowd:
        members = present_groups(simulation.state) == names.index(group)
        return _Whose(np.flatnonzero(members).tolist(), group)
    return _Whose([each for each in agents if simulation.strategy_name(each) == group], group)


def _tally(
    simulation: Simulation, what: str, whose: _Whose | None = None, others: Sequence[str] = ()
) -> Tally:
    """Return the tally with this name. `others` are further names that a hint may suggest."""
    if what == _SHARE.name and whose and whose.group:
        return _SHARE
    world = simulation.world
    names = ["reward", "steps", *(each.name for each in world.tallies), *others]
    if tally := tally_named(world, known_name("figure", what, dict.fromkeys(names))):
        return tally
    raise UserError(f"write {what} in small letters, and without an agent or a group before it.")


def _of_the_run(session: Session, number: int, what: str, whose: _Whose) -> RunFigure:
    timeline, shown = session.run.boards[number], session.player.shown(number)
    simulation, world = timeline.simulation, shown.world
    by_learner = session.view.is_presentation  # Count episodes as the layout's curve does.
    counts = {
        "episodes": lambda: learner_episodes(simulation) if by_learner else simulation.episodes,
        "steps": lambda: world.episode_step,
        "unchanged": lambda: episodes_since_edit(timeline),
    }
    gauges = [each.name for each in world.gauges]
    if what in gauges and not tally_named(world, what):
        if whose.agents is None or whose.group:
            raise UserError(f"{what} belongs to one agent. Write a.{what}.")
        return _count(shown.agents[what][whose.agents[0]])
    if whose.agents is None:
        if what in counts:
            return _count(counts[what]())
        if what == "result":
            if not world.over:
                return _UNKNOWN
            value = group_mean(headline_of(world), episode_so_far(shown))
            return RunFigure(value, str(result_or_error(world.name, world.describe_episode)))
        if what == "dilemma":
            found = session.dilemma.shown
            return _VERDICTS[found.dilemma.verdict] if found and found.answer else _UNKNOWN
    tally = _tally(shown, what, whose, [*counts, *gauges, MEAN, "result", "dilemma"])
    if tally is _SHARE:
        return _figure(tally, len(whose.agents or ()) / len(simulation.agents))
    if whose.group and simulation.scenario.is_crowd:  # Its members may have changed meanwhile.
        _check_for_groups(tally)
        result = group_results(simulation.state).get(whose.group)
        return _UNKNOWN if not result or result.reward is None else _figure(tally, result.reward)
    recent = simulation.state.recent_episodes()
    return _of_episodes(tally, recent, whose) if len(recent.steps) else _UNKNOWN


def _check_for_groups(tally: Tally) -> None:
    if tally.name not in ("reward", _SHARE.name):
        raise UserError("a crowd's group has only its reward and its share. Write one of those.")


def _of_episodes(tally: Tally, rows: EpisodeRows, whose: _Whose) -> RunFigure:
    """Return the mean over some episodes: of all agents together, or of one of `whose`."""
    if whose.agents is None or tally.name == "steps":
        return _figure(tally, group_mean(tally, rows))
    if not whose.agents:
        return _UNKNOWN
    own = rows.parts(tally.name)[:, whose.agents]
    whole = rows.parts(tally.per)[:, whose.agents].sum() if tally.per else own.size
    return _figure(tally, float(own.sum() / whole) if whole else 0.0)


def _over_seeds(sample: Sample | None, tally: Tally, whose: _Whose) -> RunFigure:
    if sample is None:
        return RunFigure(math.nan, "", ())
    if whose.group and sample.scenario.is_crowd:
        _check_for_groups(tally)
    if not sample.done:
        return _UNKNOWN._replace(seeds=())
    runs, world = sorted(sample.runs, key=lambda run: run.seed), sample.scenario.world
    if tally == headline_of(world) and whose.agents is None:
        return RunFigure(sample.mean, written(world, sample.mean), tuple(e.value for e in runs))
    values = tuple(_of_a_seed(each, tally, whose) for each in runs)
    return _figure(tally, float(np.mean(values)))._replace(seeds=values)


def _of_a_seed(run: SeedRun, tally: Tally, whose: _Whose) -> float:
    count = len(run.rewards)
    if whose.group and run.groups:
        size, reward, _ = run.groups.get(whose.group, (0, None, 0))
        return size / count if tally is _SHARE else math.nan if reward is None else reward
    if tally is _SHARE:
        return len(whose.agents or ()) / count
    tallies = {name: each[None] for name, each in run.tallies.items()}
    steps = np.array([math.nan])  # A seed keeps this only where it is the main measure.
    row = EpisodeRows(np.ones(1, int), steps, run.rewards[None], tallies, run.earned[None])
    return _of_episodes(tally, row, whose).value


def _of_events(timeline: Timeline, start: int, period: str, what: str, whose: _Whose) -> RunFigure:
    """Count an event since the scene began, or say in which of the scene's steps it first came."""
    bits = {each.name: bit for bit, each in timeline.simulation.world.event_bits().items()}
    bit, happened = bits[known_name("event", what, bits)], np.zeros((0, 1), bool)
    if timeline.step > start:
        stretch, taps = Stretch(start, timeline.step), partial(field_taps, agents="events")
        events = finish(gathering(timeline, stretch, taps, lambda seen: seen))["events"]
        happened = (events if whose.agents is None else events[:, whose.agents]) & bit != 0
    if period == TIMES:
        return _count(happened.sum())
    steps = np.flatnonzero(happened.any(axis=1))
    return _count(steps[0] + 1) if len(steps) else RunFigure(math.inf, "never")


def _of_the_game(session: Session, player: str, what: str) -> RunFigure:
    game, world = session.steering.game, session.simulation.world
    result = game and game.over and (game.yours if player == "you" else game.learners)
    if not result:
        return _UNKNOWN
    if what == "reward":
        return _of_one_episode(_tally(session.simulation, what), result.reward)
    return _of_one_episode(headline_of(world), result.group)


def _figure(tally: Tally, value: float) -> RunFigure:
    return _UNKNOWN if math.isnan(value) else RunFigure(value, describe_figure(tally, value))


def _of_one_episode(tally: Tally, value: float) -> RunFigure:
    """Return a figure that is no mean, so that a whole number needs no decimal."""
    figure = _figure(tally, value)
    return figure._replace(text=figure.text.removesuffix(".0"))


def _count(number: float) -> RunFigure:
    return RunFigure(int(number), f"{int(number):,}")
