"""Agent 1 has the number of the party OTHERS, and agent 17 is beyond every array of parties."""

import numpy as np
import pytest

import symbiolab
from sim.engine import grid
from sim.inspection.replays import budget
from sim.inspection.replays.rollouts import Interval, clearly_best
from tests.helpers import command

AGENTS = pytest.mark.parametrize(("agent", "label"), [(1, "B"), (17, "#17")])


def crowd(world, strategy=None, **settings):
    room = symbiolab.random_map(world, 1, rows=12, columns=12)
    settings = {"max_steps": 20, "epsilon": 1, **settings}
    return symbiolab.Run(room, population=18, learner="q", strategy=strategy, settings=settings)


def after_a_theft(agent, **options):
    """Return a run of Coins in which the agent has just taken another's coin, and that other."""
    run = crowd("coins", **options).step()
    while "took another's coin" not in run.explain(agent).events:
        run.step()
    (victim,) = np.flatnonzero(run._simulation.agents["reward"] == -2)
    return run, int(victim)


@AGENTS
def test_an_update_weighs_its_own_reward_and_that_of_the_agent_concerned(agent, label):
    run, victim = after_a_theft(agent, strategy="1:0.25", credit="caused")
    update = run.explain(agent).tables[0].update
    shares = [(each.agent, each.weight, each.reward) for each in update.shares]
    assert shares == [(label, 1, 1), (run.explain(victim).agent, 0.25, -2)]
    assert update.reward == 0.5
    taken = run.events(agent).happenings
    assert [(each.reward, each.payee) for each in taken if each.name == "other-coin"] == [
        (-1, victim)
    ]
    assert run.value_history(agent, "weights").names == (label, "the others")
    assert run.value_history(agent, "weights").values[-1].tolist() == [1, 0.25]


@AGENTS
def test_a_choice_is_judged_for_the_agent_and_for_all_the_others(agent, label):
    run, victim = after_a_theft(agent, strategy="1:0.25", gamma=0)
    found, owner = run.was_it_right(agent, 20), run.explain(victim).agent
    chosen = found.prospects[found.chosen]
    # It may lose the coin by lot, but each that it wins is 1 for it and −2 for the owner.
    won = chosen.events["other-coin"]
    assert chosen.own == pytest.approx(won)
    assert chosen.others <= -won
    assert found.deed == f"{label} took {owner}'s coin."
    assert f"{label} weighs its own reward by 1 and the others' by 0.25" in found.reason


@AGENTS
def test_an_adapting_strategy_has_one_relationship(agent, label):
    (trust,) = crowd("coins", "reciprocity").step().explain(agent).relationships
    assert str(trust).startswith("Trust in the others: 1.")


@AGENTS
def test_routes_and_counts_are_the_agents_own(agent, label):
    run = crowd("garbage")
    steps = run.trajectory(60)
    own = steps["agent"] == agent
    time = np.zeros((12, 12), int)
    np.add.at(time, (steps["row"][own], steps["column"][own]), 1)
    assert (run.routes(agent).agent, run.routes(agent).time.tolist()) == (label, time.tolist())
    assert run.event_counts(agent).counts["moved"] == steps["moved"][own].sum()


@pytest.mark.parametrize("start", [{"learner": "q"}, {"start_from": "pretrained"}])
def test_the_values_in_its_own_cell_are_those_of_its_next_choice(start):
    room = symbiolab.random_map("garbage", 1, rows=12, columns=12)
    run = symbiolab.Run(room, population=18, **start).step(130)
    cells = {agent: grid.position(run._simulation.agents[agent].cell) for agent in (1, 17)}
    surveyed = {agent: run.values(agent)[cell][0].tolist() for agent, cell in cells.items()}
    run.step()
    assert surveyed == {agent: run.explain(agent).tables[0].values for agent in cells}


def test_a_slow_crowd_gets_fewer_replays_and_episodes_and_says_so(monkeypatch):
    run = crowd("coins").train(30).step(5)
    assert (run.was_it_right(17).replays, run.routes(17).episodes) == (200, (1, 31))
    monkeypatch.setattr(budget, "_WORK", 400 * run._simulation.step_cost)
    found = run.was_it_right(17)
    assert 2 <= found.replays < 20
    assert f"{found.replays} replays cannot tell whether another action is better" in found.verdict
    assert run.was_it_right(17, 30).replays == 30
    assert (run.routes(17).episodes, run.routes(17, 31).episodes) == ((27, 31), (1, 31))
    history = run.value_history(17)
    assert history.title.endswith("over the last 400 steps")
    assert history.steps[0] == run.steps - 400
    with pytest.raises(symbiolab.UserError, match="Cannot tell when it was doomed"):
        run.point_of_no_return(17)
    with pytest.raises(symbiolab.UserError, match="Name one"):
        run.costly_choices()


def test_luck_alone_seldom_makes_one_of_several_rivals_clearly_better():
    noise = np.random.default_rng(0).normal(size=(300, 5, 20))
    alone, widened = (
        np.mean([clearly_best(dict(enumerate(each)), 0, rivals)[0] != 0 for each in noise])
        for rivals in (1, 4)
    )
    assert widened < min(0.05, alone / 2)
    assert Interval.of(noise[0, 0], 4).high > Interval.of(noise[0, 0]).high


def test_explain_speaks_of_the_agent_that_met_the_breakpoint(capsys, tmp_path):
    run, _ = after_a_theft(17)
    run.save(tmp_path / "run.symbio")
    out = command(capsys, "explain", tmp_path / "run.symbio", "--last", "other-coin").out
    assert out.count("Step ") == 1
    assert "#17 (q) chose" in out
