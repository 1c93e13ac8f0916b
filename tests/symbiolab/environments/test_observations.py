"""Flat, grid and local observations, the global state, and SuperSuit's wrappers round them."""

import copy

import numpy as np
import pytest

import symbiolab
from sim.inspection.present.perception import Perception
from tests.helpers import example

zoo = pytest.importorskip("pettingzoo.test")
spaces = pytest.importorskip("gymnasium.spaces")

A, B = "agent_0", "agent_1"
YARD = {"world": "garbage", "map": ".2#..\n+*1.*\n.a..b"}
WORLDS = ["goals", "garbage", "coins", "commons", example("StagHunt")]


class Odometer(symbiolab.World):
    """It has a very wide sense, and fields with no range."""

    default_map = "a.b"
    driven: float = symbiolab.field(0.0)

    def senses(self):
        return [symbiolab.Sense("far", 0, 10**6), symbiolab.Sense("side", -1, 1)]

    def act(self):
        self.driven -= 2.5

    def sense(self, agent):
        self.set_sense(agent, "far", 250_000 * min(self.episode_step, 4))
        self.set_sense(agent, "side", -agent.index)


def play(environment, steps=30):
    """Yield the observations of some random steps, starting anew as each episode ends."""
    yield environment.reset(seed=1)[0]
    chance = np.random.default_rng(0)
    for _ in range(steps):
        actions = {agent: chance.integers(4) for agent in environment.agents}
        seen, _, terminated, truncated, _ = environment.step(actions)
        yield seen
        if terminated[A] or truncated[A]:
            yield environment.reset()[0]


def marked(environment, planes):
    """Return the cells of each plane that is not empty, by its name."""
    named = zip(environment.observation_names, np.moveaxis(planes, 2, 0), strict=True)
    return {name: np.argwhere(plane).tolist() for name, plane in named if plane.any()}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", ["flat", "grid", "local"])
@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world[-8:])
def test_observations_and_state_lie_in_their_spaces(world, form):
    environment = symbiolab.parallel_env(world, observations=form, max_steps=20)
    zoo.parallel_api_test(environment, 30)
    states = set()
    for seen in play(environment):
        assert all(environment.observation_space(each).contains(seen[each]) for each in seen)
        assert environment.state_space.contains(environment.state())
        states.add(environment.state()[:-1].tobytes())  # without the clock
    assert len(states) > 10
    assert environment.observation_space(A).shape[-1] == len(environment.observation_names)


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world[-8:])
def test_flat_is_what_gymnasium_makes_of_the_dict(world):
    usual, flat = (symbiolab.parallel_env(world, observations=form) for form in ("dict", "flat"))
    space = usual.observation_space(B)["observation"]
    for parts, vectors in list(zip(play(usual), play(flat), strict=True)):
        assert np.array_equal(spaces.flatten(space, parts[B]["observation"]), vectors[B])


def test_the_mask_moves_to_the_infos():
    environment = symbiolab.parallel_env({"world": "goals", "map": "a1.\n#2b"}, observations="grid")
    first = environment.reset()[1]
    later = environment.step({A: 3, B: 4})[4]
    assert first[A]["action_mask"].tolist() == [0, 0, 0, 1, 1]
    assert later[A]["action_mask"].tolist() == [0, 0, 0, 0, 1]


def test_each_agent_sees_the_grid_with_itself_first():
    environment = symbiolab.parallel_env(YARD, observations="grid")
    environment.reset()
    seen = environment.step({A: 0, B: 1})[0]  # A picks a piece up, and B turns right.
    shared = {"wall": [[0, 2]], "trash": [[1, 4]], "charger": [[1, 0]]}
    shared |= {"facing up": [[1, 1]], "facing right": [[2, 4]]}
    cells, places = ([[1, 1]], [[2, 4]]), ([[1, 2]], [[0, 1]])
    for number, agent in enumerate((A, B)):
        own = {
            "itself": cells[number],
            "agent +1": cells[1 - number],
        }
        own["senses energy"] = cells[number]
        own["collecting place of itself"] = places[number]
        own["collecting place of agent +1"] = places[1 - number]
        assert marked(environment, seen[agent]).items() >= (shared | own).items()
    assert seen[A][1, 1, environment.observation_names.index("senses held")] == 0.5


def test_a_local_view_turns_with_the_agent():
    environment = symbiolab.parallel_env(YARD, observations="local", radius=1)
    environment.reset()
    seen = environment.step({A: 0, B: 2})[0]  # A picks a piece up, and B turns left.
    cells = {name: each for name, each in marked(environment, seen[B]).items() if " " not in name}
    assert cells == {"wall": [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2]], "trash": [[1, 2]]}
    own = dict(zip(environment.observation_names, seen[B][1, 1].tolist(), strict=True))
    ways = {"trash: right": 1, "charger: ahead": 1 / 4, "charger: right": 1}
    ways |= {"other agent: ahead": 1 / 3, "other agent: right": 1}
    ways |= {"collecting place of its own: ahead": 1 / 3, "collecting place of its own: right": 0.5}
    ways |= {"collecting place of another's: ahead": 0.5, "collecting place of another's: right": 1}
    found = {name[8:]: value for name, value in own.items() if "nearest" in name and value}
    assert found == pytest.approx(ways)
    assert seen[A][1, 1, environment.observation_names.index("senses held")] == 0.5


