"""Users' code behaves as in Python, and a mistake in it gets a clear error or notice."""

import numpy as np
import pytest

import symbiolab
from sim.plugins.plugin import notices_to
from symbiolab import Run, Sense, Thing, UserError, field
from tests.sim.compiling.both_ways import plain, uncompiled


class Robot(symbiolab.Agent):
    energy = field(10)


def world(**members):
    return type("Mine", (symbiolab.World,), {"default_map": "a.b", "agent_class": Robot} | members)


def learner(**members):
    return type("Mine", (symbiolab.Learner,), members)


@pytest.mark.slow
def test_agents_can_be_told_apart_by_is_and_by_equality():
    def act(self):
        for agent in self.agents:
            for other in self.agents:
                same = int(other is agent) + 2 * (other == agent)
                self.pay(agent, other.index, same + 4 * (other is not agent) + 8 * (other != agent))

    run = Run(world(act=act)).step()
    assert (uncompiled(run), run._simulation.agents[0].paid.tolist()[:2]) == (set(), [3, 12])


@pytest.mark.slow
def test_a_variable_that_may_be_unset_compiles_and_fails_only_when_it_is():
    def act(self):
        if self.step < 300:
            reward = 1.0
        self.pay(self.agents[0], 0, reward)

    run = Run(world(act=act)).step(299)
    assert uncompiled(run) == set()
    with pytest.raises(UserError, match=r"test_like_python.py, line \d+: UnboundLocalError"):
        run.step()


@pytest.mark.slow
def test_cells_have_rows_and_columns():
    def act(self):
        corner = self.cell_at(self.row_count - 1, self.column_count - 1)
        self.pay(self.agents[0], 0, 10 * self.row_of(corner) + self.column_of(corner))

    assert Run(world(act=act, default_map="a..\n..b")).step().agents[0].score == 12


def drain(self):
    self.agents[0].energy -= 0.1


def sense_noise(self, agent):
    self.set_sense(agent, "noise", self.below(2))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"act": drain}, "energy holds a 64-bit whole number, not 9.9"),
        ({"reset": lambda self: self.pay(self.agents[0], 0, 1.0)}, "Pay in act"),
        ({"end_episode": lambda self: None}, "end_episode must return the group's cost"),
        ({"senses": lambda self: None}, "senses must return a list of Senses"),
        ({"sense": sense_noise, "senses": lambda _: [Sense("noise", 0, 1)]}, "sense twice"),
        ({"act": lambda self: self.distance(self.agents[0].cell, -1)}, "no way between"),
        ({"legend": (Thing("fox", "x", colour="orange"),)}, "fox cannot be 'orange'"),
    ],
)
def test_a_worlds_slip_is_named(members, words):
    with pytest.raises(UserError, match=words):
        Run(world(**members)).train(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"choose": lambda self, now: None}, "choose must return one of"),
        ({"choose": lambda self, now: 0.5}, "choose must return one of"),
        ({"tables": "made", "make_state": lambda self, seen: 1}, "must return a tuple"),
        ({"choose": lambda self, now: now.epsilon_greedy_on(now.values() * 2)}, "not 10 values"),
    ],
)
def test_a_learners_slip_is_named(members, words):
    with pytest.raises(UserError, match=words):
        Run("coins", learner=learner(**members)).step()


@pytest.mark.slow
@pytest.mark.parametrize("form", [tuple, list, np.array])
def test_a_state_can_be_any_sequence_and_hold_truth_values(form):
    makers = {
        tuple: lambda self, seen: (seen.agent, seen.sense("coin_down") > 0),
        list: lambda self, seen: [seen.agent, seen.sense("coin_down") > 0],
        np.array: lambda self, seen: np.array([seen.agent, int(seen.sense("coin_down") > 0)]),
    }
    run, usual = (
        Run("coins", learner=learner(tables="made", make_state=makers[each])).step(50)
        for each in (form, tuple)
    )
    plain(usual)
    assert (uncompiled(run), run.step(50).digest()) == (set(), usual.step(50).digest())


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"lern": lambda self, step: None}, ["Nothing uses Mine.lern. Did you mean learn?"]),
        ({"side_table": ("n",)}, ["Nothing uses Mine.side_table. Did you mean side_tables?"]),
        (
            {"act": lambda self, now: 0},
            ["Nothing uses Mine.act. A learner's methods are choose, learn and end_episode."],
        ),
        ({"alpha": 0.5}, ["Nothing uses Mine.alpha. Give it in defaults_in."]),
        ({"make_state": lambda *_: (0,)}, ['Nothing uses Mine.make_state. Add tables = "made".']),
        ({"alpha": 0.5, "learn": lambda self, step: step.update(rate=self.alpha)}, []),
    ],
)
def test_a_name_that_nothing_reads_is_pointed_out(members, words):
    with notices_to((notices := []).append):
        Run("coins", learner=learner(**members))
    assert notices == words
