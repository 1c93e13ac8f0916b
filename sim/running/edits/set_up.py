"""Edits of a run's set-up: its learners, strategies, settings, seed and map."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Literal

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX, setting_of, write_setting
from sim.engine import grid
from sim.engine.layout import MAX_PARTIES, NONE
from sim.engine.tables import without_tables
from sim.learners.contract.building import learner_settings
from sim.plugins.plugin import LearnerPlugin
from sim.records.fields import Role
from sim.records.record import fields_of
from sim.running.edits.base import Agents, BaseEdit
from sim.running.learner_arrays import arrays_keys, check_arrays, shares
from sim.running.simulation import Simulation
from sim.running.state import adaptation_number, initial_state, reset_fields
from sim.running.transfer import carried_over, with_map
from sim.scenarios.reading import read_map
from sim.scenarios.scenario import Scenario
from sim.strategies.base import strategy_settings
from sim.strategies.weights import EVERYDAY_NAMES, WEIGHT, Stance, Weights, describe_strategy
from sim.support.errors import UserError
from sim.support.settings import SEED, Value
from sim.worlds.contract.maps import FLOOR, WALL
from sim.worlds.contract.population import POPULATION

LONGEST_NAME = 80  # of a map


@dataclass(frozen=True)
class SwapLearner(BaseEdit):
    """Give agents another learner. Each keeps what its old learner has learned."""

    learner: str
    kind: Literal["learner"] = "learner"

    def check(self, simulation: Simulation) -> None:
        name = simulation.scenario.find_learner(self.learner).name
        for agent in self.agents:
            simulation.scenario.check_pairing(agent, name)
        needed = (arrays_keys(simulation.scenario, name, agent) for agent in self.agents)
        check_arrays(simulation.scenario, chain(simulation.state.arrays, *needed))

    def apply(self, simulation: Simulation) -> None:
        name = simulation.scenario.find_learner(self.learner).name
        number = list(simulation.learners).index(name)
        simulation.turns["learner"][list(self.agents)] = number

    def describe(self, simulation: Simulation) -> str:
        return simulation.scenario.find_learner(self.learner).title


@dataclass(frozen=True)
class SetStrategy(BaseEdit):
    """Set how much agents weigh their own rewards and each other's."""

    weights: tuple[Weights, ...]  # for each of `agents`
    adaptation: str = ""  # the name of a strategy that changes the weights from now on
    kind: Literal["strategy"] = "strategy"

    @classmethod
    def read(cls, scenario: Scenario, given: object, agents: Agents) -> "SetStrategy":
        """Make the edit from a strategy in any form that a scenario file accepts."""
        found = [scenario.read_strategy(given, agent) for agent in agents]
        return cls(agents, tuple(weights for weights, _ in found), found[0][1])

    @classmethod
    def to(cls, stance: Stance, agents: Agents, agent_count: int) -> "SetStrategy":
        return cls(agents, tuple(stance.weights(agent, agent_count) for agent in agents))

    @classmethod
    def keeping_weights(cls, simulation: Simulation, name: str, agents: Agents) -> "SetStrategy":
        """Make the edit by which a strategy adapts the weights that the agents now have."""
        return cls(agents, tuple(map(simulation.weights, agents)), name)

    def check(self, simulation: Simulation) -> None:
        lengths = [simulation.world.party_count] * len(self.agents)
        if list(map(len, self.weights)) != lengths:
            raise UserError("a strategy needs one weight for each agent, or in a crowd two.")
        for weight in set(chain.from_iterable(self.weights)):
            WEIGHT.parse(weight)
        simulation.scenario.check_adaptation(self.adaptation)

    def apply(self, simulation: Simulation) -> None:
        state, agents = simulation.state, np.array(self.agents, int)
        weights = np.zeros((len(agents), MAX_PARTIES))
        weights[:, : simulation.world.party_count] = self.weights or 0
        for number, name in enumerate(simulation.learners):
            records, users = state.learner_states(name), state.turns["learner"][agents] == number
            records["weights"][agents[users]] = weights[users]
            records["strategy"][agents[users]] = adaptation_number(state.scenario, self.adaptation)
        if self.adaptation:  # The strategy starts with nothing in its memory.
            memories = state.strategies(self.adaptation)
            settings = [SETTING_PREFIX + each.name for each in strategy_settings(memories.kind)]
            for name, each in fields_of(memories.kind).items():
                if each.role in (Role.STATE, Role.TRACE) and name not in settings:
                    memories[name][agents] = each.start
            memories["_first_weights"][agents] = weights
            memories["_first_count"][agents] = len(simulation.agents)

    def describe(self, simulation: Simulation) -> str:
        describe = partial(describe_strategy, agent_count=len(simulation.agents))
        names = dict.fromkeys(map(describe, self.weights, self.agents))
        return self.adaptation or ", ".join(EVERYDAY_NAMES.get(name, name) for name in names)


