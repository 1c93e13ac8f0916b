"""A Python learner learns, explains, swaps, stops, rewinds and fails like a built-in one."""

import numpy as np
import pytest

import symbiolab
from sim.engine.layout import FIRST_SIDE_VIEW, FULL_VIEW
from sim.engine.tables import TablesFullError, table_parts, visited_rows
from sim.history.breakpoints import Breakpoint, to_watches
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import explain
from sim.inspection.present.survey import survey
from sim.plugins.loading import load_plugin
from sim.running.edits import ChangeSetting, Forget, SwapLearner, apply_edit
from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.errors import LearnerError
from tests.helpers import steer, stored
from tests.sim.plugins.specimens import HYSTERETIC, ByHand, Plain, Tasks, Traces, run_of

HYSTERETIC_CLASS = load_plugin("learner", HYSTERETIC).code


def tables(run, view=None):
    """Each value that was learned, by agent, view and state, whichever learner holds it."""
    found = {}
    for row in visited_rows(run.state.tables):
        _, agent, its_view = table_parts(row["table"])
        if view in (None, its_view):
            found[agent, view is None and its_view, *row["key"]] = row["values"].tolist()
    return found


def memory_of(run):
    return run.state.memories("Traces").data


def built_in(world, learner, **settings):
    scenario = load_scenario(world).with_learners(learner)
    return Simulation(scenario.with_assignments(f"{key}={settings[key]}" for key in settings))


@pytest.mark.slow
@pytest.mark.parametrize("world", ["goals", "garbage"])
@pytest.mark.parametrize(
    ("code", "twin", "own", "shared"),
    [
        (Plain, "q", {}, {}),
        (Plain, "q", {}, {"view": "own"}),
        (Tasks, "symbiotic", {}, {}),
        (HYSTERETIC_CLASS, "q", {"beta": 0.2}, {"alpha": 0.2}),
    ],
)
def test_the_same_rule_in_python_learns_the_same_tables(world, code, twin, own, shared):
    python, compiled = run_of(code, world, **own, **shared), built_in(world, twin, **shared)
    python.advance(500)
    compiled.advance(500)
    assert tables(python) == tables(compiled)
    assert np.any(list(tables(python).values()))
    assert python.value("epsilon") == compiled.value("epsilon")
    assert np.array_equal(python.state.curve, compiled.state.curve)
    assert np.array_equal(survey(python, 1).values, survey(compiled, 1).values)
    assert outcome(python) == outcome(compiled)


@pytest.mark.slow
@pytest.mark.parametrize("world", ["goals", "garbage"])
def test_q_learning_worked_in_plain_arithmetic_matches_the_built_in_one(world):
    python = Simulation(run_of(ByHand, world).scenario.with_strategies("mutualism"))
    compiled = Simulation(built_in(world, "q").scenario.with_strategies("mutualism"))
    python.advance(600)
    compiled.advance(600)
    assert tables(python, FIRST_SIDE_VIEW) == tables(compiled, FULL_VIEW)
    assert np.any(list(tables(python, FIRST_SIDE_VIEW).values()))


def test_hysteretic_takes_bad_news_at_beta_even_when_steered():
    run = run_of(HYSTERETIC_CLASS, "goals", initial_value=0.5, beta=0.1, alpha=0.4)
    steer(run, "left stay")
    assert explain(run, 0).manner == "steered"
    assert explain(run, 0).tables[0].update.new_value == pytest.approx(0.5 + 0.1 * (0.45 - 0.5))
    steer(run, "left stay")
    assert explain(run, 0).tables[0].update.new_value == pytest.approx(0.5 + 0.4 * (1.45 - 0.5))


def test_the_numbers_shown_recompute_the_stored_value():
    run = Simulation(run_of(Traces).scenario.with_strategies("predation"))
    rates, manners = set(), set()
    for _ in range(150):
        run.advance(1)
        found = explain(run, 1)
        (table,) = found.tables
        update = table.update
        reward = sum(share.weight * share.reward for share in update.shares)
        target = reward + update.gamma * update.next_value
        stored = run.state.tables.rows[run.turns[1].rows[0]]["values"][found.action]
        assert update.old_value + update.alpha * (target - update.old_value) == stored
        assert (found.epsilon, "explored" in found.events) == (None, False)
        assert table.values[found.best_action] == max(table.values)
        assert (found.learner, table.written[found.action]) == ("Traces", run.step)
        rates.add(update.alpha)
        manners.add(found.manner)
    assert {1, 1 / 2, 1 / 3} <= rates
    assert manners == {"by its own rule"}


def test_rewinding_and_forking_agree_with_a_straight_run():
    def played(*stretches):
        run = run_of(Traces, learners="Traces,symbiotic", max_steps=30)
        for steps, edit in zip(stretches, edits, strict=False):
            run.advance(steps)
            apply_edit(run, edit)
        return run

    edits = ChangeSetting((0, 1), "echo", 0.25), SwapLearner((1,), "traces"), Forget((0,))
    pair = Comparison(Timeline(played()))
    for edit in edits:
        for _ in range(40):
            pair.advance(1)
        pair.edit(edit)
    assert pair.simulation.digest() == played(40, 40, 40).digest()
    assert pair.simulation.value("echo", 1) == 0.25
    pair.timeline.seek(80)
    assert pair.simulation.digest() == played(40, 40).digest()
    pair.fork()
    pair.advance(60)
    assert pair.divergence is None
    assert pair.boards[0].simulation.digest() == pair.boards[1].simulation.digest()


