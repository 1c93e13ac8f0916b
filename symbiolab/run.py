"""A run, as Python callers use it."""

import warnings
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Measures, learning_curve
from sim.engine.grid import HEADING_NAMES, position
from sim.engine.layout import AGENT_NAMES, NONE
from sim.history.breakpoints import Breakpoint, to_watches
from sim.history.timeline import Timeline, finish
from sim.inspection.explanation import Explanation, explain
from sim.inspection.survey import survey
from sim.running import edits, outcomes
from sim.running.simulation import FOREVER, Simulation
from sim.scenarios.scenario import Scenario
from sim.storage import run_file
from sim.strategies.weights import describe_strategy, parse_strategy
from sim.support.errors import UserError, known_name, within
from sim.support.settings import Setting, Value
from symbiolab import building, drawing
from symbiolab.building import LearnerLike, Learners, ScenarioLike

Agent: TypeAlias = str | int  # its letter, or its number from 0

_STEPS = Setting("the number of steps", "", 1, 0, 10**15)
_EPISODES = Setting("the number of episodes", "", 1, 0, 10**15)


@dataclass(frozen=True)
class AgentStatus:
    """One agent, as it is now. What its world lacks is None."""

    name: str
    learner: str
    strategy: str
    position: tuple[int, int]  # (row, column) from the top left
    score: float  # unmixed reward in this episode
    goal: int | None = None  # the one that it has claimed, numbered as on the map
    heading: str | None = None
    energy: int | None = None
    held: int | None = None


