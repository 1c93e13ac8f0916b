"""The arithmetic of Q-learning, which both papers share. `Transition.update` applies it."""

from sim.records.fields import Span


def mixed_reward(weights: Span[float], rewards: Span[float], party_count: int) -> float:
    """Return Σₗ Eₖₗ rˡ, the reward that agent k learns from: Mabu's equation 2."""
    total = 0.0
    for party in range(party_count):
        total += weights[party] * rewards[party]
    return total


def q_target(reward: float, gamma: float, next_value: float) -> float:
    """Return r + γ max Q′, the value that an update moves towards."""
    return reward + gamma * next_value


def q_update(value: float, alpha: float, target: float, estimate: float) -> float:
    """Return Q + α (target − Q): Mabu's equation 1, and Nagayuki's equations 3, 6 and 7.

    In both papers `estimate` is `value` itself. Tables that share one error pass their joint value.
    """
    return value + alpha * (target - estimate)
