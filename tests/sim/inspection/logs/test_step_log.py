"""A step log is made from recordings. It must say what the inspector says of each step."""

import csv
import tracemalloc

import pytest

import symbiolab
from sim.history.timeline import Timeline
from sim.inspection.logs import step_log
from sim.inspection.logs.step_log import writing_step_log
from sim.inspection.present.explanation import explain
from sim.inspection.wording import as_text
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import command
from tests.sim.inspection.corridors import timeline_of

UPDATE = ("gamma", "next_value", "target", "alpha", "old_value", "new_value", "mean")


LATE = ("step", "action", "error", "alpha", "old_value", "new_value")


def crumbs_left(world):
    return world.present_count("crumb")


class Pantry(symbiolab.World):
    """Its wording reads cells, other agents and a field, through helpers."""

    default_map = "a*.*\n*.*b"
    legend = (symbiolab.Thing("crumb", "*"),)
    actions = (*symbiolab.MOVES[:4], symbiolab.Action('=rest, "now"'))
    events = (symbiolab.Event("ate", "+1 crumb"),)
    eaten: int = symbiolab.field(0)

    def act(self):
        for agent in self.agents:
            self.move(agent)
            if self.has(agent.cell, "crumb"):
                self.clear(agent.cell)
                self.note(agent, "ate")
                self.pay(agent, agent.index, 1e-7)
                self.eaten += 1

    @property
    def mood(self):
        return "@full" if self["eaten"] % 2 else "hungry\nagain"

    def describe_senses(self, seen):
        return [*super().describe_senses(seen), self.mood]

    def status(self, agent):
        ahead = self.agents[1 - agent.index].score > agent.score
        return {"left": crumbs_left(self), "behind": ahead, "debt": -agent.index, "none": None}


class Rows(symbiolab.Learner):
    tables = "made"

    def make_state(self, seen):
        return seen.sense("row"), -seen.agent


def inspected(simulation):
    world = simulation.world
    for index, agent in enumerate(simulation.agents):
        why = explain(simulation, index)
        for number, table in enumerate(why.tables if why else ()):
            values = zip(why.actions, table.values, strict=True)
            yield {
                "step": why.step,
                "episode": why.episode,
                "episode_step": world.episode_step,
                "agent": why.agent,
                "learner": why.learner,
                "action": why.actions[why.action],
                "manner": why.manner,
                "epsilon": why.epsilon,
                "events": "; ".join(why.events),
                "row": world.row_of(agent.cell),
                "column": world.column_of(agent.cell),
                **world.status(agent),
                "reward": agent.reward,
                "table": table.name,
                "won": why.winner in (number, None),
                "saw": "; ".join(table.saw),
                **{f"value_{action}": value for action, value in values},
                "mixed_reward": table.update and table.update.reward,
                **{name: getattr(table.update, name, None) for name in UPDATE},
                **{f"late_{name}": getattr(table.late_update, name, None) for name in LATE},
            }


def check_log(timeline, first, last, path):
    list(writing_step_log(timeline, first, last, path))
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = []
    timeline.seek(first)
    for _ in range(first, last + 1):
        expected += inspected(timeline.simulation)
        timeline.advance(1)
    assert list(rows[0]) == list(expected[0])
    for row, wanted in zip(rows, expected, strict=True):
        for name, value in wanted.items():
            if isinstance(value, float):
                assert float(row[name]) == value
            else:
                text = as_text(value) if isinstance(value, str) else str(value)
                assert row[name] == ("" if value is None else text), name
    return rows


@pytest.mark.parametrize(
    ("world", "learners"),
    [
        ("garbage", "team,symbiotic"),
        ("goals", "sociality,team"),
        ("coins", "q,team"),
        ("commons", "q"),
    ],
)
def test_it_holds_what_the_inspector_shows(world, learners, tmp_path):
    scenario = load_scenario(world).with_learners(learners).with_setting("slip", 0.1)
    check_log(Timeline(Simulation(scenario)), 3000, 3250, tmp_path / "log.csv")