class Run:
    """A simulation that can be stepped, trained, changed, questioned, rewound and saved.

    `scenario` is a built-in name, a TOML file, or a dict shaped like one. `learner` and `strategy`
    are one for all agents or a list with one for each; a learner is a name, "FILE.py:Class" or a
    subclass of `Learner`. `spare_learners` are loaded only so that `swap` can name them later.
    `settings` maps names such as "alpha" or "b.alpha" to values. A mistake raises `UserError`.
    """

    def __init__(
        self,
        scenario: ScenarioLike,
        *,
        seed: int = 0,
        learner: Learners | None = None,
        strategy: str | Sequence[str] | None = None,
        settings: Mapping[str, Value] | None = None,
        spare_learners: Learners = (),
    ) -> None:
        names, loaded = building.learners_of(() if learner is None else learner)
        built = building.scenario_of(scenario, loaded + building.learners_of(spare_learners)[1])
        if learner is not None:
            built = built.with_learners(names)
        if strategy is not None:
            built = built.with_strategies(building.comma_separated(strategy))
        for name, value in (settings or {}).items():
            built = built.with_setting(name, value)
        self._timeline = Timeline(Simulation(built, seed))

    @classmethod
    def open(cls, path: str | Path, *, learner: Learners = ()) -> Self:
        """A saved run. It loads no code: give as `learner` any Python learners that it uses."""
        run = cls.__new__(cls)
        run._timeline, notice = run_file.open_run(Path(path), building.learners_of(learner)[1])
        if notice:
            warnings.warn(notice, stacklevel=2)
        return run

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write a `.symbio` file. One that exists is replaced only with `force`."""
        run_file.save_run(self._timeline, _new_file(path, run_file.SUFFIX, force))

    def __repr__(self) -> str:
        return f"<Run of {self.scenario.name}, seed {self.seed}, at step {self.steps:,}>"

    # Where it stands

    @property
    def scenario(self) -> Scenario:
        """As the run began."""
        return self._simulation.scenario

    @property
    def seed(self) -> int:
        return self._simulation.seed

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return self._simulation.step

    @property
    def episodes(self) -> int:
        """How many have ended."""
        return self._simulation.episodes

    @property
    def actions(self) -> tuple[str, ...]:
        """Their names, in the order of their numbers."""
        return self.scenario.world.actions

    @property
    def agents(self) -> list[AgentStatus]:
        return [_status(self._simulation, agent) for agent in self._agents(None)]

    def setting(self, name: str) -> Value:
        """Its value now, for the first agent unless named as in "b.epsilon"."""
        agent, name = self.scenario.split_agent(name)
        return self._simulation.value(self.scenario.find_setting(name).name, agent or 0)

    def digest(self) -> str:
        """A hash of the whole simulated state."""
        return self._simulation.digest()

    # Moving in time

    def step(self, count: int = 1) -> Self:
        """Take `count` steps, learning as it goes."""
        self._timeline.advance(int(_STEPS.parse(count)))
        return self

    def train(self, episodes: int | None = None) -> Self:
        """Go on until this many more episodes have ended: the scenario's number unless given."""
        count = self.scenario.episodes if episodes is None else int(_EPISODES.parse(episodes))
        self._timeline.advance(FOREVER, self.episodes + count)
        return self

    def run_until(self, breakpoint: str, *, within_steps: int = 1_000_000) -> bool:
        """Stop on the step where a breakpoint such as "b.stranded" holds. False if none did."""
        watches = to_watches([Breakpoint.parse(breakpoint, self.scenario)])
        return self._timeline.advance(int(_STEPS.parse(within_steps)), watches=watches)

    def seek(self, step: int) -> Self:
        """Go back, or forward again, to a step. The learning rewinds too."""
        if (step := int(_STEPS.parse(step))) < self._timeline.start:
            raise UserError(f"this run's history starts at step {self._timeline.start:,}.")
        self._timeline.seek(step)
        return self

    def fork(self) -> Self:
        """An independent copy, with the same past and random streams."""
        twin = copy(self)
        twin._timeline = self._timeline.fork()
        return twin

    def bookmark(self, caption: str = "") -> Self:
        """Mark this step. The mark and its caption go into saved runs and onto the timeline."""
        self._timeline.bookmark(caption)
        return self

    # Edits. Each applies from the next step, to all agents unless one is named.

    def swap(self, learner: LearnerLike, agent: Agent | None = None) -> Self:
        """Use another learner. Swapping back resumes the old one."""
        name, loaded = building.learners_of(learner)
        if any(each not in self.scenario.loaded for each in loaded):
            raise UserError(f"this run began without {name}. Give it in Run's spare_learners.")
        name = self.scenario.find_learner(name).name
        return self._edit(edits.SwapLearner(self._agents(agent), name))

    def set_strategy(self, strategy: str | Mapping[str, float], agent: Agent | None = None) -> Self:
        """By name, or by weights as in a scenario file."""
        agents, count = self._agents(agent), len(self.scenario.agents)
        weights = tuple(parse_strategy(strategy, each, count) for each in agents)
        return self._edit(edits.SetStrategy(agents, weights))

    def set(self, name: str, value: Value) -> Self:
        """Change a setting, for one agent if named as in "b.alpha"."""
        agent, name = self.scenario.split_agent(name)
        setting = self.scenario.find_setting(name, of_agent=agent is not None)
        change = edits.ChangeSetting(self._agents(agent), setting.name, setting.parse(value))
        return self._edit(change)

    def steer(self, action: str, agent: Agent | None = None) -> Self:
        """Impose the next action. The agent learns from it as from its own."""
        number = self.actions.index(known_name("action", action, self.actions))
        return self._edit(edits.Steer(self._agents(agent), number))

    def forget(self, agent: Agent | None = None) -> Self:
        """Clear what the current learner has learned."""
        return self._edit(edits.Forget(self._agents(agent)))

    def undo(self) -> Self:
        """Take back the last edit, and go to the step where it was made."""
        finish(self._timeline.undoing())
        return self

    # Questions

    def explain(self, agent: Agent) -> Explanation:
        """What the agent saw, chose and learned in the last step. Print it, or read its fields."""
        if found := explain(self._simulation, self._agents(agent)[0]):
            return found
        raise UserError("there is no step to explain yet. Call step() first.")

    def values(self, agent: Agent) -> NDArray[np.float64]:
        """(rows, columns, tables, actions): its values if it stood there now; −∞ if not legal."""
        return survey(self._simulation, self._agents(agent)[0]).values[..., : len(self.actions)]

    def outcome(self) -> outcomes.Outcome:
        """What the run has come to, as `train --json` reports it."""
        return outcomes.outcome(self._simulation)

    def curve(self) -> Measures:
        """Mean `steps`, `score`, `delivered` and `stranded` over stretches of `episodes`."""
        return learning_curve(self._simulation.state)

    def draw(self, size: drawing.Size | None = None, *, panels: bool = False) -> NDArray[np.uint8]:
        """(height, width, 3): the board in RGB, or the whole window. It needs no display."""
        return drawing.pixels(drawing.picture(self._simulation, size, panels))

    def save_picture(
        self,
        path: str | Path,
        size: drawing.Size | None = None,
        *,
        panels: bool = False,
        force: bool = False,
    ) -> None:
        """Write what `draw` gives as a PNG file."""
        drawing.save(
            drawing.picture(self._simulation, size, panels), _new_file(path, ".png", force)
        )

    def _repr_png_(self) -> bytes:
        """Notebooks show the board."""
        return drawing.png(drawing.picture(self._simulation))

    @property
    def _simulation(self) -> Simulation:
        return self._timeline.simulation

    def _agents(self, agent: Agent | None) -> edits.Agents:
        everyone = tuple(range(len(self.scenario.agents)))
        if agent is None:
            return everyone
        return (int(agent) if agent in everyone else self.scenario.agent_index(agent),)

    def _edit(self, edit: edits.Edit) -> Self:
        self._timeline.edit(edit)
        return self


def _status(simulation: Simulation, index: int) -> AgentStatus:
    agent = simulation.agents[index]
    common = (
        AGENT_NAMES[index],
        simulation.learner(index).name,
        describe_strategy(simulation.weights(index), index),
        position(agent.cell),
        float(agent.score),
    )
    if simulation.scenario.world_name == "goals":
        return AgentStatus(*common, None if agent.goal == NONE else int(agent.goal) + 1)
    return AgentStatus(
        *common, None, HEADING_NAMES[agent.heading], int(agent.energy), int(agent.held)
    )


def _new_file(given: str | Path, suffix: str, force: bool) -> Path:
    path = Path(given)
    with within(path):
        if path.suffix.lower() != suffix:
            raise UserError(f"the name must end in {suffix}.")
        if path.exists() and not force:
            raise UserError("the file exists. Pass force=True to replace it.")
    return path
