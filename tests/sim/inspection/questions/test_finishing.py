"""A finished agent's last real choice, and what stands out in an agent's habits."""

import pytest

import symbiolab
from sim.engine.grid import position
from sim.inspection.questions.finishing import finding_last_choice
from sim.inspection.questions.standouts import finding_standouts
from sim.support.slicing import finish
from symbiolab import Run
from tests.sim.inspection.corridors import steered


def last_choice(run):
    return finish(finding_last_choice(run._timeline, 0))


def standouts(run, episodes):
    return finish(finding_standouts(run._timeline, 0, (1, episodes)))


def robot(**settings):
    return Run({"world": "garbage", "map": "a*..1"}, settings={"max_steps": 7} | settings)


@pytest.mark.parametrize("step_reward", [0, -1])
@pytest.mark.parametrize("more", ["left", "left forward", "left forward wait wait"])
def test_a_stranded_robot_last_chose_in_the_step_that_stranded_it(more, step_reward):
    run = steered(robot(energy=9, step_reward=step_reward), f"right forward forward {more}")
    digest = run.digest()
    assert last_choice(run) == 3
    assert run.digest() == digest


def test_a_robot_that_only_rests_or_pushes_at_a_wall_has_not_finished():
    assert last_choice(steered(robot(), "right forward left forward forward")) is None
    assert last_choice(steered(robot(), "right forward wait wait wait wait wait")) is None


def test_an_agent_with_a_goal_last_chose_as_it_claimed_it():
    run = Run({"world": "goals", "map": "a.1" + "#b" + "." * 30 + "2"}, learner="q")
    assert last_choice(steered(run, "right right")) is None
    assert last_choice(run.step(5)) == 2


class Glue(symbiolab.World):
    """An agent that reaches the last column is stuck, and nothing says so."""

    default_map = "a.."
    compiles = False

    def act(self):
        for agent in self.agents:
            if position(agent.cell)[1] < 2:
                self.move(agent)


def test_a_users_world_need_not_say_that_an_agent_has_finished():
    assert last_choice(steered(Run(Glue), "right stay stay")) is None
    assert last_choice(steered(Run(Glue), "right right left left")) == 2


def test_stranding_stands_out_and_an_unfinished_episode_is_left_out():
    strands = "right forward forward wait wait wait wait "
    run = steered(robot(energy=9), strands * 2 + "wait " * 7 + "right forward")
    found = standouts(run, 4)
    assert found.faults == [
        "A became stranded in 2 of 3 episodes, and then did nothing for about 4 steps."
    ]
    assert found.facts[0].startswith("In 3 episodes, A never delivered to its own")
    assert found.facts[1] == "A picked up trash in 2 of 3 episodes."


def test_a_failure_stands_out_if_it_takes_much_of_the_time():
    found = standouts(steered(robot(), "forward " * 7), 1)
    assert found.faults == ["A was blocked by a wall in 100% of its steps."]


def test_harm_to_others_stands_out_beside_the_harmless_way_to_earn():
    run = Run("coins").train(40)
    counts = run.event_counts("a", (1, 40)).counts
    taken = counts["other-coin"] / 40
    assert standouts(run, 40).faults == [
        f"A took another's coin {taken:.3g} times an episode, about as often as it took its own "
        f"coin. That cost the others {2 * taken:.3g} an episode."
    ]
