"""A small Q-network, trained as in PQN (Gallici et al. 2025, "Simplifying deep TD learning").

That is Q-learning on λ-returns over short rollouts, with no replay buffer and no target network.
The agents that share the network take the place of PQN's parallel environments.

    inputs, each on or off  →  two layers, each with LayerNorm and ReLU  →  a value for each action

Few inputs are on, and ReLU turns most units off. So a layer is a sum of a few rows of its weights.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sim.compiling.rows import in_quickest_rows
from sim.learners.contract.arrays import Declared, random_array
from sim.learners.contract.base import Learner
from sim.learners.contract.inputs import Inputs
from sim.learners.contract.observation import Observation
from sim.learners.contract.transition import Transition
from sim.records.fields import array, field
from sim.support.settings import Setting, Value
from sim.worlds.contract.building import AnyWorld

FLOAT = np.float32
ROLLOUT = 50  # steps between updates
NOW = ROLLOUT  # the row of a rollout's arrays that `action_values` works in
LEAST_RATE = 0.0001
MEAN_DECAY, SQUARE_DECAY, ADAM_EPSILON = 0.9, 0.999, 1e-5  # Adam's β₁, β₂ and ε
THRESHOLD = 0.5  # in standard deviations. About a third of the units pass it.
NORM_EPSILON = 1e-5
TINY = 1e-15  # keeps Adam's averages out of the subnormal floats, whose arithmetic is slow


class Neural(Learner):
    """Neural agents learn a network on what is round them, so it works on any map."""

    tables = "none"
    default_strategy = "mutualism"
    least_epsilon = 0.02
    settings = (
        Setting("network_width", "units in the first layer", 128, 16, 512, fixed=True),
        Setting("network_lambda", "λ, how far a return looks past the next step", 0.75),
        Setting("network_rate", "the size of Adam's steps", 0.002, scheduled=True),
        Setting("network_rate_decay", "that size's factor per episode", 0.9998),
    )

    steps: int = field(0, 0, ROLLOUT - 1)  # in the rollout so far

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        """Look far ahead only where a gauge can run out, as near rewards are quicker to learn."""
        gamma = 0.99 if world.needs_upkeep() else 0.98 if world.gauges else 0.9
        return {"gamma": gamma, "epsilon": 0.5, "epsilon_decay": 0.998}

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        return "alpha", "initial_value"

    @classmethod
    def shared_arrays(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Declared:
        """Declare the network. A layer has a row for each input, and a last for its bias."""
        wide, narrow = _widths(setting)
        layers = {
            "first": ((len(Inputs(world, cls.view_radius)) + 1, wide), 0.15),
            "second": ((wide + 1, narrow), math.sqrt(3 / wide)),
            # This has a row for each action, and a last row that all actions add to theirs.
            "last": ((world.action_count + 1, narrow), 0.02),
        }
        arrays: dict[str, Any] = {"scale": 0.0, "mean_left": 1.0, "square_left": 1.0}
        for name, (shape, spread) in layers.items():
            arrays[name] = random_array(shape, spread, FLOAT)
            for part in "gradient", "mean", "square":
                arrays[f"{name}_{part}"] = np.zeros(shape, FLOAT)
        return arrays

    @classmethod
    def own_arrays(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Declared:
        """Declare the rollout, which has a row for each step."""
        (wide, narrow), rows = _widths(setting), ROLLOUT + 1
        inputs = Inputs(world, cls.view_radius)
        return {
            "inputs": array(np.zeros((rows, inputs.most_on), int), 0, len(inputs) - 1),
            "input_count": array(np.zeros(rows, int), 0, inputs.most_on),
            "first": np.zeros((rows, wide), FLOAT),
            "second": np.zeros((rows, narrow), FLOAT),
            "spreads": np.zeros((rows, 2)),  # of each layer's sums, before they were normalised
            "action": array(np.zeros(rows, int), 0, world.action_count - 1),
            "value": np.zeros(rows),
            "best_value": np.zeros(rows),
            "reward": np.zeros(rows),
            "values": np.zeros(world.action_count),
        }

    def action_values(self, seen: Observation) -> Any:
        """Run the network forwards. The usual `choose` is then ε-greedy on these values."""
        network, rollout = seen.shared, seen.own
        rollout.input_count[NOW] = seen.write_inputs(rollout.inputs[NOW])

        first = network.first[len(network.first) - 1]
        for place in range(rollout.input_count[NOW]):
            first = first + network.first[rollout.inputs[NOW, place]]
        rollout.first[NOW], rollout.spreads[NOW, 0] = _normalised(first)

        second = network.second[len(network.second) - 1]
        for unit in np.flatnonzero(_relu(rollout.first[NOW])):
            second = second + (float(rollout.first[NOW, unit]) - THRESHOLD) * network.second[unit]
        rollout.second[NOW], rollout.spreads[NOW, 1] = _normalised(second)

        actions, second = len(rollout.values), _relu(rollout.second[NOW])
        for action in range(actions):
            weights = network.last[action] + network.last[actions]
            rollout.values[action] = network.scale * float(np.sum(weights * second))
        return rollout.values

    def learn(self, step: Transition) -> None:
        """Add the step to the rollout. When the rollout ends, learn from all of it."""
        if step.episode_step == 1 or step.just_swapped:
            self.steps = 0
        is_due = step.terminated or step.truncated or step.episode_step % ROLLOUT == 0
        # Being stranded ends the episode for this agent, though the others go on.
        can_strand = step.has_sense("stranded")
        is_acting = not (can_strand and step.sense("stranded"))
        if is_acting:  # The network works in units of the largest reward, to suit any world.
            step.shared.scale = max(step.shared.scale, abs(step.reward))
        if not step.setting("network_rate"):
            self.steps = 0
            return
        if is_acting:
            self._remember(step)
            if can_strand and step.next_sense("stranded"):
                self._add_gradients(step, 0.0)
            elif is_due or self.steps == ROLLOUT:
                self._add_gradients(step, step.best_next())
        if is_due and step.learns_last:
            _take_adam_step(step.shared, step.setting("network_rate"))

    def end_episode(self, step: Transition) -> None:
        least = min(LEAST_RATE, step.setting("network_rate"))
        step.decay("network_rate", step.setting("network_rate_decay"), least)

    def adapt_to_seat(self, agents: Sequence[int], tasks: Sequence[int]) -> None:
        """Nothing changes, as no input says who is who."""

    def _remember(self, step: Transition) -> None:
        rollout, t = step.own, self.steps
        rollout.input_count[t] = rollout.input_count[NOW]
        for place in range(rollout.input_count[NOW]):
            rollout.inputs[t, place] = rollout.inputs[NOW, place]
        rollout.first[t], rollout.second[t] = rollout.first[NOW], rollout.second[NOW]
        for layer in range(2):
            rollout.spreads[t, layer] = rollout.spreads[NOW, layer]
        rollout.action[t], rollout.reward[t] = step.action, step.reward
        rollout.value[t], rollout.best_value[t] = step.values()[step.action], step.best_value()
        self.steps += 1

    def _add_gradients(self, step: Transition, next_value: float) -> None:
        """Go back through the rollout with the λ-return, and add up the gradient of ½ (R − Q)².

        R(t) = r(t) + γ [λ R(t + 1) + (1 − λ) max Q(s(t + 1), a′)]
        """
        network, rollout = step.shared, step.own
        gamma, decay = step.setting("gamma"), step.setting("network_lambda")
        target = next_value
        for t in range(self.steps - 1, -1, -1):
            target = float(rollout.reward[t]) + gamma * (decay * target + (1 - decay) * next_value)
            next_value = float(rollout.best_value[t])
            if network.scale:
                error = (target - float(rollout.value[t])) / network.scale
                _backpropagate(network, rollout, t, error)
        self.steps = 0


def _normalised(sums: Any) -> tuple[Any, float]:
    """Apply LayerNorm (Ba et al. 2016). Return the sums' standard deviation too."""
    centred = sums - float(np.sum(sums)) / len(sums)
    spread = math.sqrt(float(np.sum(centred * centred)) / len(sums) + NORM_EPSILON)
    return centred * (1 / spread), spread


