"""What learners and strategies can read, keep and report, used as their authors would."""

import numpy as np
import pytest

import symbiolab
from sim.engine.tables import visited_rows
from sim.plugins.loading import load_plugin
from sim.running.transfer import carried_over, lost_tables, with_code
from symbiolab import LearnerError, Run, Setting, UserError
from tests.helpers import DATA, command, example
from tests.sim.compiling.both_ways import plain, uncompiled
from tests.sim.plugins import specimens
from tests.sim.plugins.specimens import Generous, Grudging, JointAction, Sharing, Witness

RESEARCHERS = DATA / "learners" / "researchers.py"
YARD = {"world": "garbage", "map": "2.1\n**.\nab."}
ONE = "--seeds", 1, "--jobs", 1, "--json"


def kept(run, agent=0):
    return run._simulation.memory(agent)


def steered(run, *steps):
    for actions in steps:
        for agent, action in enumerate(actions.split()):
            run.steer(action, agent)
        run.step()
    return run


@pytest.fixture(params=[lambda run: run, plain], ids=["compiled", "plain"])
def mode(request):
    return request.param


@pytest.mark.slow
def test_a_learner_sees_every_action_and_reward(mode):
    """In the second step A delivers to B's place while B picks up a piece."""
    run = steered(mode(Run(YARD, learner=Witness)), "forward wait")
    assert (kept(run).before.tolist(), kept(run).before_again.tolist()) == ([-1, -1], [-1, -1])
    steered(run, "forward forward")
    a, b = kept(run, 0), kept(run, 1)
    assert a.before.tolist() == a.before_again.tolist() == b.before.tolist() == [0, 3]
    assert a.actions.tolist() == b.actions.tolist() == [0, 0]
    assert a.rewards.tolist() == b.rewards.tolist() == [0, 110]
    assert (a.caused.tolist(), b.caused.tolist()) == ([0, 100], [0, 10])
    assert (a.received.tolist(), b.received.tolist()) == ([0, 0], [100, 10])


def test_rewards_sum_to_each_agents_score():
    run = Run("garbage", learner=Witness).train(40)
    assert kept(run).total == pytest.approx(run.curve().score.sum(axis=0))
    assert uncompiled(run) == set()


def test_it_reads_senses_by_name_and_gives_its_reason(mode):
    run = steered(mode(Run(YARD, learner=Witness)), "forward wait")
    assert (kept(run).held, kept(run).next_held, kept(run).ahead) == (0, 1, 2)
    found = run.step().explain("a")
    assert found.reason == "it holds 1"
    assert (found.memory["held"], found.memory["carrying"]) == ("1", "True")
    assert "Reason: it holds 1" in str(found)


def test_fields_keep_their_types_and_start_over_when_it_forgets():
    run = Run(YARD, learner=Witness).step(30)
    memory = kept(run)
    assert [type(each) for each in (memory.held, memory.carrying, memory.steps_seen)] == [
        int,
        bool,
        float,
    ]
    assert [kept(each).steps_seen for each in (run, run.fork().seek(7))] == [30, 7]
    assert [kept(run.forget("a"), agent).steps_seen for agent in (0, 1)] == [0, 30]


@pytest.mark.slow
def test_its_own_measure_is_reported_for_each_agent(capsys):
    learners = f"q,{specimens.__file__}:Witness"
    found = command(capsys, "train", "garbage", "--learner", learners, "--episodes", 2, *ONE).json
    measures = found["runs"][0]["measures"]
    assert (measures["steps_seen_b"], "steps_seen_a" in measures) == (200, False)


def test_a_state_of_its_own_making_keys_its_table(mode):
    run = steered(mode(Run(YARD, learner=JointAction, settings={"alpha": 1})), "forward left")
    assert run.explain("a").saw == ["its own state (0, -1)"]
    steered(run, "left right")
    assert run.explain("a").saw == ["its own state (1, 2)"]
    rows = visited_rows(run.step(500)._simulation.state.tables)
    assert 4 < len(rows) <= 2 * (3 * 4 + 1)


