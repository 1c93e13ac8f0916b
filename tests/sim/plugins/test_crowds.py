"""A user's class that cannot cope with a crowd is refused, with the reason and the cure."""

import pytest

import symbiolab
from sim.running.edits import ChangeMap
from symbiolab import LearnerError, Run, UserError

ROOM = symbiolab.random_map("coins", agents=9)


class ByAgent(symbiolab.Strategy):
    def adapt(self, step):
        step.set_weight(step.agent, 0.5)


class Tallying(symbiolab.Learner):
    def learn(self, step):
        step.update(own_reward=step.given_to(step.agent))


@pytest.mark.parametrize(
    ("kind", "code", "method"),
    [("strategy", ByAgent, "set_weight"), ("learner", Tallying, "given_to")],
)
def test_a_class_that_takes_parties_for_agents_never_enters_a_crowd(kind, code, method):
    refusal = pytest.raises(
        UserError, match=f"cannot work in a crowd, where {method} takes a party"
    )
    with refusal:
        Run(ROOM, **{kind: code})
    few = Run(ROOM, population=8, **{kind: code})
    with refusal:
        few._timeline.edit(ChangeMap(tuple(range(8)), str(ROOM.map), population=9))
    many = Run(few.scenario, population=9, learner="q", strategy="selfish")
    with refusal:
        (many.swap if kind == "learner" else many.set_strategy)(code)


def test_a_class_that_knows_of_parties_is_let_in():
    class ByParty(symbiolab.Strategy):
        def adapt(self, step):
            step.set_weight(step.own_party, 0.5)

    assert Run(ROOM, strategy=ByParty).step()._simulation.weights(8) == (0.5, 0)


def test_an_array_of_eight_that_is_too_short_is_put_down_to_the_crowd():
    class Counting(symbiolab.Learner):
        compiles = False
        seen = symbiolab.array([0] * 8)

        def learn(self, step):
            self.seen[step.agent_count - 1 + 7 * (step.agent_count == 2)] += 1

    with pytest.raises(LearnerError, match="The likely cause is the crowd"):
        Run(ROOM, learner=Counting).step()
    with pytest.raises(LearnerError, match=r"with size 8$"):
        Run("coins", learner=Counting).step()


def test_only_a_strategy_can_read_the_weights_that_others_played():
    class Peeking(symbiolab.Learner):
        compiles = False

        def learn(self, step):
            step.weights_of(0)

    with pytest.raises(LearnerError, match="only a strategy"):
        Run("coins", learner=Peeking).step()