def _before_norm(errors: Any, normalised: Any, spread: float) -> Any:
    """Pass the errors of a layer's normalised sums back through LayerNorm."""
    mean, along = float(np.sum(errors)), float(np.sum(errors * normalised))
    return (errors - mean / len(errors) - along / len(errors) * normalised) * (1 / spread)


def _relu(normalised: Any) -> Any:
    return np.maximum(normalised - THRESHOLD, 0.0)


def _backpropagate(network: Any, rollout: Any, t: int, error: float) -> None:
    """Add error × ∇Q(s(t), a(t)) to the gradients, from the last layer to the first."""
    action, actions = rollout.action[t], len(rollout.values)
    units = _relu(rollout.second[t])
    network.last_gradient[action] += error * units
    network.last_gradient[actions] += error * units

    second = error * (network.last[action] + network.last[actions]) * np.sign(units)
    second = _before_norm(second, rollout.second[t], float(rollout.spreads[t, 1]))
    network.second_gradient[len(network.second) - 1] += second
    rollout.first[NOW] = 0.0  # This row now collects the error of each unit in the first layer.
    for unit in np.flatnonzero(_relu(rollout.first[t])):
        network.second_gradient[unit] += (float(rollout.first[t, unit]) - THRESHOLD) * second
        rollout.first[NOW, unit] = np.sum(network.second[unit] * second)

    first = _before_norm(rollout.first[NOW], rollout.first[t], float(rollout.spreads[t, 0]))
    network.first_gradient[len(network.first) - 1] += first
    for place in range(rollout.input_count[t]):
        network.first_gradient[rollout.inputs[t, place]] += first


def _take_adam_step(network: Any, rate: float) -> None:
    """Move the weights by Adam (Kingma and Ba 2015), and clear the gradients."""
    # These are β₁ᵗ and β₂ᵗ, which correct the averages for starting at 0.
    network.mean_left = network.mean_left * MEAN_DECAY + TINY
    network.square_left = network.square_left * SQUARE_DECAY + TINY
    rate *= math.sqrt(1 - network.square_left) / (1 - network.mean_left)
    n = network
    _move(n.first, n.first_gradient, n.first_mean, n.first_square, rate)
    _move(n.second, n.second_gradient, n.second_mean, n.second_square, rate)
    _move(n.last, n.last_gradient, n.last_mean, n.last_square, rate)


def _move(weights: Any, gradient: Any, mean: Any, square: Any, rate: float) -> None:
    weights, gradient = in_quickest_rows(weights), in_quickest_rows(gradient)
    mean, square = in_quickest_rows(mean), in_quickest_rows(square)
    for row in range(len(weights)):
        slope = gradient[row] + TINY
        mean[row] = MEAN_DECAY * mean[row] + (1 - MEAN_DECAY) * slope
        square[row] = SQUARE_DECAY * square[row] + (1 - SQUARE_DECAY) * slope * slope
        weights[row] += rate * mean[row] / (np.sqrt(square[row]) + ADAM_EPSILON)
        gradient[row] = 0.0


def _widths(setting: Callable[[str], Value]) -> tuple[int, int]:
    """Return the units in the two layers, as multiples of the 8 that a processor adds at once."""
    narrow = math.ceil(int(setting("network_width")) / 16) * 8
    return 2 * narrow, narrow
