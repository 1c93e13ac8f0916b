"""A film closes in on one agent of an episode. These rules choose it, from what the run did."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render.state.view import describe_board
from render.video.shots import Shot
from render.worlds.built_in import look_of
from sim.engine.layout import AGENT_NAMES, agent_label
from sim.history.comparison import Comparison
from sim.history.set_ups import strategy_word_of
from sim.inspection.questions.no_return import finding_no_return
from sim.inspection.replays.rescuers import Rescuers
from sim.inspection.replays.sandbox import runs_down
from sim.inspection.replays.stretches import Stretch
from sim.running import edits
from sim.running.edits import Edit
from sim.running.outcomes import play_outcome
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.support.slicing import Job
from sim.worlds.contract.building import AnyWorld

_STRANDED = "stranded"
_VITAL = _STRANDED, "grove-stripped", "charged"  # These events decide whether work can go on.
_SUPPLIES = "charger", "apple"  # the things that those events are about
_LEAD, _LONG_LEAD = 10, 32  # steps that are shown, up to the event
_EARNED = "reward so far: {earned}"
_SMALL_MAP = 6  # With no more rows than this, the agents are large already.
_MOST_STEPS = 1000  # of an episode, that are searched


class CloseUp(NamedTuple):
    caption: str
    steps: Stretch
    shot: Shot


class _Episode(NamedTuple):
    """These arrays have a row for each step, and a column for each agent."""

    start: int  # the step of the run before the first row
    last: Simulation
    events: NDArray[Any]
    rewards: NDArray[Any]  # what the agent got
    caused: NDArray[Any]  # how much reward its action gave to anyone, or took away

    @property
    def span(self) -> str:
        """Say which steps a count is of. They may be only a part of their episode."""
        world, count = self.last.world, len(self.events)
        whole = world.over and world.episode_step == count
        return "in that episode" if whole else f"in {counted(count, 'step')}"

    def up_to(self, row: int, lead: int = _LEAD) -> Stretch:
        """Return steps that end with a row's, so that the picture holds on what happened there."""
        return Stretch(self.start + max(row + 1 - lead, 0), self.start + row + 1)


def finding_close_ups(run: Comparison, steps: Stretch) -> Job[list[CloseUp]]:
    """Return the close-ups of the episode that these steps begin with, the most telling first."""
    yield from run.seeking(steps.start)
    board, rows = run.timeline.fork(), []
    layout = board.simulation.scenario.map
    for _ in range(min(steps.end - steps.start, _MOST_STEPS)):
        board.advance(1)
        if board.simulation.scenario.map != layout:
            return []
        agents = board.simulation.agents
        rows.append((agents["events"].copy(), agents["reward"].copy(), abs(agents["paid"]).sum(1)))
        yield 0.0
        if board.simulation.world.over:
            break
    if not rows:
        return []
    episode = _Episode(steps.start, board.simulation, *map(np.array, zip(*rows, strict=True)))
    found = _one_of_a_crowd(episode) or _near_goal(episode)
    found = found or (yield from _finding_doom(run, episode)) or _main_events(episode)
    where = f" on {describe_board(run.current, len(run.boards))}" if run.forked else ""
    return [each._replace(caption=f"Up close{where}: {each.caption}") for each in found]


def shot_of_edits(made: Sequence[Edit]) -> Shot:
    """Look at the agent that a person steered, or else at the first thing that they touched."""
    for edit in sorted(made, key=lambda each: not isinstance(each, edits.Steer)):
        if isinstance(edit, edits.Put | edits.Remove):
            return _on("{},{}".format(*edit.cell))
        if isinstance(edit, edits.Steer | edits.Move | edits.SetGauge):
            name = AGENT_NAMES[edit.agents[0]]
            if isinstance(edit, edits.SetGauge):
                return _on(name, f"{edit.name} {{{edit.name}}}")
            return _on(name)
    return Shot()


def shot_of_outcome(simulation: Simulation) -> Shot:
    """Light the agent that has a goal to yield, if the outcome episode has one."""
    world = play_outcome(simulation).world
    yielded, took = look_of(type(world)).contested(world)
    return Shot(spotlight=tuple(AGENT_NAMES[each] for each in (yielded or took)[:1]))


def _on(name: str, label: str = "") -> Shot:
    return Shot(follow=name, spotlight=(name,), label=label)


