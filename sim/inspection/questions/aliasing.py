"""Where else has an agent met this state, and is the state worth the same in each cell?

A table cannot tell apart two cells that give the same state. This is called aliasing.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim.engine import grid
from sim.engine.curves import Floats
from sim.engine.layout import MIXED_REWARD, RATE, TARGET
from sim.history.timeline import Timeline
from sim.inspection.present.choices import chosen_states
from sim.inspection.replays.stretches import EpisodeRange, recent_episodes, replaying_episodes
from sim.inspection.replays.visits import VisitFinder, surviving_shares
from sim.inspection.wording import Printed, columns, episode_range, figure
from sim.running.addresses import Address
from sim.running.recording import Columns
from sim.running.simulation import Simulation
from sim.support.errors import UserError, counted
from sim.support.slicing import Job
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position

_USUAL_EPISODES = 1000
_FEWEST_UPDATES = 3  # that a cell needs before the sentence may name it
_PRINTED_PLACES = 12


@dataclass(frozen=True)
class Place:
    """What happened in one cell when the state was met there."""

    cell: Position
    met: int  # how many choices were made there in this state
    updates: int  # how many of those updated the action in question
    target: float | None  # the mean target of those updates
    error: float | None  # the standard error of that mean
    reward: float | None  # their mean reward
    share: float  # how much of the final value came from this cell's updates
    event: str  # the world's events that came with most of those updates


@dataclass(frozen=True)
class Aliasing(Printed):
    """The cells in which a table met one state, and what one action was worth in each."""

    table: str
    action: str
    episodes: EpisodeRange
    places: list[Place]  # the most often met first
    sentence: str  # empty, unless the state is worth far more in one cell than in another
    source: str  # says which cell most of the value came from, if there is a sentence
    contrast: tuple[Place, ...] = ()  # the two places that the sentence names

    def __str__(self) -> str:
        rows = (
            [at.cell, at.met, at.updates, at.target, at.reward, f"{at.share:.0%}", at.event]
            for at in self.places[:_PRINTED_PLACES]
        )
        header = "cell", "met", "updates", "aimed at", "paid", "of the value", "there it"
        lines = [
            f"Table “{self.table}” met this state in {counted(len(self.places), 'cell')} in "
            f"{episode_range(*self.episodes)}. Its updates of “{self.action}”:",
            columns(header, rows, left=(0, 6)),
            f"{self.sentence} {self.source}".strip(),
        ]
        return "\n".join(filter(None, lines))


def usual_episodes(simulation: Simulation) -> EpisodeRange:
    """Return the later half of the run, up to a limit. Early targets are low in every cell."""
    return recent_episodes(simulation, min(_USUAL_EPISODES, (simulation.episode + 1) // 2))


def finding_choice_aliasing(
    timeline: Timeline,
    agent: int,
    table: str | None = None,
    action: int | None = None,
    episodes: EpisodeRange | None = None,
) -> Job[Aliasing]:
    """Ask about the state of the agent's last choice. By default, the action is the one taken."""
    simulation = timeline.simulation
    state, body = chosen_states(simulation, agent, table)[0], simulation.agents[agent]
    action = body.action if action is None else action
    episodes = episodes or usual_episodes(simulation)
    return finding_aliasing(timeline, state, action, episodes, grid.position(body.cell_before))


def finding_aliasing(
    timeline: Timeline, state: Address, action: int, episodes: EpisodeRange, here: Position | None
) -> Job[Aliasing]:
    """Find the cells in which a state was met. The sentence names `here` if possible."""
    simulation, counter = timeline.simulation, _VisitCounter(state, action)
    if simulation.world.setting("new_maps"):
        raise UserError("This does not apply to new maps, where a cell is another each episode.")
    table, taps = state.table_name(simulation), counter.finder.taps
    world, name = simulation.world, simulation.world.action_names[action]
    yield from replaying_episodes(timeline, episodes, taps, counter.take)
    places = list(counter.places(world))
    if not (pair := _contrast(places, here)):
        return Aliasing(table, name, episodes, places, "", "")
    first, second = (cell_name(world, each.cell) for each in pair)
    worths = [figure(each.target or 0.0) for each in pair]
    main = max(places, key=lambda each: each.share)
    sentence = (
        f"This table cannot tell {first}, which teaches that “{name}” is worth {worths[0]}, "
        f"from {second}, which teaches {worths[1]}."
    )
    why = f", where it {main.event}" if main.event else ""
    source = f"{main.share:.0%} of the value came from {main.cell}{why}."
    return Aliasing(table, name, episodes, places, sentence, source, pair)


