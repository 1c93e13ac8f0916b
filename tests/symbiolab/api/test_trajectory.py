import numpy as np
import pytest

from symbiolab import Run, UserError, parallel_env
from tests.helpers import example


@pytest.mark.parametrize(
    ("scenario", "learner"),
    [("garbage", "team"), ("goals", "q"), (example("StagHunt"), example("Hysteretic"))],
    ids=["garbage", "goals", "users"],
)
def test_a_trajectory_is_what_stepping_shows(scenario, learner):
    run = Run(scenario, learner=learner, settings={"max_steps": 20}).step(7)
    twin, columns = run.fork(), run.trajectory(50)
    names = "step", "episode", "agent", "action", "row", "column", "exploring", "reward"
    rows = []
    for _ in range(50):
        for index, agent in enumerate(twin.step().agents):
            seen, reward = twin.explain(index), twin._simulation.agents[index].reward
            explored = "explored" in seen.events
            rows.append(
                (seen.step, seen.episode, index, seen.action, *agent.position, explored, reward)
            )
    assert list(zip(*(columns[name].tolist() for name in names), strict=True)) == rows
    assert {len(each) for each in columns.values()} == {100}
    assert run.digest() == twin.digest()


def test_a_long_trajectory_adds_up_to_the_curve():
    run = Run("garbage")
    columns = run.trajectory(40_000)
    assert np.array_equal(columns["step"], np.repeat(np.arange(1, 40_001), 2))
    assert columns["reward"].reshape(400, 100, 2).sum(axis=1) == pytest.approx(run.curve().score)
    assert (columns["truncated"].sum(), columns["terminated"].sum()) == (800, 0)
    assert columns["energy"].max() == 100


def test_a_trajectory_replays_the_edits_ahead():
    run = Run("garbage").step(3).set_energy(0, "a").step(2).set_map("a*1\nb.2\nc.3").step(4)
    digest, columns = run.digest(), run.seek(0).trajectory(9)
    assert columns["agent"].tolist() == [0, 1] * 5 + [0, 1, 2] * 4
    assert (columns["energy"][6], run.digest()) == (0, digest)


def test_no_steps_give_empty_columns_and_too_many_are_refused():
    run = Run("goals")
    assert len(run.trajectory(0)["reward"]) == 0
    with pytest.raises(UserError, match="Take it in parts"):
        run.trajectory(10**9)
    assert run.steps == 0


@pytest.mark.parametrize("form", ["dict", "flat", "grid", "local"])
@pytest.mark.parametrize(
    "scenario", ["garbage", "goals", "coins", example("StagHunt")], ids=lambda name: name[-8:]
)
def test_its_observations_are_the_environments(scenario, form):
    pytest.importorskip("pettingzoo")
    settings = {"max_steps": 12, "new_maps": True}
    run = Run(scenario, seed=4, learner="q", settings=settings)
    twin = run.fork()
    parts = [run.trajectory(steps, form, radius=1) for steps in (0, 7, 5, 28)]
    columns = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
    assert run.digest() == twin.step(40).digest()

    def observed(seen, infos):
        if form == "dict":
            return [(each["observation"], each["action_mask"]) for each in seen.values()]
        return [(seen[agent], infos[agent]["action_mask"]) for agent in seen]

    environment = parallel_env(scenario, observations=form, radius=1, **settings)
    now, before, after = observed(*environment.reset(seed=4)), [], []
    for actions in columns["action"].reshape(40, -1):
        seen, *_, infos = environment.step(dict(zip(environment.agents, actions, strict=True)))
        before, after = before + now, after + observed(seen, infos)
        now = observed(seen, infos) if environment.agents else observed(*environment.reset())
    for prefix, expected in ("", before), ("next_", after):
        found = zip(columns[f"{prefix}observation"], columns[f"{prefix}action_mask"], strict=True)
        np.testing.assert_equal(list(found), expected)


def test_observations_follow_the_edits_ahead():
    run = Run("garbage").step(3).set_energy(0, "a").step(2).set_map("a*1\nb.2\nc.3").step(4)
    columns = run.seek(0).trajectory(9, "local")
    battery = columns["observation"][:, 2, 2, -2]
    assert (battery[4] > 0.8, battery[6], len(battery)) == (True, 0, 22)
    with pytest.raises(UserError, match="the edit at step 5 changes the shape"):
        run.seek(0).trajectory(9, "grid")


def test_too_many_observations_and_an_unknown_form_are_refused():
    run = Run("garbage")
    with pytest.raises(UserError, match="Take it in parts"):
        run.trajectory(10**6, "grid")
    with pytest.raises(UserError, match="Did you mean 'local'"):
        run.trajectory(1, "locl")
    assert run.steps == 0
