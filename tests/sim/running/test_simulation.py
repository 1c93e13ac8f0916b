import numpy as np
import pytest

from sim.engine.curves import BINS
from sim.engine.tables import TablesFullError, build_tables, used_rows
from sim.history.timeline import Timeline
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.running.edits import ChangeSetting, apply_edit
from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import process, simulation, tally

PAIRS = [(world, learner) for world in WORLDS for learner in LEARNERS]


def start(world, learner, seed=0):
    return Simulation(load_scenario(world).with_learners(learner), seed)


def digest_after(run, steps):
    run.advance(steps)
    return run.digest()


def another_value(setting, now):
    if setting.choices:
        return next(each for each in setting.choices if each != now)
    if setting.kind is bool:
        return not now
    nearer = now + 1 if now + 1 <= setting.high else (now + setting.low) / 2
    return setting.kind(nearer)


@pytest.mark.slow
@pytest.mark.parametrize(("world", "learner"), PAIRS)
def test_any_setting_changed_in_mid_run_acts_as_it_does_in_a_replay(world, learner):
    first = start(world, learner)
    for name, setting in first.scenario.catalog.items():
        if setting.fixed or name == "new_maps":
            continue
        run = Timeline(first.copy())
        run.advance(300)
        run.seek(250)  # A step back can now keep the engine, as the edit does.
        agents = tuple(range(len(first.agents)))
        run.edit(ChangeSetting(agents, name, another_value(setting, first.scenario.value(name))))
        run.advance(50)
        for step in 300, 245, 300:
            run.seek(step)
            replay = Timeline(first.copy(), run.log)
            replay.seek(min(step, 250))
            fresh = replay.simulation.copy()
            assert digest_after(fresh, step - fresh.step) == run.simulation.digest(), (name, step)


@pytest.mark.slow
@pytest.mark.parametrize(("world", "learner"), PAIRS)
def test_one_digest_stepped_singly_refreshed_or_flat_out(world, learner):
    singly, refreshed = start(world, learner), start(world, learner)
    for step in range(1200):
        singly.advance(1)
        refreshed.advance(1)
        if step % 7 == 0:
            refreshed.refresh()
    assert singly.digest() == refreshed.digest() == digest_after(start(world, learner), 1200)


@pytest.mark.slow
def test_the_uncompiled_engine_gives_the_same_digests():
    script = (
        "from tests.sim.running.test_simulation import *\n"
        "print(*(digest_after(start(*pair), 320) for pair in PAIRS))"
    )
    uncompiled = process("-W", "error::RuntimeWarning", "-c", script, NUMBA_DISABLE_JIT="1")
    assert uncompiled.out.split() == [digest_after(start(*pair), 320) for pair in PAIRS], (
        uncompiled.err
    )


def test_each_seed_gives_its_own_run_and_zero_is_a_seed():
    digests = [digest_after(start("garbage", "q", seed), 500) for seed in (0, 0, 1, 2)]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


def test_the_digest_covers_content_and_not_storage():
    run = start("garbage", "symbiotic").train(20)
    before = run.digest()
    run.state.tables = build_tables(used_rows(run.state.tables)[::-1].copy())
    assert run.digest() == before
    rows = used_rows(run.state.tables)
    rows["values"][rows["visits"].argmax(), 0] += 1e-9
    assert run.digest() != before


def test_the_outcome_episode_leaves_the_run_alone():
    run = start("goals", "sociality").train()
    before = run.digest()
    assert outcome(run) == outcome(run)
    assert run.digest() == before


def test_full_tables_stop_the_run_whole_and_it_goes_on_with_more_room():
    picture = "abcdefgh....\n" + "............\n" * 10 + "....12345678"
    limited = simulation("goals", picture, "q", memory_limit=1)
    with pytest.raises(TablesFullError, match="view=own"):
        limited.advance(5000)
    apply_edit(limited, ChangeSetting((0,), "memory_limit", 64))
    assert digest_after(limited, 5000 - limited.step) == digest_after(
        simulation("goals", picture, "q"), 5000
    )


def test_the_curve_keeps_true_means_in_a_fixed_size():
    run = Simulation(load_scenario("goals").with_setting("outcome_episodes", 3000)).train(2101)
    steps, curve = run.state.recent_episodes().steps, run.state.learning_curve()
    assert steps.sum() == run.step
    assert len(curve.episodes) <= BINS
    assert curve.episodes[-1] == 2101
    assert curve.steps.tolist() == [part.mean() for part in np.split(steps, curve.episodes[:-1])]


def test_the_garbage_outcome_is_the_mean_of_the_last_hundred_episodes():
    run, delivered = start("garbage", "symbiotic"), []
    for _ in range(130):
        delivered.append(tally(run.train(1), "delivered"))
    assert outcome(run)["delivered"] == pytest.approx(np.mean(delivered[30:], axis=0))
