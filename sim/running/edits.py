"""Every way to change a run from outside. A run is a scenario, a seed and a log of these."""

from dataclasses import dataclass
from typing import Literal

from sim.compiling.fields import Role
from sim.compiling.primitives import write_setting
from sim.engine.layout import NONE, agent_label
from sim.engine.tables import without_tables
from sim.learners.building import learner_settings
from sim.plugins.plugin import LearnerPlugin
from sim.running.episode_edits import EpisodeEdit, Move, Put, Remove, SetGauge
from sim.running.map_edit import ChangeMap
from sim.running.simulation import Simulation
from sim.running.state import adaptation_number, initial_state, restart, set_weights
from sim.running.value_edits import ValueEdit, check_action
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import WEIGHT, Stance, Weights, describe_strategy
from sim.support.errors import UserError
from sim.support.settings import SEED, Value

Agents = tuple[int, ...]


@dataclass(frozen=True)
class SwapLearner:
    agents: Agents
    learner: str
    kind: Literal["learner"] = "learner"

    def check(self, simulation: Simulation) -> None:
        name = simulation.scenario.find_learner(self.learner).name
        for agent in self.agents:
            simulation.scenario.check_pairing(agent, name)

    def apply(self, simulation: Simulation) -> None:
        name = simulation.scenario.find_learner(self.learner).name
        number = list(simulation.learners).index(name)
        simulation.turns["learner"][list(self.agents)] = number

    def describe(self, simulation: Simulation) -> str:
        return simulation.scenario.find_learner(self.learner).title


@dataclass(frozen=True)
class SetStrategy:
    agents: Agents
    weights: tuple[Weights, ...]  # for each of `agents`
    adaptation: str = ""  # a strategy that changes them from here on
    kind: Literal["strategy"] = "strategy"

    @classmethod
    def read(cls, scenario: Scenario, given: object, agents: Agents) -> "SetStrategy":
        """Take a strategy in any form that a scenario file does."""
        found = [scenario.read_strategy(given, agent) for agent in agents]
        return cls(agents, tuple(weights for weights, _ in found), found[0][1])

    @classmethod
    def to(cls, stance: Stance, agents: Agents, agent_count: int) -> "SetStrategy":
        return cls(agents, tuple(stance.weights(agent, agent_count) for agent in agents))

    def check(self, simulation: Simulation) -> None:
        if [len(each) for each in self.weights] != [len(simulation.agents)] * len(self.agents):
            raise UserError("a strategy needs one weight for each agent.")
        for weights in self.weights:
            for weight in weights:
                WEIGHT.parse(weight)
        if self.adaptation and self.adaptation not in simulation.scenario.adaptations:
            raise UserError(f"this run has no strategy {self.adaptation}.")

    def apply(self, simulation: Simulation) -> None:
        for agent, weights in zip(self.agents, self.weights, strict=True):
            mind = simulation.mind(agent)
            set_weights(mind, weights)
            mind.strategy = adaptation_number(simulation.scenario, self.adaptation)
            simulation.state.restart_strategy(agent, self.adaptation)

    def describe(self, simulation: Simulation) -> str:
        names = dict.fromkeys(map(describe_strategy, self.weights, self.agents))
        return self.adaptation or ", ".join(names)


@dataclass(frozen=True)
class ChangeSetting:
    """Change a setting of the world, or of the learner that each of `agents` is using."""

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
        value = setting.parse(self.value)
        if setting.name in simulation.scenario.world_settings:
            write_setting(simulation.world, setting.name, value)
        for agent in self.agents:
            # A setting that only some learners have reaches them even while they are swapped out.
            for mind in simulation.users(setting, agent):
                write_setting(mind, setting.name, value)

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
        firsts = [simulation.mind(agent).first_table for agent in self.agents]
        simulation.state.tables = without_tables(simulation.state.tables, firsts)
        for agent in self.agents:
            learner = simulation.learner(agent)
            # Whoever shares those tables has lost them too.
            sharers = range(len(simulation.agents)) if learner.code.shared_tables else [agent]
            for each in sharers:
                _start_over(simulation, each, learner)

    def describe(self, simulation: Simulation) -> str:
        return "forget"