def _one_of_a_crowd(episode: _Episode) -> list[CloseUp]:
    """Follow the agent with the median reward, up to its best step."""
    world = episode.last.world
    if not world.is_crowd:
        return []
    agent = int(np.argsort(episode.rewards.sum(axis=0), kind="stable")[world.agent_count // 2])
    own, noun = episode.rewards[:, agent], look_of(type(world)).agents_noun
    best = int(own.argmax()) if own.max() > 0 else 0
    steps = episode.up_to(max(best, min(_LONG_LEAD, len(own)) - 1), _LONG_LEAD)
    who = f"{agent_label(agent)}, {strategy_word_of(episode.last, agent)},"
    caption = f"{who} has the median reward of the {world.agent_count:,} {noun} {episode.span}."
    return [CloseUp(caption, steps, _on(AGENT_NAMES[agent], _EARNED))]


def _near_goal(episode: _Episode) -> list[CloseUp]:
    world = episode.last.world
    yielded, took = look_of(type(world)).contested(world)
    if not (yielded or took):
        return []
    agent, verb = (yielded or took)[0], "yields" if yielded else "takes"
    name, end = AGENT_NAMES[agent], episode.start + min(len(episode.events), _LONG_LEAD)
    follow = name if world.row_count > _SMALL_MAP else ""
    shot = Shot(follow=follow, spotlight=(name, "goal"), label=f"{verb} the near goal")
    caption = f"{agent_label(agent)} {verb} the near goal."
    return [CloseUp(caption, Stretch(episode.start, end), shot)]


def _main_events(episode: _Episode) -> list[CloseUp]:
    """Show the first loss or else recharging, and the kind of event that moved the most reward."""
    world = episode.last.world
    kinds = {each: episode.events & bit != 0 for bit, each in world.event_bits().items()}
    moved = {e: episode.caused[kinds[e]].sum() for e in world.events if e.stops and not e.failure}
    vital = [e for name in _VITAL for e in world.events if e.name == name and kinds[e].any()]
    main = [max(moved, key=moved.__getitem__)] if any(moved.values()) else []
    found = []
    for event in dict.fromkeys(vital[:1] + main):
        row, agent = np.argwhere(kinds[event])[0].tolist()
        caption, own = f"{agent_label(agent)} {event.words}.", kinds[event][row:, agent]
        if event in vital:
            more = int(own[1:_LEAD].cumprod().sum())  # Charging goes on for some steps.
            steps, shot = episode.up_to(row + more, _LEAD + more), _on_upkeep(world, agent)
        else:
            steps, shot = episode.up_to(row), _on(AGENT_NAMES[agent], _EARNED)
            caption += f" It did so {own.sum():,} times {episode.span}." if own[1:].any() else ""
        found.append(CloseUp(caption, steps, shot))
    return found


def _on_upkeep(world: AnyWorld, agent: int) -> Shot:
    """Follow an agent with its gauge, and light the things that keep it going."""
    gauge = world.gauges[0].name if world.gauges else ""
    shot = _on(AGENT_NAMES[agent], f"{gauge} {{{gauge}}}" if gauge else _EARNED)
    things = [each.name for each in world.legend if each.name in _SUPPLIES]
    return replace(shot, spotlight=(*shot.spotlight, *things))


def _finding_doom(run: Comparison, episode: _Episode) -> Job[list[CloseUp]]:
    """Where robots must recharge, show the first to strand at its point of no return, and after."""
    world = episode.last.world
    bits = sum(bit for bit, each in world.event_bits().items() if each.name == _STRANDED)
    if not (runs_down(world) and (episode.events & bits).any()):
        return []
    row, agent = np.argwhere(episode.events & bits)[0].tolist()
    yield from run.seeking(stranding := episode.start + row + 1)
    found = yield from finding_no_return(run.timeline, agent, Rescuers())
    if found.step is None or not episode.start < found.step < stranding:
        return []
    shot, later = _on_upkeep(world, agent), counted(stranding - found.step, "step")
    doom = episode.up_to(found.step - episode.start - 1)
    return [
        CloseUp(f"the point of no return. {found.headline}", doom, shot),
        CloseUp(f"{later} later, {found.agent} is stranded.", Stretch(found.step, stranding), shot),
    ]
