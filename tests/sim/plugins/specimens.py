"""Learners that the tests load, as classes and from this file."""

from pathlib import Path

import numpy as np

import symbiolab
from sim.plugins.loading import plugin_from_class
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import ROOT

HYSTERETIC = f"{ROOT / 'examples' / 'hysteretic.py'}:Hysteretic"
TRACES = f"{Path(__file__)}:Traces"


def run_of(code, world="garbage", learners=None, seed=0, **settings):
    learner = plugin_from_class("learner", code)
    scenario = load_scenario(world, [learner]).with_learners(learners or learner.name)
    for name, value in settings.items():
        scenario = scenario.with_setting(name, value)
    return Simulation(scenario, seed)


class Plain(symbiolab.Learner):
    pass


class Tasks(symbiolab.Learner):
    tables = "tasks"
    default_strategy = "mutualism"


class ByHand(symbiolab.Learner):
    """Q-learning with its own arithmetic, in a side table. The main table only picks actions."""

    side_tables = ("mine",)

    def learn(self, step):
        future = step.read(step.next_state(), "mine")
        best = 0 if step.terminated else max(future[action] for action in step.next_legal)
        old = step.read(step.state(), "mine")[step.action]
        new = old + step.setting("alpha") * (step.reward + step.setting("gamma") * best - old)
        step.write(step.state(), step.action, new, "mine")
        step.update()


class Traces(symbiolab.Learner):
    """Uses every kind of state that a learner can have."""

    side_tables = ("tries",)
    starting_memory = {"last": np.zeros(3, int), "steps": 0, "mood": 0.5}  # noqa: RUF012
    settings = (
        symbiolab.Setting("echo", "the share of a reward passed one step back", 0.5),
        symbiolab.Setting("fail_at", "the step of its own at which it fails", -1, -1, 10**6),
        symbiolab.Setting("fail_in", "where", "learn", choices=("choose", "learn", "end")),
    )

    def choose(self, now):
        now.memory["steps"] += 1
        now.memory["mood"] = now.uniform()
        self.fail(now, "choose")
        if now.memory["mood"] < 0.2 and not now.evaluating:
            return now.pick(now.legal)
        return max(now.legal, key=now.values().__getitem__)

    def learn(self, step):
        tries = step.read(step.state(), "tries")[step.action] + 1
        step.write(step.state(), step.action, tries, "tries")
        step.update(rate=1 / tries, own_reward=step.rewards[step.agent] - 0.01)
        *state, action = step.memory["last"]
        if step.memory["steps"] > 1 and (*state, action) != (*step.state(), step.action):
            echoed = step.read(state)[action] + step.setting("echo") * step.reward
            step.write(state, action, echoed)
        step.memory["last"] = *step.state(), step.action
        self.fail(step, "learn")

    def end_episode(self, step):
        self.fail(step, "end")

    def fail(self, now, place):
        if (now.memory["steps"], place) == (now.setting("fail_at"), now.setting("fail_in")):
            return 1 / 0
        return None


class Witness(symbiolab.Learner):
    """Notes all that it is told of two robots."""

    reported_measures = (symbiolab.Measure("steps_seen", "steps seen"),)

    held: int = symbiolab.field(0)
    next_held: int = symbiolab.field(0)
    ahead: int = symbiolab.field(0)
    carrying: bool = symbiolab.field(False)
    steps_seen: float = symbiolab.field(0)
    before = symbiolab.array([0, 0])
    before_again = symbiolab.array([0, 0])
    actions = symbiolab.array([0, 0])
    rewards = symbiolab.array([0.0, 0.0])
    caused = symbiolab.array([0.0, 0.0])
    received = symbiolab.array([0.0, 0.0])
    total = symbiolab.array([0.0, 0.0])

    def choose(self, now):
        self.held, self.ahead = now.sense("held"), now.sense("beside", 0)
        self.carrying = self.held > 0
        for agent, action in enumerate(now.last_actions):
            self.before[agent] = action
        now.because("it holds {}", self.held)
        return now.epsilon_greedy()

    def learn(self, step):
        self.next_held = step.next_sense("held")
        self.steps_seen += 1
        for agent in range(step.agent_count):
            self.before_again[agent] = step.last_actions[agent]
            self.actions[agent] = step.actions[agent]
            self.rewards[agent] = step.rewards[agent]
            self.caused[agent] = step.caused_rewards[agent]
            self.received[agent] = step.received_rewards[agent]
            self.total[agent] += step.rewards[agent]
        step.update()


class JointAction(symbiolab.Learner):
    """Its state is what it holds, and what its partner last did."""

    tables = "made"

    def make_state(self, seen):
        return seen.sense("held"), seen.last_actions[1 - seen.agent]


class Sharing(symbiolab.Learner):
    shared_tables = True


class Halving(symbiolab.Learner):
    starting_memory = {"w": 0}  # noqa: RUF012

    def learn(self, step):
        step.memory["w"] += 0.5


class HalvingInAnArray(symbiolab.Learner):
    starting_memory = {"w": [0, 0]}  # noqa: RUF012

    def learn(self, step):
        step.memory["w"][0] += 0.5


class HalvingAnArray(symbiolab.Learner):
    w = symbiolab.array([1, 2])

    def learn(self, step):
        self.w = self.w / 2


class Generous(symbiolab.Strategy):
    own_weight, others_weight = 0.5, 1.0


class Grudging(symbiolab.Strategy):
    """Each wrong lowers its weight on the other of two agents."""

    others_weight = 1.0
    wrongs: int = symbiolab.field(0)

    def adapt(self, step):
        other = 1 - step.agent
        if step.received_rewards[other] < 0:
            self.wrongs += 1
            step.set_weight(other, 1 / (1 + self.wrongs))
