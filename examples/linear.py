"""Q-learning with linear function approximation. It has a weight for each input and each action.

Cells that look alike share their weights, so what it learns in one place holds in the others.

    symbiolab coins --learner examples/linear.py:LinearQ --strategy mutualism
"""

import numpy as np

import symbiolab


class LinearQ(symbiolab.Learner):
    """These agents add up a weight for each input that is on."""

    tables = "none"

    @classmethod
    def shared_arrays(cls, world, setting):
        return {"weights": np.zeros((len(symbiolab.Inputs(world)), world.action_count))}

    @classmethod
    def own_arrays(cls, world, setting):
        return {"inputs": np.zeros(symbiolab.Inputs(world).most_on, int), "count": 0}

    def action_values(self, seen):
        values = np.zeros(seen.action_count)
        for each in seen.inputs:
            values += seen.shared.weights[each]
        return values

    def choose(self, now):
        now.own.count = now.observation.write_inputs(now.own.inputs)
        return now.epsilon_greedy()

    def learn(self, step):
        error = step.reward + step.setting("gamma") * step.best_next() - step.values()[step.action]
        for each in step.own.inputs[: step.own.count]:
            step.shared.weights[each, step.action] += step.setting("alpha") * error / step.own.count