@dataclass(frozen=True)
class ChangeSetting(BaseEdit):
    """Change a setting of the world, or of the learner or the strategy of each of `agents`."""

    name: str
    value: Value
    kind: Literal["setting"] = "setting"

    def check(self, simulation: Simulation) -> None:
        setting = simulation.scenario.find_setting(self.name)
        setting.parse(self.value)
        if setting.fixed:
            raise UserError(f"{setting.name} cannot change during a run. Set it in the scenario.")

    def apply(self, simulation: Simulation) -> None:
        setting = simulation.scenario.find_setting(self.name)
        value = setting.parse(self.value)
        if setting.name in simulation.scenario.world_settings:
            write_setting(simulation.world, setting.name, value)
        for agent in self.agents:
            for learner_state in simulation.holders_of(setting, agent):
                write_setting(learner_state, setting.name, value)

    def describe(self, simulation: Simulation) -> str:
        setting = simulation.scenario.find_setting(self.name)
        return f"{setting.symbol} = {setting.show(setting.parse(self.value))}"


@dataclass(frozen=True)
class Forget(BaseEdit):
    """Clear the present learner's tables, memory and arrays, and restart its schedules."""

    kind: Literal["forget"] = "forget"
    words = "forget"

    def apply(self, simulation: Simulation) -> None:
        first_tables = [simulation.learner_state(agent).first_table for agent in self.agents]
        simulation.state.tables = without_tables(simulation.state.tables, first_tables)
        everyone, scenario = range(len(simulation.agents)), simulation.scenario
        for learner in dict.fromkeys(map(simulation.learner, self.agents)):
            agents = {agent for agent in self.agents if simulation.learner(agent) == learner}
            # If agents share the tables or the arrays, they have all lost them.
            sharers = {each for each in everyone if shares(scenario, each, learner.name)}
            agents |= sharers if agents & sharers else set()
            _start_over(simulation, everyone if learner.code.shared_tables else agents, learner)


@dataclass(frozen=True)
class Reseed(BaseEdit):
    """Start the scenario on another seed, so that one history can hold the runs of many seeds."""

    seed: int
    kind: Literal["seed"] = "seed"
    words = "seed {seed}"

    def check(self, simulation: Simulation) -> None:
        SEED.parse(self.seed)

    def apply(self, simulation: Simulation) -> None:
        if simulation.step:
            raise UserError("a run can take another seed only before its first step.")
        simulation.state = initial_state(simulation.scenario, self.seed)
        simulation.seed = self.seed


@dataclass(frozen=True)
class ChangeMap(BaseEdit):
    """Restart the episode on another map. All agents keep what they have learned, if it fits."""

    map: str
    name: str = ""  # the scenario's new name, or "" to keep the old name
    population: int | None = field(default=None, kw_only=True)  # as `with_map` takes it
    kind: Literal["map"] = "map"

    @classmethod
    def to(cls, simulation: Simulation, picture: object, name: str = "") -> "ChangeMap":
        return cls(tuple(range(len(simulation.agents))), str(picture), name)

    def changed(self, scenario: Scenario) -> Scenario:
        """Return the scenario after the edit. Opening a saved run works it out in this way too."""
        population = self.population and int(POPULATION.parse(self.population))
        changed = with_map(scenario, read_map(self.map, scenario.world_plugin), population)
        return replace(changed, name=self.name or scenario.name)

    def check(self, simulation: Simulation) -> None:
        if not self.name.isprintable() or len(self.name) > LONGEST_NAME:
            raise UserError(f"a map's name is one line of at most {LONGEST_NAME} characters.")
        moved = Simulation(self.changed(simulation.scenario))
        for agent in range(len(moved.agents)):
            moved.scenario.check_pairing(agent, _learner_for(simulation, agent))
        # A learner that is not in use keeps its strategy, for when it is swapped back in.
        for learner in simulation.learners:
            for number in set(simulation.state.learner_states(learner)["strategy"]) - {NONE}:
                moved.scenario.check_adaptation(list(simulation.scenario.adaptations)[number])

    def apply(self, simulation: Simulation) -> None:
        moved = carried_over(simulation, self.changed(simulation.scenario))
        for agent, turn in enumerate(moved.turns):
            turn.learner = list(moved.learners).index(_learner_for(simulation, agent))
        for name, setting in simulation.scenario.world_settings.items():
            if not setting.fixed:
                write_setting(moved.world, name, setting_of(simulation.world, name))
        moved.refresh()
        moved.begin_episode()  # again, now that the world has its settings back
        simulation.scenario, simulation.state = moved.scenario, moved.state

    def describe(self, simulation: Simulation) -> str:
        return f"map “{self.name}”" if self.name else "another map"


