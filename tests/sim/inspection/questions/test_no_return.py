import heapq

import pytest

import symbiolab
from sim.inspection.replays import rescuers
from sim.scenarios.reading import load_scenario
from symbiolab import Run, UserError
from tests.helpers import scenario
from tests.sim.inspection.corridors import steered, taught

HEADINGS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def can_reach_the_charger(run):
    """By the map alone: a move costs 3 and a turn 1, and a stranded robot is a wall."""
    me, other = run.agents
    rows = str(load_scenario("shift").map).split()
    floor = {
        (r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != "#"
    }
    if other.energy < 3 and floor[other.position] != "+":
        del floor[other.position]
    waiting, seen = [(0, me.position, HEADINGS[me.heading])], set()
    while waiting:
        cost, cell, (down, right) = heapq.heappop(waiting)
        if cell in floor and (cell, down, right) not in seen and cost <= me.energy:
            if floor[cell] == "+":
                return True
            seen.add((cell, down, right))
            heapq.heappush(waiting, (cost + 3, (cell[0] + down, cell[1] + right), (down, right)))
            for turned in (right, -down), (-right, down):
                heapq.heappush(waiting, (cost + 1, cell, turned))
    return False


@pytest.mark.slow
@pytest.mark.parametrize("seed", [101, 102, 103])
def test_on_the_shift_it_is_the_step_that_puts_the_charger_out_of_reach(seed):
    run = Run("shift", learner="symbiotic", seed=seed).train(1000)
    found = run.point_of_no_return("a")
    assert found.rescuer == "Team"
    assert can_reach_the_charger(run.seek(found.step - 1))
    assert not can_reach_the_charger(run.seek(found.step))
    assert found.headline.endswith(f"with energy {run.agents[0].energy}.")
    assert "no way to regain energy" in found.detail


def test_the_worst_choices_on_the_shift_were_made_while_the_charger_was_in_reach():
    run = Run("shift", learner="symbiotic", seed=104).train(300)
    worst = run.misjudgements("a")
    assert len(worst) == 16
    assert all(can_reach_the_charger(run.seek(each.step - 1)) for each in worst)


def test_no_choice_is_the_worst_where_nothing_can_be_earned():
    run = Run(scenario("commons", "a.*", max_steps=30), settings={"epsilon": 0}).step()
    run.remove((0, 2)).set_value("stay", 9, "a").step(20)
    assert [each.step for each in run.misjudgements("a", 1) if each.step > 1] == []


class Cliff(symbiolab.World):
    """The well pays in every step. Whoever walks onto the ledge can never leave it."""

    default_map = "w.a.x"
    legend = (symbiolab.Thing("well", "w"), symbiolab.Thing("ledge", "x"))

    def act(self):
        for agent in self.agents:
            if not self.has(agent.cell, "ledge"):
                self.move(agent)
            if self.has(agent.cell, "well"):
                self.pay(agent, agent.index, 1.0)


@pytest.fixture
def cliff():
    settings = {"max_steps": 40, "episodes": 20, "epsilon": 0, "initial_value": 5}
    return Run(Cliff, settings=settings).train(300)


@pytest.mark.slow
def test_a_users_world_has_one_too_and_the_rescuers_are_kept(cliff, monkeypatch):
    start = cliff.steps
    steered(cliff, "left left stay right right right right")
    found = cliff.point_of_no_return("a")
    assert (found.step, found.headline) == (start + 7, "A was doomed at step 7 of episode 301.")
    # From beside the ledge, it takes three steps to the well, which pays in steps 9 to 40.
    assert "still earned 32. After that step, Q-learning could earn nothing." in found.detail
    assert found.method.startswith("No other learner clearly earns more")
    monkeypatch.setattr(rescuers, "_training", None)
    assert cliff.seek(start + 2).point_of_no_return("a") == found


@pytest.mark.slow
def test_an_episode_that_merely_runs_out_has_none(cliff):
    found = cliff.point_of_no_return("a")
    assert (found.step, found.headline) == (None, "A has no point of no return in episode 300.")
    assert found.outlooks[0].possible.mean == 39
    assert found.outlooks[-1].possible.mean == 1


def test_after_a_good_episode_it_looks_in_the_worst_recent_one(cliff):
    start = cliff.set("alpha", 0).steps
    steered(cliff, "right right").train(4)
    found = cliff.point_of_no_return("a")
    assert (found.episode, found.step) == (301, start + 2)
    assert found.detail.endswith("Episode 304 has no such step.")


def test_reaching_the_goal_is_no_doom():
    assert taught().point_of_no_return("a").step is None


def test_it_cannot_tell_where_nothing_can_be_earned():
    run = Run(scenario("commons", "a#*", max_steps=10, episodes=5)).train(2)
    assert run.point_of_no_return("a").headline == "Cannot tell whether A was doomed."
    with pytest.raises(UserError, match="No step has been taken"):
        Run("coins").point_of_no_return("a")