@pytest.mark.parametrize("world", ["goals", "garbage", "coins", "commons"])
def test_a_local_view_has_the_cells_that_the_network_sees(world):
    run = symbiolab.Run(world, settings={"new_maps": True, "max_steps": 8})
    names = symbiolab.parallel_env(world, observations="local").observation_names
    sights = np.array(["nothing", *names[: names.index("other agent") + 1]])
    for _ in range(20):
        expected = Perception(run._simulation, 1).view()
        planes = run.trajectory(1, "local")["observation"][1, :, :, : len(sights) - 1]
        topmost = (planes * np.arange(1, len(sights))).max(axis=2).astype(int)
        assert sights[topmost].tolist() == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world[-8:])
def test_a_local_view_has_one_shape_on_any_map(world):
    def make(scenario=world):
        return symbiolab.parallel_env(scenario, observations="local", new_maps=True, max_steps=9)

    usual, other = make(), make(symbiolab.random_map(world, 1, rows=14, columns=11, agents=3))
    assert usual.observation_space(A) == other.observation_space("agent_2")
    assert usual.observation_names == other.observation_names
    assert usual.observation_space(A).shape[:2] == (5, 5)
    zoo.parallel_api_test(other, 20)
    zoo.parallel_seed_test(make, 20)


@pytest.mark.parametrize("radius", [-1, 8, 1.5, "far"])
def test_a_bad_radius_is_refused(radius):
    with pytest.raises(symbiolab.UserError, match="radius must be a whole number from 0 to 7"):
        symbiolab.parallel_env("goals", observations="local", radius=radius)


def test_the_state_holds_what_no_agent_senses():
    def after(action, seed):
        environment = symbiolab.parallel_env(YARD, forward_cost=5)
        environment.state()
        environment.reset(seed=seed)
        environment.step({A: 3, B: 1})
        return environment.step({A: 3, B: action})[0], environment.state()

    (waited, one), (bumped, other) = after(3, 0), after(0, 1)  # B walks into the edge.
    assert all(np.array_equal(waited[x]["observation"], bumped[x]["observation"]) for x in (A, B))
    assert (one - other)[one != other] == pytest.approx([0.05])


def test_a_wide_sense_is_scaled_and_a_field_with_no_range_is_not():
    environment = symbiolab.parallel_env(Odometer, observations="flat", max_steps=10)
    environment.reset()
    seen = environment.step({A: 4, B: 4})[0]
    assert environment.observation_names == ("far", "side = -1", "side = 0", "side = 1")
    assert seen[B].tolist() == [0.25, 1, 0, 0]
    assert environment.state()[-2:] == pytest.approx([-2.5, 0.1])
    assert environment.state_space.contains(environment.state())


@pytest.mark.parametrize("form", ["grid", "local"])
def test_a_copy_goes_its_own_way(form):
    environment = symbiolab.parallel_env(YARD, observations=form)
    environment.reset(seed=0)
    before = environment.state()
    twin = copy.deepcopy(environment)
    seen = twin.step({A: 0, B: 0})[0]
    assert np.array_equal(environment.state(), before)
    assert np.array_equal(environment.step({A: 0, B: 0})[0][A], seen[A])
    assert np.array_equal(environment.state(), twin.state())


@pytest.mark.filterwarnings("error")
def test_it_passes_pettingzoos_test_of_states():
    from pettingzoo.utils import parallel_to_aec

    made = [symbiolab.parallel_env("garbage", observations="flat", max_steps=9) for _ in range(2)]
    zoo.state_test(parallel_to_aec(made[0]), made[1])


def test_an_unknown_form_is_refused():
    with pytest.raises(symbiolab.UserError, match="Did you mean 'grid'"):
        symbiolab.parallel_env("goals", observations="gird")


WRAPPERS = {
    "flatten_v0": (),
    "frame_stack_v1": (3,),
    "agent_indicator_v0": (),
    "pad_observations_v0": (),
    "black_death_v3": (),
    "dtype_v0": (np.float64,),
    "frame_skip_v0": ((1, 3),),
}


@pytest.mark.parametrize("form", ["flat", "grid", "local"])
@pytest.mark.parametrize("names", [*WRAPPERS, " ".join(reversed(WRAPPERS))])
def test_supersuits_wrappers_take_it(names, form):
    supersuit = pytest.importorskip("supersuit")
    for world in "goals", "garbage", example("StagHunt"):
        environment = symbiolab.parallel_env(world, observations=form, max_steps=12)
        environment = symbiolab.with_strategy(environment, "mutualism")
        for name in names.split():
            environment = getattr(supersuit, name)(environment, *WRAPPERS[name])
        once, again = list(play(environment)), list(play(environment))
        assert len(once) > 32  # so episodes have ended
        for seen, same in zip(once, again, strict=True):
            assert environment.observation_space(B).contains(seen[B])
            assert np.array_equal(seen[B], same[B])
        assert environment.state_space.contains(environment.state())