@dataclass(frozen=True)
class SetNewMaps(ChangeMap):
    """Turn `new_maps` on or off, and restart the episode: on maps like `map`, or on `map` itself.

    The setting changes what a state holds, so the run is carried over as it is to another map.
    """

    on: bool = True
    kind: Literal["new_maps"] = "new_maps"  # type: ignore[assignment]

    def changed(self, scenario: Scenario) -> Scenario:
        return super().changed(scenario).with_setting("new_maps", self.on)

    def describe(self, simulation: Simulation) -> str:
        return "a new map each episode" if self.on else "one map for all episodes"


@dataclass(frozen=True)
class ChangeWalls(ChangeMap):
    """Go on with the episode, on a map that differs only by walls in place of floor, or back."""

    kind: Literal["walls"] = "walls"  # type: ignore[assignment]

    def check(self, simulation: Simulation) -> None:
        super().check(simulation)
        maps = simulation.scenario.map, self.changed(simulation.scenario).map
        if len({str(each).replace(WALL, FLOOR) for each in maps}) > 1:
            raise UserError("a wall can take the place only of the map's bare floor.")
        if simulation.world.setting("new_maps"):
            raise UserError("each episode has walls of its own, as new_maps is on.")

    def check_now(self, simulation: Simulation) -> None:
        world, walls = simulation.world, self.changed(simulation.scenario).map.picture == WALL
        under_agents = any(walls[grid.position(each.cell)] for each in simulation.agents)
        if not world.over and (under_agents or (world.contents[walls] > grid.WALL).any()):
            raise UserError("a wall needs an empty cell.")

    def apply(self, simulation: Simulation) -> None:
        old, parts = simulation.state, ("world", "agents", "cells")
        super().apply(simulation)
        new = simulation.state
        if old.world.over or any(len(old.part(each)) != len(new.part(each)) for each in parts):
            return
        if old.world.layout.goals != new.world.layout.goals:  # A population was placed otherwise.
            return
        for part in parts:
            new.part(part)[:] = old.part(part)
        del new.world  # The copy overwrote its pointers, so it must be made again.
        contents = new.world.contents
        contents[contents == grid.WALL] = grid.EMPTY
        contents[simulation.scenario.map.picture == WALL] = grid.WALL

    def describe(self, simulation: Simulation) -> str:
        return "walls"


def setting_edit(
    scenario: Scenario, agents: Agents, name: str, value: Value
) -> ChangeSetting | SetNewMaps:
    """Return the edit that changes a setting during a run of `scenario`."""
    if name == "new_maps":
        return SetNewMaps(agents, str(scenario.map), on=bool(value))
    return ChangeSetting(agents, name, value)


def _start_over(simulation: Simulation, agents: Collection[int], learner: LearnerPlugin) -> None:
    """Reset everything that these agents' learner has learned, apart from its tables."""
    plans, state = simulation.scenario.agents, simulation.state
    started = (agent for agent in agents if plans[agent].start_for(learner.name))
    # Their arrays start again from the state's scenario.
    scenario = simulation.scenario = state.scenario = simulation.scenario.without_starts(started)
    scheduled = [each.name for each in learner_settings(learner.code) if each.scheduled]
    for agent in agents:
        learner_state = state.learner_states(learner.name)[agent]
        learner_state.episodes, learner_state.last_step, learner_state.aim = 0, 0, NONE
        reset_fields(state.memories(learner.name)[agent], Role.STATE)
        for key in arrays_keys(scenario, learner.name, agent):
            state.arrays.pop(key, None)
        for name in scheduled:
            write_setting(learner_state, name, scenario.value(name, agent, learner.name))


def _learner_for(simulation: Simulation, agent: int) -> str:
    """Return an agent's learner on a new map. An added agent gets the last agent's learner."""
    return simulation.learner(min(agent, len(simulation.agents) - 1)).name
