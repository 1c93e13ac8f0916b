"""Cliff walking, with SARSA: Example 6.6 of Sutton and Barto's Reinforcement Learning (2018).

Q-learning finds the shortest way, along the edge, and so falls now and then as it explores.
SARSA allows for its own exploring, and takes a safer way that earns more.

    symbiolab examples/cliff_walking.py:CliffWalking --learner examples/cliff_walking.py:Sarsa
"""

import symbiolab
from symbiolab import Event, Thing


class CliffWalking(symbiolab.World):
    """Walk to the goal. Each step costs 1, and a fall costs 100 and leads back to the start."""

    default_map = """
        ............
        ............
        ............
        axxxxxxxxxx*
    """
    legend = (
        Thing("cliff", "x", shape="square", colour="red"),
        Thing("goal", "*", shape="star", colour="yellow"),
    )
    actions = symbiolab.MOVES[:4]  # up, down, left and right, without "stay"
    has_idle_action = False
    may_bump_walls = True
    events = (Event("fell", "fell off the cliff"),)
    setting_defaults = {
        "alpha": 0.5,
        "gamma": 1.0,
        "epsilon": 0.1,
        "epsilon_decay": 1.0,
        "episodes": 500,
        "max_steps": 10_000,
    }
    start = symbiolab.field(0)

    def reset(self):
        self.start = self.agents[0].cell

    def act(self):
        walker = self.agents[0]
        self.move(walker)
        if self.has(walker.cell, "cliff"):
            self.pay(walker, walker.index, -100.0)
            self.note(walker, "fell")
            walker.cell = self.start
        else:
            self.pay(walker, walker.index, -1.0)
        self.terminated = self.has(walker.cell, "goal")


class Sarsa(symbiolab.Learner):
    """SARSA learns from the action that it will really take next, and not from the best one."""

    next_action = symbiolab.field(-1)  # −1 while it has none in mind

    def choose(self, now):
        planned, self.next_action = self.next_action, -1
        if now.episode_step > 0 and planned in now.legal:
            now.because("it drew this action a step ago, ε-greedily, to learn from it")
            return planned
        return now.epsilon_greedy()

    def learn(self, step):
        values, options = step.next_values(), step.next_legal
        if step.uniform() >= step.setting("epsilon"):
            options = [action for action in options if values[action] == step.best_next()]
        if not step.terminated:
            self.next_action = step.pick(options)
        step.update(next_value=0.0 if step.terminated else values[self.next_action])