def test_a_swap_keeps_what_it_knew_and_forgetting_clears_it():
    run = run_of(Traces)
    run.advance(50)
    known, memory = tables(run, FIRST_SIDE_VIEW), memory_of(run).copy()
    apply_edit(run, SwapLearner((0, 1), "symbiotic"))
    run.advance(50)
    apply_edit(run, SwapLearner((0, 1), "Traces"))
    assert list(run.learners)[-1] == run.learner(0).name == "Traces"
    assert tables(run, FIRST_SIDE_VIEW) == known != {}
    assert np.array_equal(memory_of(run), memory)
    apply_edit(run, Forget((0, 1)))
    assert tables(run, FIRST_SIDE_VIEW) == {}
    assert np.array_equal(memory_of(run), memory_of(run_of(Traces)))


def test_the_digest_covers_its_memory_and_ignores_it_unused():
    run = run_of(Traces)
    before = run.digest()
    run.memory(1)["last"][0] += 1
    assert run.digest() != before
    assert (
        run_of(Traces, learners="q").train(2).digest() == built_in("garbage", "q").train(2).digest()
    )


@pytest.mark.parametrize("text", ["b.pick-up", "large-update=0.5", "episode=2"])
def test_a_breakpoint_stops_on_the_same_step(text):
    runs = run_of(Plain), built_in("garbage", "q")
    for run in runs:
        assert run.advance(1000, watches=to_watches([Breakpoint.parse(text, run.scenario)]))
    assert runs[0].step == runs[1].step


@pytest.mark.parametrize(
    ("place", "step"), [("choose", 1), ("choose", 31), ("learn", 31), ("learn", 45), ("end", 60)]
)
def test_an_exception_leaves_the_last_whole_step(place, step):
    def start():
        scenario = run_of(Traces, max_steps=30).scenario
        return Simulation(scenario.with_assignments([f"b.fail_at={step}", f"fail_in={place}"]))

    run, whole = start(), start()
    whole.prepare(), whole.advance(step - 1)
    for _ in range(2):
        with pytest.raises(LearnerError, match=r"specimens.py, line \d+: ZeroDivision") as caught:
            run.advance(100)
        assert stored(run) == stored(whole)
    assert "return 1 / 0" in caught.value.traceback
    assert "situation.py" not in caught.value.traceback
    for each in run, whole:
        apply_edit(each, ChangeSetting((1,), "fail_at", -1))
        each.advance(40)
    assert stored(run) == stored(whole)


def test_ctrl_c_leaves_the_last_whole_step():
    class Interrupted(symbiolab.Learner):
        def end_episode(self, step):
            if step.episodes == 3:  # past the stretch on which its repeatability is tried
                raise KeyboardInterrupt

    run, whole = (run_of(Interrupted, learners="symbiotic,Interrupted") for _ in range(2))
    whole.advance(399)
    with pytest.raises(KeyboardInterrupt):
        run.train(4)
    assert stored(run) == stored(whole)


def test_side_tables_obey_the_memory_limit():
    class Hoarder(symbiolab.Learner):
        side_tables = ("all",)

        def learn(self, step):
            for number in range(1000):
                step.write((number, int(step.uniform() * 2**53)), 0, 1.0, "all")

    run = run_of(Hoarder, memory_limit=1)
    with pytest.raises(TablesFullError):
        run.advance(10)
    assert len(tables(run, FIRST_SIDE_VIEW)) == 2 * 1000 * run.step > 0


@pytest.mark.parametrize(
    ("method", "body", "words"),
    [
        ("choose", lambda self, now: None, "choose must return one of [0, 1, 2, 3], not None"),
        ("choose", lambda self, now: 4, "not 4"),
        ("choose", lambda self, now: 1.0, "not 1.0"),
        ("choose", lambda self, now: now.epsilon_greedy(9), "there is no table 9"),
        ("choose", lambda self, now: now.setting("gama"), "Did you mean 'gamma'?"),
        ("choose", lambda self, now: setattr(self, "count", 1), "self.count would be lost"),
        ("choose", lambda self, now: self.starting_memory["w"].fill(1), "read-only"),
        ("choose", lambda self, now: exit(3), "SystemExit"),
        ("learn", lambda self, step: step.update(next_value=np.nan), "next_value must be a finite"),
        ("learn", lambda self, step: step.update(rate=1e300, next_value=1e300), "the new value"),
        ("learn", lambda self, step: [step.update(), step.update()], "updated twice"),
        ("learn", lambda self, step: step.write(step.state(), step.action, 1), "by update()"),
        ("learn", lambda self, step: step.write(step.state(), -1, 1), "there is no action -1"),
        ("learn", lambda self, step: step.write((5, 5), 0, 1), "never chosen in"),
        ("learn", lambda self, step: step.read((2**63, 0)), "two 64-bit"),
        ("learn", lambda self, step: step.read((0, 0), "notes"), "no side table 'notes'"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(method, body, words):
    code = type("Faulty", (symbiolab.Learner,), {method: body, "starting_memory": {"w": [0.0]}})
    run = run_of(code)
    run.kept_plain = frozenset({"Faulty"})
    with pytest.raises(LearnerError) as caught:
        run.advance(1)
    assert words in str(caught.value)
    run.kept_plain = frozenset()
    assert stored(run) == stored(run_of(code))
