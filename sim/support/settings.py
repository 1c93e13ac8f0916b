"""What a setting is, and the settings that every world or learner has besides its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import numpy as np
import pydantic

from sim.support.errors import UserError, known_name, quoted

Value = bool | int | float | str
Default = Value | Mapping[str, Value]  # for all worlds, or by the world's name

LARGEST_REWARD = 1_000_000
_SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "omega": "ω", "theta": "θ"}


@dataclass(frozen=True)
class Setting:
    """A named value that a user can set, with its default and its range or choices."""

    name: str
    help: str
    default: Default
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()
    scheduled: bool = False  # It decays with each episode, and is reset by "forget".
    fixed: bool = False  # It cannot change during a run.

    def default_in(self, world: str) -> Value:
        """Return the default in a world. A world that has no entry gets the first entry."""
        given = self.default
        return given.get(world, next(iter(given.values()))) if isinstance(given, Mapping) else given

    @property
    def kind(self) -> type:
        values = self.default.values() if isinstance(self.default, Mapping) else [self.default]
        return type(next(iter(values)))

    @property
    def allowed(self) -> str:
        """Return the allowed values in words."""
        if self.choices:
            return " or ".join(self.choices)
        if self.kind is bool:
            return "true or false"
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {self.low:,.10g} to {self.high:,.10g}"

    @property
    def symbol(self) -> str:
        return _SYMBOLS.get(self.name, self.name)

    def show(self, value: Value) -> str:
        return f"{value:.4g}" if self.kind is float else str(value).lower()

    def parse(self, given: object) -> Value:
        """Return the value for typed text or for a number. Raise if it is not allowed."""
        if self.choices:
            return known_name(self.name, given, self.choices)
        if isinstance(given, np.generic):
            given = given.item()
        typed = isinstance(given, str)
        try:
            value: Value = _adapter(self.kind, self.low, self.high).validate_python(
                str(given).strip() if typed else given, strict=not typed
            )
        except pydantic.ValidationError:
            raise UserError(f"{self.name} must be {self.allowed}, not {quoted(given)}.") from None
        return value


@cache
def _adapter(kind: Any, low: float, high: float) -> pydantic.TypeAdapter[Any]:
    if kind is bool:
        return pydantic.TypeAdapter(bool)
    return pydantic.TypeAdapter(Annotated[kind, pydantic.Field(ge=low, le=high)])


def reward_setting(name: str, help: str, default: float, *, fixed: bool = False) -> Setting:
    return Setting(name, help, default, -LARGEST_REWARD, LARGEST_REWARD, fixed=fixed)


NAGAYUKI_DECAY = 0.9977
SEED = Setting("seed", "picks the random streams", 0, 0, 2**32 - 1)

# Every world has these settings, and may give them other defaults.
RUN_SETTINGS = (
    Setting("episodes", "episodes in one training", 2000, 1, 10**9),
    Setting("max_steps", "steps before an episode is cut", 100, 1, 10**6),
    Setting("slip", "the chance that a random action is carried out, not the chosen one", 0.0),
    reward_setting("step_reward", "reward for each step, until an agent has finished", 0.0),
    Setting("random_starts", "whether each episode starts on cells drawn by lot", False),
    Setting("new_maps", "whether each episode has a new random map", False, fixed=True),
    Setting("outcome_episodes", "last episodes that results average", 100, 1, 10_000, fixed=True),
    Setting("memory_limit", "megabytes that the tables may fill", 512, 1, 65_536),
)
# These say how long to run and what to report, not what happens in a step.
NOT_SIMULATED = ("episodes", "outcome_episodes", "memory_limit")

# Every learner has these settings.
LEARNING_SETTINGS = (
    Setting("alpha", "α, the learning rate", 0.1),
    Setting("gamma", "γ, the discount on later rewards", 0.9),
    Setting("epsilon", "ε, the chance of exploring", 0.05, scheduled=True),
    Setting("epsilon_decay", "ε's factor per episode", 1.0),
    reward_setting("initial_value", "the value of an action not yet tried", 0.0, fixed=True),
    Setting(
        "credit",
        "whether a strategy weighs the rewards that the agent caused, or all",
        "caused",
        choices=("caused", "all"),
    ),
    Setting("as_printed", "use the two formulas that the papers misprint", False),
)