@dataclass(frozen=True)
class Steer:
    """Impose the next action. The agent's learner learns from it as from its own."""

    agents: Agents
    action: int
    kind: Literal["steer"] = "steer"

    def check(self, simulation: Simulation) -> None:
        check_action(simulation, self.action)

    def apply(self, simulation: Simulation) -> None:
        simulation.turns["steered"][list(self.agents)] = self.action

    def describe(self, simulation: Simulation) -> str:
        return f"steered {simulation.world.action_names[self.action]}"


@dataclass(frozen=True)
class Reseed:
    """Start the scenario on another seed. So one history can hold the runs of many seeds."""

    agents: Agents
    seed: int
    kind: Literal["seed"] = "seed"

    def check(self, simulation: Simulation) -> None:
        SEED.parse(self.seed)

    def apply(self, simulation: Simulation) -> None:
        if simulation.step:
            raise UserError("a run can take another seed only before its first step.")
        simulation.seed, simulation.state = self.seed, initial_state(simulation.scenario, self.seed)

    def describe(self, simulation: Simulation) -> str:
        return f"seed {self.seed}"


def _start_over(simulation: Simulation, agent: int, learner: LearnerPlugin) -> None:
    if simulation.scenario.agents[agent].start_for(learner.name):
        simulation.scenario = simulation.scenario.without_starts([agent])
    mind = simulation.state.minds(learner.name)[agent]
    mind.episodes, mind.last_step, mind.aim = 0, 0, NONE
    restart(simulation.state.memories(learner.name)[agent], Role.STATE)
    for setting in learner_settings(learner.code):
        if setting.scheduled:
            usual = simulation.scenario.value(setting.name, agent, learner.name)
            write_setting(mind, setting.name, usual)


# These answer to one moment of one run, and would not fit the same set-up on another seed.
MomentaryEdit = Steer | EpisodeEdit | ValueEdit
Edit = SwapLearner | SetStrategy | ChangeSetting | Forget | Reseed | ChangeMap | MomentaryEdit


def overrides(edit: Edit, earlier: Edit) -> bool:
    """Return whether `edit` leaves nothing of `earlier`, as with two positions of a slider."""
    if type(edit) is not type(earlier) or edit.agents != earlier.agents:
        return False
    if isinstance(edit, ChangeSetting | SetGauge) and isinstance(earlier, ChangeSetting | SetGauge):
        return edit.name == earlier.name
    return isinstance(edit, SetStrategy | Move)


def check_edit(simulation: Simulation, edit: Edit) -> None:
    """Refuse an edit that cannot be made now."""
    check_fit(simulation, edit)
    if isinstance(edit, EpisodeEdit | ValueEdit):
        edit.check_now(simulation)


def check_fit(simulation: Simulation, edit: Edit) -> None:
    """Refuse an edit that could be made at no moment of a run on this map."""
    if not edit.agents or not set(edit.agents) <= set(range(len(simulation.agents))):
        raise UserError(
            f"agents are numbered 0 to {len(simulation.agents) - 1}, not {edit.agents}."
        )
    edit.check(simulation)


def apply_edit(simulation: Simulation, edit: Edit) -> None:
    """Make an edit, which takes effect at the next step. A bad edit changes nothing."""
    check_edit(simulation, edit)
    edit.apply(simulation)
    simulation.refresh()


def is_of_the_world(simulation: Simulation, edit: Edit) -> bool:
    return isinstance(edit, ChangeSetting) and edit.name in simulation.scenario.world_settings


def describe_edit(simulation: Simulation, edit: Edit) -> str:
    of_the_board = isinstance(edit, ChangeMap | Put | Remove) or is_of_the_world(simulation, edit)
    everyone = of_the_board or len(edit.agents) == len(simulation.agents)
    whom = "" if everyone else ", ".join(map(agent_label, edit.agents)) + ": "
    return whom + edit.describe(simulation)
