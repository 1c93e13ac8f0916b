import shutil

import numpy as np
import pytest

from sim.engine import loop as engine
from sim.engine.curves import BINS
from sim.engine.tables import TablesFullError, build_tables, used_rows
from sim.plugins.built_in import LEARNERS
from sim.running.edits import ChangeSetting, apply_edit
from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import ROOT, process, simulation

PAIRS = [(world, learner) for world in ("goals", "garbage") for learner in LEARNERS]


def start(world, learner, seed=0):
    return Simulation(load_scenario(world).with_learners(learner), seed)


def digest_after(run, steps):
    run.advance(steps)
    return run.digest()


@pytest.mark.parametrize(("world", "learner"), PAIRS)
def test_one_digest_stepped_singly_in_phases_or_flat_out(world, learner):
    singly, phased = start(world, learner), start(world, learner)
    for _ in range(1200):
        singly.advance(1)
        for phase in engine.BEGIN, engine.CHOOSE, engine.ACT, engine.LEARN:
            phased.run_phases(phase)
    assert singly.digest() == phased.digest() == digest_after(start(world, learner), 1200)


def test_the_uncompiled_engine_gives_the_same_digests():
    script = (
        "from tests.sim.test_engine import *\n"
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
    run.state = run.state._replace(
        tables=build_tables(used_rows(run.state.tables)[::-1].copy(), 9000)
    )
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
        delivered.append(run.train(1).agents["delivered"].tolist())
    assert outcome(run)["delivered"] == pytest.approx(np.mean(delivered[30:], axis=0))


def test_an_edit_to_a_rule_in_another_file_reaches_cached_code(tmp_path):
    shutil.copytree(ROOT / "sim", tmp_path / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "sim/paying.py").write_text(
        "from sim.engine.compiled import entry_point\nfrom sim.price import price\n"
        "@entry_point\ndef pay(): return price()\n"
    )
    script = "from sim.paying import pay; print(pay(), len(pay.stats.cache_hits))"
    printed = []
    for price in 10, 10, 20:
        rule = f"from sim.engine.compiled import rule\n@rule\ndef price(): return {price}\n"
        (tmp_path / "sim/price.py").write_text(rule)
        printed.append(
            process("-B", "-c", script, cwd=tmp_path, XDG_CACHE_HOME=str(tmp_path)).out.split()
        )
    assert [paid for paid, _ in printed] == ["10", "10", "20"]
    assert printed[1][1] == "1"
