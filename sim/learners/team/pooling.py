"""Team's pooling method: an action is worth the mean of its values, and all tables share the error.

Each choice is updated twice: at once by its own error, and TRAIL steps later by the errors that
followed it. This late update is a short eligibility trace, added in one sum. So a step writes only
two values in each table.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import OWN_VIEW, SELF_VIEW
from sim.learners.contract.explanations import LateUpdate, Update
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition
from sim.learners.equations import q_target
from sim.learners.team.memory import TRAIL, TeamMemory
from sim.support.settings import Setting, Value
from sim.worlds.contract.building import AnyWorld

_OWN_CELL = "whether team pools a table of its own cell with its task tables"
_OWN_CONDITION = "whether that table also sees the agent's condition"
_STRANDING_ENDS = "whether team takes being stranded for the end of its episode"
_CAUTIOUS_LATE_RATE = 0.1
_RUNAWAY_ERROR = 1e100  # the method is not proved to be stable, but its values must stay finite


class Pooling(TeamMemory):
    """Team as it learns when the setting `pooling` is true."""

    settings: ClassVar[Sequence[Setting]] = (
        Setting("own_cell", _OWN_CELL, True, fixed=True),
        Setting("own_condition", _OWN_CONDITION, True, fixed=True),
        Setting("trace_decay", "λ, the share of an error that team passes a step back", 0.95),
        Setting("stranding_ends", _STRANDING_ENDS, True),
    )
    combined_name = "mean"

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        alpha, gamma, start = (0.15, 0.99, 10.0) if world.needs_upkeep() else (0.1, 0.97, 4.0)
        start *= world.reward_scale
        return {"alpha": alpha, "gamma": gamma, "epsilon_decay": 0.999, "initial_value": start}

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        tasks, own = range(world.task_count), SELF_VIEW if setting("own_condition") else OWN_VIEW
        return [own, *tasks] if setting("own_cell") else tasks

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        return () if setting("own_cell") else ("own_condition",)

    def choose(self, now: Situation) -> int:
        """Act ε-greedily on the mean of the tables."""
        if _stranding_ends(now) and now.sense("stranded"):
            now.because("it is stranded, so for it the episode is over")
            return now.action_count - 1
        for action in range(now.action_count):
            total = 0.0
            for table in now.tables:
                total += now.values(table)[action]
            self.sums[action] = total * (1.0 / len(now.tables))
        return now.epsilon_greedy_on(self.sums[: now.action_count])

    def learn(self, step: Transition) -> None:
        self.cautious |= _needs_caution(step)
        self.update_late(step)
        self.extend_trail(step, self.update_tables(step))

    def update_tables(self, step: Transition) -> float:
        """Apply Q ← Q + α δ in every table, where δ = r + γ max mean Q′ − mean Q. Return δ."""
        share, total = 1.0 / len(step.tables), 0.0
        for action in range(step.action_count):
            self.sums[action] = 0.0
        for table in step.tables:
            total += step.value_now(table)
            following = step.next_values(table)
            for action in range(step.action_count):
                self.sums[action] += following[action]
        mean, next_value = total * share, step.best_next_on(self.sums[: step.action_count]) * share
        if self.cautious:
            next_value = self.clip_value(step, next_value)
        ended, idle = step.terminated, False
        if _stranding_ends(step) and step.next_sense("stranded"):
            # The task tables cannot see that it is stranded, so they would blame its cell.
            ended, next_value, idle = True, 0.0, step.sense("stranded") > 0
        error = q_target(step.reward, step.setting("gamma"), next_value) - mean
        rate = step.setting("alpha")
        if idle or abs(error) > _RUNAWAY_ERROR:
            error = rate = 0.0
        for table in step.tables:
            step.update(table, rate=rate, next_value=next_value, ended=ended, estimate=mean)
        return error

    def clip_value(self, step: Transition, value: float) -> float:
        """Limit a value to what an episode would pay if every step gave the largest reward."""
        if abs(step.reward) > self.largest_reward:
            self.largest_reward = abs(step.reward)
        most: float = abs(step.setting("initial_value")) + self.largest_reward * step.max_steps
        return most if value > most else -most if value < -most else value

    def update_late(self, step: Transition) -> None:
        """Apply Q ← Q + α Σ (γλ)ᵏ δₖ to the oldest choice on the trail, over the steps after it."""
        oldest, decay = self.trail_oldest, step.setting("gamma") * step.setting("trace_decay")
        follows, weight, total = True, 1.0, 0.0
        for later in range(1, TRAIL):
            place = (oldest + later) % TRAIL
            follows &= self.trail_follows[place] != 0
            error = self.late_errors[later - 1] = self.trail_errors[place] if follows else 0.0
            weight *= decay
            total += weight * error
        action, rate = self.trail_actions[oldest], step.setting("alpha")
        if self.cautious and rate > _CAUTIOUS_LATE_RATE:
            rate = _CAUTIOUS_LATE_RATE  # several errors arrive at once, which could overshoot
        self.late_alpha, self.late_decay = rate, decay
        self.late_error, self.late_action = total, action
        self.late_step = self.trail_steps[oldest] if total else 0
        if self.late_step:
            for table in step.tables:
                state = self.trail_keys[oldest, table, 0], self.trail_keys[oldest, table, 1]
                self.late_old[table] = step.add(state, action, rate * total, table)

    def extend_trail(self, step: Transition, error: float) -> None:
        """Put this step's choice on the trail, in place of the oldest choice."""
        place = self.trail_oldest
        latest = self.trail_steps[(place + TRAIL - 1) % TRAIL]
        follows = step.episode_step > 1 and latest == step.number - 1
        # A cautious agent cuts the trace at an exploring step, as Watkins's Q(λ) does.
        self.trail_follows[place] = follows and not (self.cautious and step.explored)
        self.trail_steps[place], self.trail_actions[place] = step.number, step.action
        self.trail_errors[place] = error
        for table in step.tables:
            self.trail_keys[place, table, 0], self.trail_keys[place, table, 1] = step.state(table)
        self.trail_oldest = (place + 1) % TRAIL

    def adapt_to_map(self, world: AnyWorld) -> None:
        """Forget the choices on the trail, which were made on the old map."""
        self.trail_steps[:] = 0

    def combine_tables(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(values.mean(axis=-2))

    def explain_updates(self, updates: list[Update | None]) -> list[Update | None]:
        olds = [each.old_value for each in updates if each and each.mean is not None]
        return [each and replace(each, pooled=olds) for each in updates]

    def explain_late_update(self, world: AnyWorld, table: int) -> LateUpdate | None:
        if not self.late_step:
            return None
        old = float(self.late_old[table])
        return LateUpdate(
            step=self.late_step,
            action=world.action_names[self.late_action],
            decay=self.late_decay,
            errors=self.late_errors.tolist(),
            error=self.late_error,
            alpha=self.late_alpha,
            old_value=old,
            new_value=old + self.late_alpha * self.late_error,
        )


def _needs_caution(step: Transition) -> bool:
    """Say whether passing every error back could make the values grow without limit."""
    return bool(
        step.setting("alpha") > 0.25
        or step.setting("gamma") > 0.97
        or step.setting("epsilon") > 0.1
        or step.setting("epsilon_decay") > 0.999
        or step.setting("trace_decay") > 0.95
    )


def _stranding_ends(now: Situation) -> bool:
    """Say whether being stranded counts as the end of this agent's episode."""
    return now.has_sense("stranded") and bool(now.setting("stranding_ends"))