def test_a_made_state_is_saved_and_surveyed(tmp_path):
    run = Run(YARD, learner=JointAction).step(150)
    run.save(tmp_path / "run.symbio")
    opened = Run.open(tmp_path / "run.symbio", learner=JointAction)
    assert opened.explain("a") == run.explain("a")
    values = opened.values("a")[0, 0, 0].tolist()
    assert opened.step().explain("a").tables[0].values == values
    assert opened.step(99).digest() == run.step(100).digest()


def test_a_shared_table_teaches_one_what_another_did(tmp_path):
    run = plain(Run({"world": "goals", "map": "a1b.2"}, learner=Sharing, settings={"view": "own"}))
    steered(run, "right stay")
    assert run.values("b")[0, 0, 0, 3] == 0.3
    run.save(tmp_path / "run.symbio")
    assert np.array_equal(
        Run.open(tmp_path / "run.symbio", learner=Sharing).values("b"), run.values("a")
    )
    assert run.forget("b").values("a").max() == 0


def test_a_learner_changes_its_weights_from_that_step_on():
    class Convert(symbiolab.Learner):
        def learn(self, step):
            if step.number == 2:
                step.set_weight(1, 0.5)
            step.update()

    run = steered(plain(Run(YARD, learner=[Convert, "q"])), "forward wait", "forward wait")
    assert (run.explain("a").tables[0].update.reward, run.agents[0].strategy) == (50, "(1, 0.5)")
    assert run.seek(1).agents[0].strategy == "self-improvement"


@pytest.mark.slow
def test_value_decomposition_gives_all_the_error_of_their_summed_values():
    run, errors = Run("garbage", learner=example("ValueDecomposition")).train(60), []
    for _ in range(300):
        before = visited_rows(run._simulation.state.tables)
        simulation = run.step()._simulation
        rows, turns = simulation.state.tables.rows, simulation.turns
        old = {(row["table"], *row["key"]): row["values"] for row in before}

        def values(number, rows=rows, old=old):
            return old.get((rows[number]["table"], *rows[number]["key"]), np.zeros(4))

        chosen = [values(turns[each].rows[0])[simulation.agents[each].action] for each in (0, 1)]
        best = [values(turns[each].next_rows[0]).max() for each in (0, 1)]
        errors.append(simulation.agents["reward"].sum() + 0.9 * sum(best) - sum(chosen))
        for agent in 0, 1:
            new = run.explain(agent).tables[0].update.new_value
            assert new == pytest.approx(chosen[agent] + 0.1 * errors[-1], abs=1e-9)
    assert np.count_nonzero(errors) > 30


@pytest.mark.slow
def test_inequity_aversion_learns_as_a_researchers_own_version_does():
    settings = {"envy": 0.3, "guilt": 0.2}
    ours, theirs = (
        Run("coins", learner=each, settings=settings).step(400)
        for each in (example("InequityAversion"), f"{RESEARCHERS}:Inequity")
    )
    assert ours.values("a") == pytest.approx(theirs.values("a"), abs=1e-9)
    assert kept(ours).last_felt > 0
    assert ours.values("a") != pytest.approx(Run("coins").step(400).values("a"), abs=1e-9)


def test_a_fraction_never_vanishes_into_a_whole_number(mode):
    with pytest.raises(LearnerError, match=r"specimens.py, line \d+: w holds .* start it at 0\.0"):
        mode(Run("goals", learner=specimens.Halving)).step()


@pytest.mark.slow
@pytest.mark.parametrize("learner", [specimens.HalvingInAnArray, specimens.HalvingAnArray])
def test_nor_into_an_array_of_whole_numbers(learner):
    with pytest.raises(LearnerError, match=r"specimens.py, line \d+: .*whole number"):
        Run("goals", learner=learner).step()


