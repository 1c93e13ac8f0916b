import re

import numpy as np
import pytest

from sim.engine.grid import position
from sim.engine.tables import make_room
from sim.inspection.present.explanation import TEXT_DIGITS, explain
from sim.inspection.present.survey import survey
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.running.edits import Steer, apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import simulation, steer
from tests.sim.learners.tables import rows_here, written

WITH_TABLES = [name for name, each in LEARNERS.items() if each.code.tables != "none"]
PAIRS = [(world, learner) for world in WORLDS for learner in WITH_TABLES]


def trained(world, learner):
    scenario = load_scenario(world).with_learners(learner).with_strategies("0.7:-0.3")
    # At its own α of 1, team would have nothing left to learn in the goals world.
    return Simulation(scenario.with_assignments(["credit=all", "alpha=0.3"])).train(60)


def evaluate(terms):
    """Work out a line as it is printed."""
    arithmetic = re.sub(r" \([A-Za-z' ]+\)", "", " + ".join(terms))
    return eval(arithmetic.replace("×", "*").replace("−", "-").replace("^", "**"))


@pytest.mark.parametrize(("world", "learner"), PAIRS)
def test_the_numbers_shown_recompute_the_stored_value(world, learner):
    run, changed = trained(world, learner), 0
    for _ in range(120):
        run.advance(1)
        for table, stored in zip(explain(run, 0).tables, written(run), strict=True):
            if table.update:
                for _, terms, result in table.update.equations(TEXT_DIGITS):
                    assert evaluate(terms) == pytest.approx(evaluate([result]), rel=1e-6, abs=1e-7)
                assert table.update.new_value == stored
                assert evaluate([result]) == pytest.approx(stored, rel=1e-9)
                changed += stored != table.update.old_value
    assert changed


def test_teams_two_updates_account_for_every_change_to_its_tables():
    run, late = trained("garbage", "team"), 0
    for _ in range(120):
        make_room(run.state.tables, 1000, 100)
        before = run.state.tables.rows.copy()
        run.advance(1)
        rows, shown = run.state.tables.rows, set()
        for table in (table for agent in (0, 1) for table in explain(run, agent).tables):
            changes = [each for each in (table.late_update, table.update) if each]
            shown |= {(each.old_value, each.new_value) for each in changes}
            shown.add((changes[0].old_value, changes[-1].new_value))  # if both wrote one value
            for _, terms, result in changes[0].equations(TEXT_DIGITS):
                assert evaluate(terms) == pytest.approx(evaluate([result]), rel=1e-6, abs=1e-7)
            late += bool(table.late_update)
        changed = (rows["values"] != before["values"]) & (before["table"] != 0)[:, None]
        assert set(zip(before["values"][changed], rows["values"][changed], strict=True)) <= shown
        assert (rows["written"][changed] == run.step).all()
    assert late


@pytest.mark.parametrize(("world", "learner"), PAIRS)
def test_inspecting_changes_nothing_and_adds_no_rows(world, learner):
    run = trained(world, learner)
    run.advance(3)
    before = run.digest(), run.state.tables.used, run.state.data.tobytes()
    survey(run, 0), explain(run, 0)
    assert (run.digest(), run.state.tables.used, run.state.data.tobytes()) == before


@pytest.mark.parametrize(("world", "learner"), PAIRS)
def test_the_survey_at_its_own_cell_is_what_it_then_chooses_by(world, learner):
    run = trained(world, learner)
    run.advance(1)
    values = survey(run, 1).values[position(run.agents[1].cell)]
    run.advance(1)
    for table, surveyed in zip(explain(run, 1).tables, values, strict=True):
        assert table.values == [
            None if np.isinf(each) else each for each in surveyed[: len(table.values)]
        ]


@pytest.mark.parametrize(
    ("values", "epsilon", "manner"),
    [
        ([0, 3, 0, 0], 0, "greedy"),
        ([3, 3, 0, 0], 0, "breaking a tie"),
        ([0, 3, 0, 0], 1, "exploring"),
    ],
)
def test_it_says_how_the_action_was_chosen(values, epsilon, manner):
    run = simulation("garbage", "a1", "q", epsilon=epsilon)
    rows_here(run)[0].values[:4] = values
    assert explain(run, 0) is None
    run.advance(1)
    assert (explain(run, 0).manner, explain(run, 0).tables[0].values) == (manner, values)


def test_a_steered_agent_learns_from_the_move_while_the_other_chooses():
    run = simulation("goals", "a1\nb2", "q", epsilon=0)
    apply_edit(run, Steer((0,), 3))
    run.advance(1)
    assert [explain(run, agent).manner for agent in (0, 1)] == ["steered", "breaking a tie"]
    assert written(run) == [0.3]


def test_sociality_explains_its_aim_and_the_update_of_w():
    run = simulation("goals", "2a.1", "sociality", omega=1)
    run.memory(0).w[:2] = 2, 6
    steer(run, "right", "right")
    text = str(explain(run, 0))
    assert "Aim: goal 1, as its w is least (chance ω = 1)\nw: goal 1 2, goal 2 6" in text
    assert "w of goal 1: 0.3×2 + (1−0.3)×2 = 2" in text
