"""Team's pooled tables: an action is worth the mean of its values, and all share the error.

Each choice is updated twice: at once by its own error, and TRAIL steps later by the errors that
followed it. That is an eligibility trace, cut short and paid in one sum, so a step writes two
values in each table however long the trace is.
"""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from sim.compiling.fields import array, field
from sim.engine.layout import DERIVED, MAX_ACTIONS, MAX_TABLES, TRACE
from sim.learners.explanations import LateUpdate, Update
from sim.learners.situation import Situation
from sim.learners.team.aims import Aiming
from sim.learners.transition import Transition
from sim.support.settings import Setting
from sim.worlds.building import AnyWorld

TRAIL = 8
# Up to these, team passes every error back. Beyond any of them, the good news that follows an
# exploring step would feed on itself, so it turns cautious until it is made to forget.
BOLD_UP_TO = MappingProxyType(
    {"alpha": 0.25, "gamma": 0.97, "epsilon": 0.1, "epsilon_decay": 0.999, "trace_decay": 0.95}
)
_ALPHA, _GAMMA, _EPSILON, _EPSILON_DECAY, _TRACE_DECAY = BOLD_UP_TO.values()
_CAUTIOUS_LATE_RATE = 0.1
_RUNAWAY_ERROR = 1e100  # nothing proves it stable, and its values must stay finite even so

SETTINGS = (
    Setting("trace_decay", "λ, the share of an error that team passes a step back", 0.95),
    Setting("stranding_ends", "whether team takes being stranded for the end of its episode", True),
)


def heeds_stranding(now: Situation) -> bool:
    return now.has_sense("stranded") and bool(now.setting("stranding_ends"))


class Pooling(Aiming):
    # The trail is a ring of the latest choices.
    trail_oldest: int = field(0, 0, TRAIL - 1)
    trail_steps = array(np.zeros(TRAIL, int), 0, "step")  # 0 where the ring is still empty
    trail_keys = array(np.zeros((TRAIL, MAX_TABLES, 2), int))
    trail_actions = array(np.zeros(TRAIL, int), 0, "last action")
    trail_errors = array(np.zeros(TRAIL))
    trail_follows = array(np.zeros(TRAIL, int))  # straight on from the one before, in one episode
    cautious: bool = field(False)
    largest_reward: float = field(0.0)  # that it has met while cautious
    sums = array(np.zeros(MAX_ACTIONS), role=DERIVED)
    # For the inspector.
    late_step: int = field(0, 0, "step", role=TRACE)  # whose choice had its late update, or 0
    late_action: int = field(0, 0, "last action", role=TRACE)
    late_alpha: float = field(0.0, role=TRACE)
    late_decay: float = field(0.0, role=TRACE)  # γλ
    late_errors = array(np.zeros(TRAIL - 1), role=TRACE)  # of the steps after it, in its episode
    late_error: float = field(0.0, role=TRACE)  # their discounted sum
    late_old = array(np.zeros(MAX_TABLES), role=TRACE)

    def choose_by_mean(self, now: Situation) -> int:
        if heeds_stranding(now) and now.sense("stranded"):
            now.because("it is stranded, so for it the episode is over")
            return now.action_count - 1
        for action in range(now.action_count):
            total = 0.0
            for table in now.tables:
                total += now.values(table)[action]
            self.sums[action] = total * (1.0 / len(now.tables))
        return now.epsilon_greedy_on(self.sums[: now.action_count])

    def learn_pooled(self, step: Transition) -> None:
        self.cautious |= (
            (step.setting("alpha") > _ALPHA)
            | (step.setting("gamma") > _GAMMA)
            | (step.setting("epsilon") > _EPSILON)
            | (step.setting("epsilon_decay") > _EPSILON_DECAY)
            | (step.setting("trace_decay") > _TRACE_DECAY)
        )
        self.update_late(step)
        self.extend_trail(step, self.update_all(step))

    def update_all(self, step: Transition) -> float:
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
            next_value = self.within_reach(step, next_value)
        ended, idle = step.terminated, False
        if heeds_stranding(step) and step.next_sense("stranded"):
            # Its task tables cannot see that it was stranded, and would blame where it stands.
            ended, next_value, idle = True, 0.0, step.sense("stranded") > 0
        error: float = step.reward + step.setting("gamma") * next_value - mean
        rate = step.setting("alpha")
        if idle or abs(error) > _RUNAWAY_ERROR:
            error = rate = 0.0
        for table in step.tables:
            step.update(table, rate=rate, next_value=next_value, ended=ended, estimate=mean)
        return error

    def within_reach(self, step: Transition, value: float) -> float:
        """Cut a value down to what an episode of nothing but the largest reward would pay."""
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
            rate = _CAUTIOUS_LATE_RATE  # several errors arrive at once, and so would overshoot
        self.late_alpha, self.late_decay, self.late_error, self.late_action = (
            rate,
            decay,
            total,
            action,
        )
        self.late_step = self.trail_steps[oldest] if total else 0
        if self.late_step:
            for table in step.tables:
                state = self.trail_keys[oldest, table, 0], self.trail_keys[oldest, table, 1]
                self.late_old[table] = step.add(state, action, rate * total, table)

    def extend_trail(self, step: Transition, error: float) -> None:
        """Put this choice in the oldest one's place."""
        place = self.trail_oldest
        latest = self.trail_steps[(place + TRAIL - 1) % TRAIL]
        follows = step.episode_step > 1 and latest == step.number - 1
        # Cautious, it cuts the trace at an exploring step, as Watkins's Q(λ) does.
        self.trail_follows[place] = follows and not (self.cautious and step.explored)
        self.trail_steps[place], self.trail_actions[place] = step.number, step.action
        self.trail_errors[place] = error
        for table in step.tables:
            self.trail_keys[place, table, 0], self.trail_keys[place, table, 1] = step.state(table)
        self.trail_oldest = (place + 1) % TRAIL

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
