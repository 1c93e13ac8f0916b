"""These worlds, learners and strategies are written as users write them, to try the window."""

import symbiolab
from symbiolab import Action, Event, Sense, Tally, Thing

SHAPES = "disc", "ring", "square", "diamond", "triangle", "star"


class Bazaar(symbiolab.World):
    """It has as many actions and events as a world can, many things, and no tasks."""

    default_map = """
        a.ijk1
        lmnop2
        qrs..b
    """
    legend = (
        *(
            Thing(
                f"ware {mark}", mark, shape=SHAPES[number % 6], colour=("red", "blue")[number % 2]
            )
            for number, mark in enumerate("ijklmnopqrs")
        ),
        Thing("stall", "12345678", shape="square", owned=True),
    )
    actions = (
        Action("on", keys=("Up",), forward=True),
        Action("veer", keys=("Right",), turn=1),
        *(Action(f"bid {number}") for number in range(29)),
        Action("rest", keys=("Enter",)),
    )
    events = tuple(Event(f"event-{number}", f"met event {number}") for number in range(32))
    tallies = (Tally("debt", "debt run up", "{}'s debt"),)
    headline = "debt"

    def senses(self):
        return [Sense("tick", 0, 1)]

    def sense(self, agent):
        self.set_sense(agent, "tick", self.episode_step % 2)

    def act(self):
        for agent in self.agents:
            self.pay(agent, agent.index, -0.001 * abs(agent.action - 7))
            self.count(agent, "debt", -1.0 * agent.action)


class Mumbling(symbiolab.World):
    """All of its wording fails, and so does a third agent."""

    default_map = "a.b.."
    setting_defaults = {"max_steps": 2}  # noqa: RUF012

    def senses(self):
        if self.agent_count > 2:
            raise KeyError("no third agent")
        return []

    def describe_senses(self, seen):
        raise KeyError("no senses")

    def describe_episode(self):
        raise KeyError("no result")

    def status(self, agent):
        raise KeyError("no status")


class Counting(symbiolab.Learner):
    """It takes the action that it has tried least."""

    side_tables = ("tries",)
    choices: int = symbiolab.field(0)

    def choose(self, now):
        tries, least = now.read(now.state(), "tries"), now.legal[0]
        for action in now.legal:
            if tries[action] < tries[least]:
                least = action
        now.because("tried only {} times", tries[least])
        return least

    def learn(self, step):
        step.update()
        step.add(step.state(), step.action, 1.0, "tries")
        self.choices += 1


class Dreaming(symbiolab.Learner):
    """It expects far too much."""

    def learn(self, step):
        step.update(next_value=1e12)


class Souring(symbiolab.Strategy):
    """It cares less for the others with every step."""

    others_weight = 1.0

    def adapt(self, step):
        for other in range(step.agent_count):
            if other != step.agent:
                step.set_weight(other, step.weights[other] * 0.9)