class _VisitCounter:
    """Sums up the visits to one state, cell by cell."""

    def __init__(self, state: Address, action: int) -> None:
        self.finder, self._action = VisitFinder(state), action
        self._met = Counter[int]()
        # A cell's updates: their count, and their sums of targets, squared targets and rewards.
        self._sums = defaultdict[int, Floats](lambda: np.zeros(4))
        self._left = defaultdict[int, float](float)  # how much of the targets the value still has
        self._events = defaultdict[int, Counter[int]](Counter)

    def take(self, simulation: Simulation, seen: Columns) -> None:
        visits = self.finder.visits_in(simulation, seen)
        self._met.update(visits.cells.tolist())
        found = visits.updating(self._action)
        rates, targets = found.updates[:, RATE], found.updates[:, TARGET]
        weights = surviving_shares(rates)
        for cell in self._left:
            self._left[cell] *= weights[0]
        cells, groups = np.unique(found.cells, return_inverse=True)
        parts = None, targets, targets**2, found.updates[:, MIXED_REWARD]  # None gives the count.
        totals = np.column_stack([np.bincount(groups, each) for each in parts])
        lefts = np.bincount(groups, weights[1:] * rates * targets).tolist()
        for cell, sums, left in zip(cells.tolist(), totals, lefts, strict=True):
            self._sums[cell] += sums
            self._left[cell] += left
        pairs = Counter(zip(found.cells.tolist(), found.events.tolist(), strict=True))
        for (cell, events), count in pairs.items():
            self._events[cell][events] += count

    def places(self, world: AnyWorld) -> Iterator[Place]:
        whole = sum(map(abs, self._left.values())) or 1.0
        for cell, met in self._met.most_common():
            if not (count := int(self._sums[cell][0])):
                yield Place(grid.position(cell), met, 0, None, None, None, 0.0, "")
                continue
            _, target, square, reward = (self._sums[cell] / count).tolist()
            error = math.sqrt(max(square - target**2, 0.0) / max(count - 1, 1))
            usual = " and ".join(
                event.words
                for bit, event in world.event_bits().items()
                if event in world.events
                and 2 * sum(n for events, n in self._events[cell].items() if events & bit) > count
            )
            share = float(abs(self._left[cell]) / whole)
            yield Place(grid.position(cell), met, count, target, error, reward, share, usual)


def _contrast(places: list[Place], here: Position | None) -> tuple[Place, Place] | None:
    """Return two cells of very different worth, or None. The first is `here` if possible.

    Their means must differ by over half of the larger, and by over three standard errors.
    """

    def gap(first: Place, second: Place) -> float:
        one, other = first.target or 0.0, second.target or 0.0
        chance = 3 * math.hypot(first.error or 0.0, second.error or 0.0)
        clear = abs(one - other) > max(abs(one) / 2, abs(other) / 2, chance)
        return abs(one - other) if clear else 0.0

    known = [each for each in places if each.updates >= _FEWEST_UPDATES]
    lowest = sorted(known, key=lambda each: each.target or 0.0)[:1]
    for first in *(each for each in known if each.cell == here), *lowest:
        # The cell that gave most of the value explains more than the most extreme cell does.
        if others := [each for each in known if gap(first, each)]:
            return first, max(others, key=lambda each: (round(each.share, 2), gap(first, each)))
    return None


def cell_name(world: AnyWorld, cell: Position) -> str:
    """Name a cell by the thing that the map has there, if any."""
    there = (each for each in world.legend if cell in world.layout.find_each(each.characters))
    return next((f"the {thing.name} at {cell}" for thing in there), str(cell))
