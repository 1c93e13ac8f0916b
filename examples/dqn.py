"""DQN (Mnih et al. 2015) in plain NumPy, with a replay buffer and a target network.

symbiolab coins --learner examples/dqn.py:DQN
"""

import numpy as np

import symbiolab

UNITS, BATCH, STEPS_PER_TARGET = 32, 4, 500


def hidden_units(first, inputs):
    """Add up the first layer's row for each input that is on, and apply ReLU."""
    total = np.zeros(UNITS)
    for each in inputs:
        total += first[each]
    return np.maximum(total, 0.0)


class DQN(symbiolab.Learner):
    """DQN agents learn one network from steps that they draw from their past."""

    tables = "none"
    least_epsilon = 0.02
    settings = (symbiolab.Setting("buffer", "steps that it keeps", 2000, 1, 10**7, fixed=True),)

    @classmethod
    def defaults_in(cls, world):
        return {"alpha": 0.01, "epsilon": 0.5, "epsilon_decay": 0.99}

    @classmethod
    def shared_arrays(cls, world, setting):
        first, last = (len(symbiolab.Inputs(world)), UNITS), (world.action_count, UNITS)
        return {
            "first": symbiolab.random_array(first, 0.2),
            "last": symbiolab.random_array(last, 0.1),
            "old_first": np.zeros(first),
            "old_last": np.zeros(last),
            "scale": world.reward_scale,
        }

    @classmethod
    def own_arrays(cls, world, setting):
        size, most = setting("buffer"), symbiolab.Inputs(world).most_on
        return {
            "inputs": np.zeros((size, 2, most), int),  # before each step, and after it
            "counts": np.zeros((size, 2), int),
            "actions": np.zeros(size, int),
            "rewards": np.zeros(size),
            "discounts": np.zeros(size),
            "next_legal": np.zeros((size, world.action_count), int),
            "stored": 0,
        }

    def action_values(self, seen):
        network = seen.shared
        return network.scale * (network.last * hidden_units(network.first, seen.inputs)).sum(axis=1)

    def choose(self, now):
        buffer = now.own
        slot = buffer.stored % len(buffer.actions)
        buffer.counts[slot, 0] = now.observation.write_inputs(buffer.inputs[slot, 0])
        return now.epsilon_greedy()

    def learn(self, step):
        buffer, network = step.own, step.shared
        slot = buffer.stored % len(buffer.actions)
        buffer.counts[slot, 1] = step.next_observation.write_inputs(buffer.inputs[slot, 1])
        buffer.actions[slot], buffer.rewards[slot] = step.action, step.reward / network.scale
        buffer.discounts[slot] = 0.0 if step.terminated else step.setting("gamma")
        buffer.next_legal[slot] = 0
        for action in step.next_legal:
            buffer.next_legal[slot, action] = 1
        buffer.stored += 1
        for _ in range(BATCH):
            drawn = step.below(min(buffer.stored, len(buffer.actions)))
            self.replay(network, buffer, drawn, step.setting("alpha"))
        if step.learns_last and step.number % STEPS_PER_TARGET == 0:
            network.old_first[:], network.old_last[:] = network.first, network.last

    def replay(self, network, buffer, slot, rate):
        """Take one step of gradient descent on ½ (r + γ max Q_old(s′, a′) − Q(s, a))²."""
        before = buffer.inputs[slot, 0, : buffer.counts[slot, 0]]
        after = buffer.inputs[slot, 1, : buffer.counts[slot, 1]]
        next_values = (network.old_last * hidden_units(network.old_first, after)).sum(axis=1)
        best_next = next_values[buffer.next_legal[slot] == 1].max()
        hidden, weights = hidden_units(network.first, before), network.last[buffer.actions[slot]]
        error = buffer.rewards[slot] + buffer.discounts[slot] * best_next - (weights * hidden).sum()
        change = rate * max(-1.0, min(error, 1.0))
        passed_back = change * weights * np.sign(hidden)
        weights += change * hidden
        for each in before:
            network.first[each] += passed_back

    def adapt_to_seat(self, agents, tasks):
        """Nothing changes, as no input says who is who."""
