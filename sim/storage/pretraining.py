"""Trains the networks that come with the program, and writes them as saved runs.

    python -m sim.storage.pretraining [WORLD…]

One network takes turns on many kinds of random map, and its agents draw their strategies by lot for
each episode. So it learns to cope with any map, and to heed its weights.
"""

import sys
from collections.abc import Mapping, Sequence
from random import Random
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from sim.compiling.primitives import write_setting
from sim.engine.layout import NONE
from sim.history.timeline import Timeline
from sim.learners.contract.arrays import SHARED, Arrays
from sim.learners.contract.inputs import WEIGHT_LEVELS
from sim.plugins.built_in import WORLDS
from sim.running.learner_arrays import ArraysKey
from sim.running.simulation import FOREVER, Simulation
from sim.running.state import set_weights
from sim.running.transfer import started_from
from sim.scenarios.maps.random_maps import map_options, random_scenario
from sim.scenarios.pretrained import LEARNER, pretrained_path
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import PRETRAINED
from sim.storage.saved_runs import save_run
from sim.strategies.weights import MUTUALISM, SELFISH, STRATEGIES, Stance
from sim.support.errors import known_name
from sim.support.settings import Value

Item = TypeVar("Item")


class MapKind(NamedTuple):
    """One kind of random map to train on."""

    share: int  # of the episodes
    counts: Sequence[int]  # rows, columns, agents, walls, and then the world's things
    settings: Mapping[str, Value] = MappingProxyType({})


class Recipe(NamedTuple):
    world: str
    episodes: int
    gammas: tuple[float, float]  # at first, and from half way on
    kinds: Sequence[MapKind]
    rate: float = 0.001  # at first; it falls to 0
    seed: int = 0


# Trash comes back, but slowly, so that values are much like those of a map where it does not.
_SHIFT: dict[str, Value] = {"regrow": 0.006, "max_steps": 250}
RECIPES = [
    Recipe(
        "goals",
        200_000,
        (0.9, 0.9),
        [
            MapKind(6, (4, 7, 2, 0, 0), {"max_steps": 17}),
            MapKind(1, (8, 8, 1, 12, 0), {"max_steps": 22}),
            MapKind(3, (7, 7, 4, 5, 0), {"max_steps": 20}),
            MapKind(2, (9, 9, 2, 12, 2), {"max_steps": 24}),
            MapKind(1, (12, 12, 8, 12, 0), {"max_steps": 30}),
            MapKind(2, (20, 20, 3, 30, 0), {"max_steps": 46}),
        ],
        rate=0.002,
    ),
    Recipe(
        "garbage",
        120_000,
        (0.97, 0.991),
        [
            MapKind(10, (9, 9, 2, 4, 11, 1)),
            MapKind(6, (9, 9, 2, 4, 11, 1), _SHIFT),
            MapKind(3, (9, 9, 2, 16, 11, 1)),
            MapKind(1, (6, 6, 1, 3, 5, 1)),
            MapKind(1, (12, 12, 3, 15, 20, 2)),
            MapKind(1, (16, 16, 6, 20, 36, 3)),
        ],
    ),
    Recipe(
        "coins",
        30_000,
        (0.9, 0.9),
        [
            MapKind(8, (5, 5, 2, 0)),
            MapKind(1, (6, 6, 1, 5)),
            MapKind(3, (8, 8, 2, 10)),
            MapKind(2, (7, 7, 4, 3)),
            MapKind(1, (10, 10, 8, 8)),
            MapKind(2, (18, 18, 2, 25)),
        ],
    ),
    Recipe(
        "commons",
        20_000,
        (0.97, 0.99),
        [
            MapKind(8, (9, 11, 4, 0, 20)),
            MapKind(2, (7, 7, 1, 3, 10)),
            MapKind(3, (9, 9, 2, 10, 15)),
            MapKind(1, (16, 16, 8, 15, 45)),
        ],
    ),
]
_NETWORK = ArraysKey(LEARNER, SHARED, NONE)
# The three strategies that people try first come up most often.
_COMMON = [STRATEGIES[name] for name in (MUTUALISM,) * 4 + (SELFISH,) * 2 + ("altruism",)]
_ALL = [Stance(own, others) for own in WEIGHT_LEVELS for others in WEIGHT_LEVELS]
_COMMON_SHARE, _MIXED_SHARE = 0.75, 0.5
_FIRST_EPSILON, _LEAST_EPSILON, _EXPLORING_SHARE = 0.5, 0.02, 0.3
# The rate is so small that going on with one map and one strategy spoils nothing.
_AFTERWARDS: dict[str, Value] = {"epsilon": 0.01, "network_rate": 1e-6}


def trained_network(recipe: Recipe) -> Arrays:
    random, runs = Random(recipe.seed), list[Simulation]()
    for number, kind in enumerate(recipe.kinds):
        counts = dict(zip(map_options(WORLDS[recipe.world]), kind.counts, strict=True))
        scenario = random_scenario(recipe.world, **counts).with_learners(LEARNER)
        scenario = scenario.with_assignments({**kind.settings, "new_maps": True})
        runs += [run := Simulation(scenario, 1000 * recipe.seed + number)] * kind.share
        run.state.arrays[_NETWORK] = runs[0].state.arrays[_NETWORK]
    first_gamma, last_gamma = recipe.gammas
    for episode in range(recipe.episodes):
        done = episode / recipe.episodes
        settings = {
            "epsilon": max(_FIRST_EPSILON * (1 - done / _EXPLORING_SHARE), _LEAST_EPSILON),
            "gamma": first_gamma + (last_gamma - first_gamma) * min(2 * done, 1),
            "network_rate": recipe.rate * (1 - done),
        }
        _play_episode(_pick(random, runs), random, settings)
    return runs[0].state.arrays[_NETWORK]


def _play_episode(run: Simulation, random: Random, settings: Mapping[str, float]) -> None:
    stance, mixed = _draw_stance(random), random.random() < _MIXED_SHARE
    for agent, learner_state in enumerate(run.state.learner_states(LEARNER)):
        stance = _draw_stance(random) if mixed else stance
        set_weights(learner_state, stance.weights(agent, len(run.agents)))
        for name, value in settings.items():
            write_setting(learner_state, name, value)
    run.advance(FOREVER, run.episodes + 1)


def _draw_stance(random: Random) -> Stance:
    return _pick(random, _COMMON if random.random() < _COMMON_SHARE else _ALL)


def _pick(random: Random, options: Sequence[Item]) -> Item:
    # Of Python's methods, only `random` is promised to give the same numbers in every version.
    return options[int(random.random() * len(options))]


def shipped_run(recipe: Recipe, network: Arrays) -> Simulation:
    """Return the world's usual scenario, started from a network without Adam's averages."""
    usual = load_scenario(recipe.world).with_learners(LEARNER)
    holder = Simulation(usual.with_assignments(_AFTERWARDS | {"gamma": recipe.gammas[1]}))
    for name in "first", "second", "last", "scale":
        holder.state.arrays[_NETWORK][name] = network[name]
    return Simulation(started_from(usual, holder, range(len(usual.agents)), PRETRAINED))


def main(worlds: Sequence[str]) -> None:
    chosen = [known_name("world", each, WORLDS) for each in worlds or WORLDS]
    for recipe in (each for each in RECIPES if each.world in chosen):
        run, path = shipped_run(recipe, trained_network(recipe)), pretrained_path(recipe.world)
        path.parent.mkdir(exist_ok=True)
        save_run(Timeline(run), path)
        print(f"{path.name}: digest {run.digest()}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
