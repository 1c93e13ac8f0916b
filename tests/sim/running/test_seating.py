"""One agent's policy in another's seat does there what it did in its own."""

import numpy as np
import pytest

import symbiolab
from sim.running.simulation import Simulation
from symbiolab import Run, UserError, evaluate, random_map
from tests.helpers import command, example, shell_words

MAPS = {
    "garbage": "a*1*\n*.c2\n3b*+",
    "coins": "a.c\n...\n..b",
    "goals": "a..1\nc..2\nb..3",
    "commons": "a**.\nc**b",
}


def mirrored(picture):
    return picture.translate(str.maketrans("ac", "ca"))


def mirror(home, away):
    """Put `away` in the situation of `home`, but with A and C in each other's place."""
    contents = home.world.contents.copy()
    for thing, first in zip(home.world.legend, home.world._CODES, strict=False):
        if thing.owned:
            old = home.world.contents
            contents[old == first], contents[old == first + 2] = first + 2, first
    away.world.contents[:] = contents
    away.agents.data[:] = home.agents.data[::-1]
    away.agents["index"][:] = range(3)
    away.world.over, away.world.taken_goals = False, home.world.taken_goals
    if hasattr(home.world, "coin"):
        away.world.coin = home.world.coin
    away.world._assume_any_cell_changed()
    away.refresh()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "learner"),
    [
        *((world, "q") for world in MAPS),
        *(("garbage", learner) for learner in ("symbiotic", "sociality", "team")),
        ("coins", "symbiotic"),
    ],
)
def test_it_has_the_same_values_in_the_mirrored_situation(world, learner):
    picture = MAPS[world]
    trained = Run({"world": world, "map": picture}, learner=learner).train(300)
    swapped = mirrored(picture)
    swapped = swapped.translate(str.maketrans("13", "31")) if world == "garbage" else swapped
    starts = {"a": (trained, "c"), "b": trained, "c": (trained, "a")}
    quiet = {"alpha": 0}
    home = Simulation(Run(trained.scenario, start_from=trained, settings=quiet).scenario)
    given = {"world": world, "map": swapped}
    away = Simulation(Run(given, start_from=starts, settings=quiet).scenario)
    tables = list(range(home.learner_state(0).table_count))
    if world in ("garbage", "coins") and learner != "q":
        first = 1 if learner == "team" else 0  # its first table is on its own cell
        tables[first], tables[first + 2] = first + 2, first
    seen = set()
    for _ in range(60):
        if home.world.over or home.world.episode_step == 10:
            home.begin_episode()
        mirror(home, away)
        home.advance(1), away.advance(1)
        ours, theirs = home.turns["values"][0, tables], away.turns["values"][2, : len(tables)]
        assert np.array_equal(ours, theirs)
        seen.add(ours.tobytes())
    assert len(seen) > 3


def test_it_brings_its_learner_settings_weights_and_goal_costs():
    trained = Run(
        {"world": "garbage", "map": MAPS["garbage"]},
        learner="sociality,q,q",
        strategy=[[1, 0.5, -0.25], [0, 1, 0], [0, 0, 1]],
        settings={"a.gamma": 0.5},
    ).train(30)
    seated = Run(trained.scenario.to_document() | {"agents": {}}, start_from={"c": (trained, 0)})
    before, after = trained._simulation, seated._simulation
    assert (after.learner(2).name, after.value("gamma", 2)) == ("sociality", 0.5)
    assert after.weights(2) == (-0.25, 0.5, 1)
    assert after.memory(2).w[:3].tolist() == before.memory(0).w[2::-1].tolist()
    assert len(set(before.memory(0).w[:3])) == 3


def test_a_selfish_robot_fills_the_place_of_its_new_seat():
    corridor = {"world": "garbage", "map": "1*a#2*b", "settings": {"max_steps": 10}}
    trained = Run(corridor, strategy="selfish", settings={"b.alpha": 0}).train(300)
    own, copied = (evaluate(trained, seats=each, greedy=True).summary for each in (None, "a"))
    assert copied["delivered_b"]["mean"] == own["delivered_a"]["mean"] == 1
    assert own["delivered_b"]["mean"] < 0.5


def test_one_agent_can_fill_more_seats_than_its_run_had():
    trained = Run("commons").train(5)
    larger = Run(random_map("commons", 0, agents=6), start_from=(trained, "b"))
    rows = [start.rows[["key", "values"]] for start in larger.scenario.starts.values()]
    assert len(rows) == 6
    assert len(rows[0]) > 10
    assert all(np.array_equal(each, rows[0]) for each in rows)


def test_a_network_of_its_own_goes_with_the_agent():
    trained = Run("garbage", learner="neural", settings={"parameter_sharing": False}).train(2)
    seated = Run("garbage", start_from={"a": (trained, "b"), "b": (trained, "a")})

    def layer(run, agent):
        return run._simulation.state.arrays_of("neural", agent)["shared"]["first"]

    assert not np.array_equal(layer(trained, 0), layer(trained, 1))
    for agent in 0, 1:
        assert np.array_equal(layer(seated, agent), layer(trained, 1 - agent))


def test_commands_repeat_it_and_files_keep_it(capsys, tmp_path):
    Run("garbage").train(50).save(path := tmp_path / "pair.symbio")
    options = "--from", f"b={path}:a", "--episodes", 3, "--json", "--save", tmp_path / "new.symbio"
    (run,) = command(capsys, "train", "garbage", *options).json["runs"]
    assert f"b={path}:a" in shell_words(run["command"])
    assert run["settings"]["b.from"] == "pair:a"
    again = Run("garbage", start_from={"b": (Run.open(path), "a")}, settings={"episodes": 3})
    assert again.train().digest() == run["digest"] == Run.open(tmp_path / "new.symbio").digest()
    (run,) = command(capsys, "evaluate", path, "--seats", "b,a", "--json").json["runs"]
    (repeated,) = command(capsys, *shell_words(run["command"])[1:], "--json").json["runs"]
    assert repeated["digest"] == run["digest"] != evaluate(path).runs[0]["digest"]


class Undeclared(symbiolab.World):
    default_map = "a.b"


class Maker(symbiolab.Learner):
    tables = "made"


class Sharers(symbiolab.Learner):
    shared_tables = True


class Grudges(symbiolab.Learner):
    grudge = symbiolab.array([0.0, 1.0])


class Moves(Grudges):
    def adapt_to_seat(self, agents, tasks):
        self.grudge[agents] = self.grudge.copy()


@pytest.mark.parametrize(
    ("world", "learner", "seats", "words"),
    [
        (Undeclared, "q", "b,a", "does not say which of its senses and tasks name agents"),
        ("garbage", Maker, "b,a", "makes states of its own"),
        ("garbage", Grudges, "b,a", "b cannot take a's seat: what Grudges keeps may name agents"),
        ("garbage", Sharers, "a", "share their tables"),
        ("garbage", "q", "c", "unknown agent 'c'"),
        ("garbage", "q", "a,b,a", "3 names do not fit 2 agents"),
    ],
)
def test_what_cannot_be_translated_is_refused(world, learner, seats, words):
    run = Run(world, learner=learner)
    with pytest.raises(UserError, match=words):
        evaluate(run.train(3) if learner is Sharers else run, seats=seats)


def test_a_users_learner_and_world_can_allow_it():
    world = example("StagHunt")
    seated = Run(world, start_from={"b": (Run(world, learner=Moves), "a")})
    assert seated._simulation.memory(1).grudge.tolist() == [1, 0]
