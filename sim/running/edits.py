"""Every way to change a run from outside. A run is a scenario, a seed and a log of these."""

from dataclasses import dataclass
from typing import Literal

from sim.engine.layout import agent_label
from sim.engine.tables import without_mind
from sim.learners.python.loading import LoadedLearner
from sim.running.simulation import Simulation
from sim.running.state import memory_of, refresh
from sim.scenarios.catalog import WORLD_SETTINGS, learner_settings
from sim.strategies.weights import WEIGHT, Stance, Weights, describe_strategy
from sim.support.errors import UserError
from sim.support.settings import Value

Agents = tuple[int, ...]


@dataclass(frozen=True)
class SwapLearner:
    agents: Agents
    learner: str
    kind: Literal["learner"] = "learner"

    def check(self, simulation: Simulation) -> None:
        simulation.scenario.find_learner(self.learner)

    def apply(self, simulation: Simulation) -> None:
        name = simulation.scenario.find_learner(self.learner).name
        number = list(simulation.learners).index(name)
        simulation.agents["learner"][list(self.agents)] = number

    def describe(self, simulation: Simulation) -> str:
        return simulation.scenario.find_learner(self.learner).title


@dataclass(frozen=True)
class SetStrategy:
    agents: Agents
    weights: tuple[Weights, ...]  # for each of `agents`
    kind: Literal["strategy"] = "strategy"

    @classmethod
    def to(cls, stance: Stance, agents: Agents, agent_count: int) -> "SetStrategy":
        return cls(agents, tuple(stance.weights(agent, agent_count) for agent in agents))

    def check(self, simulation: Simulation) -> None:
        if [len(each) for each in self.weights] != [len(simulation.agents)] * len(self.agents):
            raise UserError("a strategy needs one weight for each agent.")
        for weights in self.weights:
            for weight in weights:
                WEIGHT.parse(weight)

    def apply(self, simulation: Simulation) -> None:
        for agent, weights in zip(self.agents, self.weights, strict=True):
            simulation.mind(agent).weights[: len(weights)] = weights

    def describe(self, simulation: Simulation) -> str:
        return ", ".join(dict.fromkeys(map(describe_strategy, self.weights, self.agents)))


@dataclass(frozen=True)
class ChangeSetting:
    """For the world, or for the learner that each of `agents` is using."""

    agents: Agents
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
        if setting.name in WORLD_SETTINGS:
            setting.write(simulation.world, setting.parse(self.value))
        for agent in self.agents:
            # A setting that only some learners have reaches them even while they are swapped out.
            for mind in simulation.users(setting, agent):
                setting.write(mind, setting.parse(self.value))

    def describe(self, simulation: Simulation) -> str:
        setting = simulation.scenario.find_setting(self.name)
        return f"{setting.symbol} = {setting.show(setting.parse(self.value))}"


@dataclass(frozen=True)
class Forget:
    """Clear the current learner's tables and memory, and start its schedules over."""

    agents: Agents
    kind: Literal["forget"] = "forget"

    def check(self, simulation: Simulation) -> None:
        pass

    def apply(self, simulation: Simulation) -> None:
        for agent in self.agents:
            learner, mind = simulation.learner(agent), simulation.mind(agent)
            number = int(simulation.agents[agent].learner)
            tables = without_mind(simulation.state.tables, number, agent)
            simulation.state = simulation.state._replace(tables=tables)
            mind.episodes = mind.last_step = 0
            for field in learner.memory:
                mind[field[0]] = 0
            if isinstance(learner, LoadedLearner):
                memory = memory_of(simulation.state, simulation.scenario, agent, number)
                memory[:] = learner.starting_memory
            for setting in learner_settings(learner):
                if setting.scheduled:
                    setting.write(
                        mind, simulation.scenario.value(setting.name, agent, learner.name)
                    )

    def describe(self, simulation: Simulation) -> str:
        return "forget"


@dataclass(frozen=True)
class Steer:
    """Impose the next action. The agent's learner learns from it as from its own."""

    agents: Agents
    action: int
    kind: Literal["steer"] = "steer"

    def check(self, simulation: Simulation) -> None:
        actions = simulation.scenario.world.actions
        if not 0 <= self.action < len(actions):
            raise UserError(f"there is no action {self.action}. Use 0 to {len(actions) - 1}.")

    def apply(self, simulation: Simulation) -> None:
        simulation.agents["steered"][list(self.agents)] = self.action

    def describe(self, simulation: Simulation) -> str:
        return f"steered {simulation.scenario.world.actions[self.action]}"


Edit = SwapLearner | SetStrategy | ChangeSetting | Forget | Steer


def check_edit(simulation: Simulation, edit: Edit) -> None:
    if not edit.agents or not set(edit.agents) <= set(range(len(simulation.agents))):
        raise UserError(
            f"agents are numbered 0 to {len(simulation.agents) - 1}, not {edit.agents}."
        )
    edit.check(simulation)


def apply_edit(simulation: Simulation, edit: Edit) -> None:
    """It takes effect at the next step. A bad edit changes nothing."""
    check_edit(simulation, edit)
    edit.apply(simulation)
    refresh(simulation.state)


def describe_edit(simulation: Simulation, edit: Edit) -> str:
    everyone = len(edit.agents) == len(simulation.agents)
    whom = "" if everyone else ", ".join(map(agent_label, edit.agents)) + ": "
    return whom + edit.describe(simulation)