def test_a_step_is_shown_as_its_edits_left_it(tmp_path):
    run = symbiolab.Run("garbage", learner="team").step(40).swap("q", "a").step(1)
    run.steer("left", "b").step(30).set_energy(7, "a").step(9).forget("b").swap("symbiotic").step(5)
    rows = check_log(timeline_of(run.set_energy(9, "b"), tmp_path), 40, 85, tmp_path / "log.csv")
    assert {row["learner"] for row in rows} == {"team", "q", "symbiotic"}
    assert (rows[-1]["step"], rows[-1]["energy"]) == ("85", "9")


@pytest.mark.parametrize("world", ["goals", "garbage", "coins", "commons"])
def test_a_crowds_log_agrees_with_its_explanations(world, tmp_path):
    room = symbiolab.random_map(world, 1, rows=12, columns=12)
    run = symbiolab.Run(room, population=18, learner="symbiotic", settings={"max_steps": 8})
    rows = check_log(timeline_of(run, tmp_path), 1, 12, tmp_path / "log.csv")
    assert rows[-1]["agent"] == "#17"
    with pytest.raises(symbiolab.UserError, match="1 to 444,444 steps"):
        next(writing_step_log(run._timeline, 1, 500_000, tmp_path / "long.csv"))


@pytest.mark.slow
def test_a_users_wording_follows_the_state_and_stays_text(tmp_path):
    run = symbiolab.Run(Pantry, learner=["q", Rows], settings={"max_steps": 12, "epsilon": 1})
    rows = check_log(timeline_of(run, tmp_path), 1, 150, tmp_path / "log.csv")
    assert len({row["left"] for row in rows}) > 2
    assert '\'=rest, "now"' in {row["action"] for row in rows}
    assert {row["debt"] for row in rows} == {"0", "-1"}


def test_a_state_is_worded_once_wherever_the_others_stand(tmp_path, monkeypatch):
    worded = []
    scenario = load_scenario("goals").with_learners("sociality")
    monkeypatch.setattr(step_log, "describe_view", lambda *given: worded.append(given) or [])
    list(writing_step_log(Timeline(Simulation(scenario)), 1, 2000, tmp_path / "log.csv"))
    assert 0 < len(worded) <= scenario.map.height * scenario.map.width


def test_memory_does_not_grow_with_its_length(tmp_path):
    def peak(steps):
        path = tmp_path / f"{steps}.csv"
        tracemalloc.start()
        list(writing_step_log(Timeline(Simulation(load_scenario("goals"))), 1, steps, path))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most, path.stat().st_size

    peak(10)
    most, written = peak(12_000)
    assert most < written / 2


def test_the_step_log_holds_teams_updates(capsys, tmp_path):
    path = tmp_path / "steps.csv"
    command(capsys, "log", "garbage", "--learner", "team", "--train", 1, "--steps", 20, "-o", path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["late_step"]]
    assert rows
    for row in rows:
        names = "alpha", "old_value", "target", "mean", "late_old_value", "late_error"
        alpha, old, target, mean, late_old, error = (float(row[name]) for name in names)
        assert old + alpha * (target - mean) == float(row["new_value"])
        assert late_old + float(row["late_alpha"]) * error == float(row["late_new_value"])


def test_the_step_log_holds_every_update(capsys, tmp_path):
    path = tmp_path / "steps.csv"
    assert command(capsys, "log", "garbage", "--train", 30, "--steps", 100, "-o", path).status == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["step"], rows[-1]["step"], len(rows)) == ("2901", "3000", 100 * 2 * 3)
    for row in (row for row in rows if row["won"] == "True"):
        names = "old_value", "alpha", "mixed_reward", "gamma", "next_value", "new_value"
        old, alpha, reward, gamma, following, new = (float(row[name]) for name in names)
        assert old + alpha * (reward + gamma * following - old) == new
    again = command(capsys, "log", "garbage", "-o", path)
    assert (again.status, "--force" in again.err) == (2, True)


def test_a_network_is_logged_with_its_values_and_no_state(tmp_path, capsys):
    path = tmp_path / "steps.csv"
    command(capsys, "log", "coins", "--from", "pretrained", "--steps", 1, "-o", path)
    first, _ = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    values = symbiolab.Run("coins", start_from="pretrained").step().explain("a").tables[0].values
    assert (first["saw"], float(first["value_stay"])) == ("", values[-1])
