"""A user's world that cannot take a crowd is told why, and how to mend it."""

import numpy as np
import pytest

import symbiolab
from symbiolab import Run, Sense, Task, UserError, World


def world(**members):
    room = "a....\n.....\n.....\n....b"
    return type("Own", (World,), {"default_map": room, "compiles": False, **members})


def for_each_agent(make):
    return lambda self: [make(agent) for agent in range(self.agent_count)]


def count_visits(self):
    for agent in self.agents:
        self.visits[agent.index] += 1


@pytest.mark.parametrize(
    "members",
    [
        {"senses": for_each_agent(lambda agent: Sense("seen", 0, 1, index=agent))},
        {"senses": for_each_agent(lambda agent: Sense(f"far{agent}", 0, 2**30))},
        {"tasks": for_each_agent(lambda agent: Task(f"for {agent}", ("row",)))},
        {"tasks": for_each_agent(lambda agent: Task(f"for {agent}", ("row",), goal=f"g{agent}"))},
    ],
)
def test_a_sense_or_a_task_for_each_agent_is_refused_at_once(members):
    assert Run(world(**members)).steps == 0
    with pytest.raises(UserError, match=r"crowd of 14 agents\. .* self\.party_count"):
        Run(world(**members), population=14)


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "size"), [("reset", 8), ("act", 8), ("act", 2)])
def test_an_array_for_a_few_agents_fails_by_the_first_step(rule, size):
    own = world(visits=symbiolab.array(np.zeros(size)), **{rule: count_visits})
    with pytest.raises(UserError, match=r"line \d+: .*crowd of 12 agents\. .* agent_class"):
        Run(own, population=12).step(1)


@pytest.mark.parametrize("name", ["is_crowd", "party_count", "party_of", "nearest_agent"])
@pytest.mark.parametrize("form", [lambda self: 1, symbiolab.field(3), 3])
def test_an_older_member_with_one_of_the_names_for_crowds_is_named(name, form):
    with pytest.raises(UserError, match=rf"'{name}'.* Rename yours"):
        Run(world(**{name: form}))