def test_a_setting_may_differ_in_some_worlds_and_follow_a_schedule():
    class Cooling(symbiolab.Learner):
        settings = (
            Setting("heat", "", {"goals": 0.8, "garbage": 0.4}, scheduled=True),
            Setting("heat_decay", "", 0.5),
        )

        def end_episode(self, step):
            step.decay("heat", step.setting("heat_decay"))

    run = plain(Run("garbage", learner=Cooling))
    assert [run.train(2).setting("heat"), run.forget().setting("heat")] == [0.1, 0.4]
    assert Run("coins", learner=Cooling).setting("heat") == 0.8


def test_a_fixed_strategy_of_ones_own_is_its_weights():
    own, typed = (Run("coins", strategy=each).train(3) for each in (Generous, "0.5:1"))
    assert own.digest() == typed.digest() != Run("coins").train(3).digest()


def test_an_adapting_strategy_rewinds_and_is_saved(tmp_path, mode):
    def weight(run):
        return run._simulation.weights(0)[1]

    run = mode(Run("coins", strategy=[Grudging, "self-improvement"]))
    assert (weight(run), run.agents[0].strategy) == (1, "Grudging")
    assert run.run_until("b.other-coin")
    first = run.steps
    assert weight(run) == run.explain("a").tables[0].update.shares[1].weight == 0.5
    run.step(500).save(tmp_path / "run.symbio")
    with pytest.raises(UserError, match=r"strategy='specimens\.py:Grudging'"):
        Run.open(tmp_path / "run.symbio")
    opened = Run.open(tmp_path / "run.symbio", strategy=Grudging)
    assert opened.step(300).digest() == run.step(300).digest()
    assert weight(opened) < 0.25
    assert weight(opened.seek(first - 1)) == 1


def test_an_adapting_strategy_can_be_taken_up_and_dropped():
    run = Run("coins", spare_strategies=Grudging).step(10).set_strategy(Grudging, "b").step(900)
    assert [each.strategy for each in run.agents] == ["self-improvement", "Grudging"]
    assert run._simulation.weights(1)[0] < 1
    assert run.set_strategy("mutualism").step(900)._simulation.weights(1) == (1, 1)


def test_a_sweep_varies_strategies_of_ones_own_in_workers(capsys, worker_processes):
    given = [f"{specimens.__file__}:Grudging", f"{specimens.__file__}:Generous", "harm"]
    options = "--episodes", 3, "--seeds", 1, "--jobs", 2, "--json"
    found = command(
        capsys, "sweep", "coins", "--vary", f"strategy={','.join(given)}", *options
    ).json
    expected = [Run("coins", strategy=each).train(3).digest() for each in given]
    assert [run["digest"] for run in found["runs"]] == expected


@pytest.mark.parametrize(
    ("body", "lost", "count"),
    [
        ("side_tables = ('new', 'notes'); n = field(0); more = field(1.0)", 0, 150),
        ("n = field(0)", 2, 150),
        ("side_tables = ('notes',); n = field(0.0)", 0, 0),
    ],
)
def test_reloading_a_learner_keeps_what_still_fits(tmp_path, body, lost, count):
    def saved(body):
        source = f"from symbiolab import Learner, field\nclass Mine(Learner):\n    {body}\n"
        (tmp_path / "mine.py").write_text(source)
        return f"{tmp_path / 'mine.py'}:Mine"

    first = """side_tables = ('notes',); n = field(0)
    def learn(self, step):
        self.n += 1
        step.write(step.state(), 0, 1.0, 'notes')
        step.update()"""
    run = plain(Run("garbage", learner=saved(first))).step(150)._simulation
    changed = with_code(run.scenario, load_plugin("learner", saved(body)))
    moved = carried_over(run, changed)
    old, new = (visited_rows(each.state.tables) for each in (run, moved))
    assert lost_tables(run, changed) == lost == 4 - len(set(new["table"]))
    assert set(new["values"].ravel()) <= set(old["values"].ravel())
    assert len(new) == len(old) * (4 - lost) // 4
    assert (moved.memory(0).n, moved.step, moved.world.episode_step) == (count, 150, 50)
    moved.kept_plain = frozenset({"Mine"})
    assert moved.train(1).step == 200
