from functools import cache

import pytest

from sim.engine.grid import neighbour, position
from sim.history.breakpoints import Breakpoint, built_in_condition_names, hits, to_watches
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import explain
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario, read_scenario
from sim.support.errors import UserError
from sim.support.slicing import finish

STEPS = 2500


def largest_change(run, agent):
    updates = [table.update for table in explain(run, agent).tables if table.update]
    return max(abs(update.new_value - update.old_value) for update in updates)


def blocked_by_a(now, before):
    b = now.agents[1]
    tried = b.action == 0 and b.energy_before >= 3 and b.cell == b.cell_before
    return tried and now.scenario.map.is_open(*position(neighbour(b.cell, b.heading)))


def delivered_at(now, before, place):
    b = now.agents[1]
    return (
        b.held < before.agents[1].held
        and b.cell == now.world.goal_cell(place)
        and now.world.episode_step > 1
    )


def took_coin(now, owner):
    paid = now.agents[0].paid.tolist()[:2]
    return paid == ([1, -2] if owner else [1, 0])


# Each says, from two states alone, whether its breakpoint should hold.
CASES = {
    "b.energy-below=40": lambda now, before: now.agents[1].energy < 40 <= before.agents[1].energy,
    "b.stranded": lambda now, before: now.agents[1].stranded > before.agents[1].stranded,
    "b.pick-up": lambda now, before: now.agents[1].held > before.agents[1].held,
    "b.delivery-own": lambda now, before: delivered_at(now, before, 1),
    "b.delivery-other": lambda now, before: delivered_at(now, before, 0),
    "b.blocked": blocked_by_a,
    "a.goal-claimed": lambda now, before: now.agents[0].reward == 1,
    "a.own-coin": lambda now, before: took_coin(now, 0),
    "a.other-coin": lambda now, before: took_coin(now, 1),
    "a.apple": lambda now, before: now.agents[0].reward == 1,
    "a.grove-stripped": lambda now, before: (
        now.agents[0].reward == 1 and now.world.has(now.agents[0].cell, "dead tree")
    ),
    "a.slipped": lambda now, before: "slipped" in explain(now, 0).failure,
    "a.aim-changed": lambda now, before: (
        before.step and now.learner_state(0).aim != before.learner_state(0).aim
    ),
    "a.exploring": lambda now, before: explain(now, 0).manner == "exploring",
    "cell-entered=1,2": lambda now, before: any(
        position(agent.cell) == (1, 2) != position(agent.cell_before) for agent in now.agents
    ),
    "a.large-update=5": lambda now, before: largest_change(now, 0) >= 5,
    "episode=3": lambda now, before: now.episode == 3 != before.episode,
    "step=1234": lambda now, before: now.step == 1234,
}


def start(world):
    scenario = load_scenario(world)
    if world == "garbage":
        crowded = {**scenario.to_document(), "map": "*a*b*\n*1*2*\n**+**"}
        scenario = read_scenario(crowded).with_setting("epsilon", 0.5)
    return Simulation(scenario.with_setting("slip", 0.1 if world == "commons" else 0.0))


def world_of(text):
    if any(word in text for word in ("apple", "grove", "slip")):
        return "commons"
    return "coins" if "coin" in text else "goals" if "goal" in text or "aim" in text else "garbage"


@cache
def expected_steps(world):
    run, found = start(world), {text: [] for text in CASES if world_of(text) == world}
    for step in range(1, STEPS):
        before = run.copy(sharing_tables=True)
        run.advance(1)
        for text, steps in found.items():
            if CASES[text](run, before):
                steps.append(step)
    return found


def test_every_condition_has_a_case():
    assert {text.split("=")[0].split(".")[-1] for text in CASES} == set(built_in_condition_names())


@pytest.mark.parametrize("text", CASES)
def test_it_stops_on_the_exact_steps_going_either_way(text):
    world = world_of(text)
    expected = expected_steps(world)[text]
    timeline = Timeline(start(world))
    breakpoints = [Breakpoint.parse(text, timeline.simulation.scenario)]
    watches, stops = to_watches(breakpoints), []
    while timeline.advance(STEPS - 1 - timeline.step, watches=watches):
        stops.append(timeline.step)
        assert len(hits(breakpoints, timeline.simulation)) == 1
    assert stops == expected != []
    timeline.seek(STEPS)
    for step in expected[::-1][:3]:
        assert finish(timeline.searching_back(watches)) == step
        timeline.seek(step)
    timeline.seek(expected[0])
    assert finish(timeline.searching_back(watches)) is None


def test_a_search_goes_back_across_many_snapshots():
    timeline = Timeline(start("goals"))
    timeline.advance(200_000)
    for step in 7, 50_000, 50_001, 199_999:
        watches = to_watches([Breakpoint.parse(f"step={step}", timeline.simulation.scenario)])
        assert finish(timeline.searching_back(watches)) == step


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("strnded", "Did you mean 'stranded'"),
        ("goal-claimed", "cannot happen in the garbage world"),
        ("energy-below=nan", "whole number"),
        ("cell-entered=9,0", "row must be a whole number from 0 to 8"),
        ("cell-entered=3", "ROW,COLUMN"),
        ("stranded=3", "takes no value"),
        ("c.stranded", "unknown agent"),
    ],
)
def test_a_bad_breakpoint_names_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        Breakpoint.parse(text, load_scenario("garbage"))
