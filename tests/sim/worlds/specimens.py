"""Worlds as users write them, which the tests load as classes and from this file."""

import numpy as np

import symbiolab
from symbiolab import Action, Event, Gauge, Sense, Setting, Tally, Thing


class Hauler(symbiolab.Agent):
    strength: int = symbiolab.field(0, 0, 9)
    strength_before: int = symbiolab.field(0, role=symbiolab.Role.TRACE)


class Well(symbiolab.World):
    """Haul the bucket up together. It has two actions, no tasks and a true ending."""

    default_map = "aob"
    legend = (Thing("well", "o", shape="ring"),)
    actions = (Action("haul", did="hauled"), Action("rest", did="rested"))
    agent_class = Hauler
    settings = (
        Setting("depth", "how many hauls bring it up", 12, 1, 20, fixed=True),
        Setting("snap_at", "the step at which a rule fails", -1, -1, 10**9),
    )
    events = (Event("weary", "was too weary to haul", failure=True),)
    tallies = (Tally("hauls", "hauls", "{}'s hauls"),)
    gauges = (Gauge("strength", "strength_before", 2),)
    headline = "steps"

    height: int = symbiolab.field(0, 0, 28)
    ever_hauled = symbiolab.array(np.zeros(8, int))

    def senses(self):
        return [Sense("height", 0, 28), Sense("strength", 0, 9)]

    def reset(self):
        self.height = 0
        for hauler in self.agents:
            hauler.strength = 3

    def act(self):
        for hauler in self.agents:
            hauler.strength_before = hauler.strength
            if hauler.action == 1:
                hauler.strength = min(hauler.strength + 1 + self.below(2), 9)
            elif hauler.strength == 0:
                self.note(hauler, "weary")
            else:
                hauler.strength -= 1
                self.height += 1
                self.ever_hauled[hauler.index] += 1
                self.count(hauler, "hauls")
        if self.step == self.setting("snap_at"):
            self.ever_hauled[self.step + 8] = 0
        if self.is_up():
            self.terminated = True
            for hauler in self.agents:
                self.pay(hauler, hauler.index, 1.0)

    def is_up(self):
        return self.height >= self.setting("depth")

    def sense(self, hauler):
        self.set_sense(hauler, "height", self.height)
        self.set_sense(hauler, "strength", hauler.strength)

    def status(self, hauler):
        return {"strength": hauler.strength}


class SlowWell(Well):
    """The same rules, in a form that cannot be compiled."""

    def is_up(self):
        return any(self.height >= depth for depth in [self.setting("depth")])


class Clock(symbiolab.World):
    """Name the hour. It has twelve actions, and the one just named is forbidden."""

    default_map = "a.b"
    actions = (*(Action(f"hour-{hour}") for hour in range(11)), Action("pass"))

    hour: int = symbiolab.field(0, 0, 10)

    def senses(self):
        return [Sense("hour", 0, 10)]

    def act(self):
        for agent in self.agents:
            self.pay(agent, agent.index, 1.0 if agent.action == self.hour else 0.0)
        self.hour = (self.hour + 1) % 11

    def sense(self, agent):
        self.set_sense(agent, "hour", self.hour)
        self.forbid(agent, (self.hour + 10) % 11)
