"""What the PettingZoo and Gymnasium environments share: seeds, spaces, pictures and rewards."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from inspect import signature
from numbers import Integral
from operator import mul
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np
from gymnasium import logger, spaces

from sim.engine.layout import is_crowd
from sim.learners.external.encodings import Form
from sim.running.external import ExternalRun
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import Weights
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import SEED
from symbiolab.api import drawing
from symbiolab.api.arguments import Strategies, listed, with_strategies

if TYPE_CHECKING:
    from symbiolab.environments.viewer import Viewer

RunT = TypeVar("RunT", bound=ExternalRun)
NO_EPISODE = "no episode is under way. Call reset() first."


class BaseEnvironment(Generic[RunT]):
    """Holds the run that an environment plays, and starts a new one for each seed."""

    metadata: dict[str, Any] = {  # noqa: RUF012, as Gymnasium declares it so
        "name": "symbiolab_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 5,
    }
    # As in Gymnasium, an environment that is never given a seed draws one, and so does each copy.
    _seeded, _draws_seed = False, True

    def __init__(self, scenario: Scenario, render_mode: str | None, form: Form) -> None:
        if render_mode is not None:
            render_mode = known_name("render mode", render_mode, self.metadata["render_modes"])
        self.scenario, self.render_mode = scenario, render_mode
        self.observations, self._form = form.name, form
        self._masks_in_info = form.name != "dict"
        self._viewer: Viewer | None = None
        self._run = self._new_run(Simulation(scenario))
        self.action_names = scenario.world.action_names
        self.observation_names = tuple(self._run.encoding.names)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the window. A copy makes its own."""
        return vars(self) | {"_viewer": None, "_draws_seed": not self._seeded}

    def render(self) -> Any:
        if self.render_mode is None:
            logger.warn('Nothing is drawn. Pass render_mode="rgb_array" or "human".')
            return None
        picture = drawing.picture(self._run.simulation)
        if self.render_mode == "rgb_array":
            return drawing.pixels(picture)
        if self._viewer is None:
            from symbiolab.environments.viewer import Viewer

            self._viewer = Viewer(f"symbiolab - {self.scenario.name}", picture.size)
        self._viewer.show(picture, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def _new_run(self, simulation: Simulation) -> RunT:
        raise NotImplementedError

    def _begin_episode(self, seed: int | None) -> None:
        """With no seed, the world's random stream goes on.

        An environment that never had a seed draws one first. So does a copy of it, unless the copy
        has already taken a step in the episode that it was copied from.
        """
        if seed is not None:
            self._start_run(seed)
            self._seeded = True
        elif self._draws_seed:
            self._start_run(secrets.randbelow(int(SEED.high) + 1))
        else:
            self._run.reset()

    def _start_run(self, seed: int) -> None:
        self._run = self._new_run(Simulation(self.scenario, _run_seed(seed)))
        self._run.observe()
        self._draws_seed = False

    def _new_space(self) -> spaces.Space[Any]:
        encoding = self._run.encoding
        if self._masks_in_info:
            return spaces.Box(0, 1, encoding.shape, np.float32)
        mask = spaces.MultiBinary(len(self.action_names))
        return spaces.Dict(observation=spaces.MultiDiscrete(encoding.sizes), action_mask=mask)


class RewardMix(NamedTuple):
    """How one agent's strategy mixes the rewards, by the setting `credit`."""

    weights: Weights
    counts_caused: bool

    def of(self, paid: Sequence[float], whole: Sequence[float]) -> float:
        """Mix what its action paid each party, or else each party's whole reward."""
        return float(sum(map(mul, self.weights, paid if self.counts_caused else whole)))


def party_rewards(everyone: Sequence[float]) -> Sequence[Sequence[float]]:
    """Return, for each agent, the whole reward of each of its parties."""
    if not is_crowd(len(everyone)):
        return [everyone] * len(everyone)
    total = sum(everyone)
    return [(own, total - own) for own in everyone]


def reward_mixes(function: str, scenario: Scenario, strategy: Strategies | None) -> list[RewardMix]:
    """Return each agent's mix under a strategy, or for None under the scenario's."""
    if strategy is not None:
        given, code = listed("strategy", strategy)
        scenario = with_strategies(scenario.with_loaded(code), given)
    if adapting := [plan.adaptation for plan in scenario.agents if plan.adaptation]:
        raise UserError(f"{adapting[0]} changes its weights, and {function} takes fixed ones.")
    return [
        RewardMix(scenario.weights(agent), scenario.value("credit", agent) == "caused")
        for agent in range(len(scenario.agents))
    ]


def _run_seed(seed: object) -> int:
    """Turn a Gymnasium seed into a run's seed. A seed that is too large is hashed."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise UserError(f"seed must be a whole number from 0, not {quoted(seed)}.")
    if (number := int(seed)) <= SEED.high:
        return number
    return int(np.random.SeedSequence(number).generate_state(1)[0])


def refuse_misspelt(
    called: Callable[..., object], names: Iterable[str], scenario: Scenario
) -> None:
    """Raise for a keyword that is no setting, and was meant for an argument of the function."""
    own = [name for name in signature(called).parameters if name != "settings"]
    for name in names:
        if name == "seed":
            raise UserError(f"{called.__name__} takes no seed. Give it to reset(seed=…).")
        if name == "strategy":
            raise UserError(f"{called.__name__} takes no strategy. Wrap it in with_strategy.")
        nearest = get_close_matches(name, [*own, *scenario.catalog], 1, 0.7)
        if nearest and nearest[0] not in scenario.catalog:
            raise UserError(f"unknown argument {name!r}. Did you mean {nearest[0]!r}?")
