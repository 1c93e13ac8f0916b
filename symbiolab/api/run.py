"""`Run` is the main class of the Python API. Its questions are in questions.py."""

import operator
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sim.engine.grid import position
from sim.engine.layout import AGENT_NAMES, MAX_PARTIES, NONE
from sim.experiments.analysis.groups import group_table
from sim.history.breakpoints import Breakpoint, to_watches
from sim.history.timeline import Timeline
from sim.inspection.logs.trajectory import trajectory
from sim.inspection.present.choices import chosen_states
from sim.learners.external.encodings import RADIUS, Form
from sim.plugins.failures import running_code_of
from sim.plugins.plugin import NOTICES
from sim.running import edits
from sim.running.edits.momentary import VALUE, gauge_range
from sim.running.outcomes import runaway_notice
from sim.running.simulation import FOREVER, Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.advice import idle_notices
from sim.storage.saved_runs import open_run, save_run
from sim.support.errors import UserError, quoted, within
from sim.support.files import RUN_SUFFIX, replacing
from sim.support.settings import Setting, Value
from sim.support.slicing import finish
from sim.worlds.contract.maps import Position
from symbiolab.api import arguments, drawing
from symbiolab.api.questions import RunQuestions

_SAMPLED_ROWS = 1024
_STEPS = Setting("the number of steps", "", 1, 0, 10**15)
_EPISODES = Setting("the number of episodes", "", 1, 0, 10**15)
_PLACE = Setting("the place", "", 0, 0, 10**15)


@dataclass(frozen=True)
class AgentStatus:
    """One agent's present state. A field that its world does not have is None."""

    name: str
    learner: str
    strategy: str
    position: tuple[int, int]  # (row, column) from the top left
    score: float  # its own reward in this episode, before a strategy mixes rewards
    goal: int | None = None  # the goal that it has claimed, numbered as on the map
    heading: str | None = None
    energy: int | None = None
    held: int | None = None
    others: Mapping[str, Value] = field(default_factory=dict)  # the rest of its world's `status`


class Run(RunQuestions):
    """A simulation that can be stepped, trained, changed, questioned, rewound and saved.

    `scenario` is a built-in name, a TOML file, a dict shaped like one, or a world of your own.
    `learner` and `strategy` are one for all agents or a list with one for each. Code of your own
    is given as a class or as "FILE.py:Class". `spare_learners` and `spare_strategies` load classes
    for later edits, and `world` loads the class of a world that a file or dict names.
    `settings` maps names such as "alpha" or "b.alpha" to values. With `start_from`, a run or its
    file, the agents begin with what they learned there; a dict such as {"b": run} picks agents.
    `population` is the number of agents. A mistake raises `UserError`.
    """

    def __init__(
        self,
        scenario: arguments.ScenarioLike,
        *,
        seed: int = 0,
        learner: arguments.Learners | None = None,
        strategy: arguments.Strategies | None = None,
        settings: Mapping[str, Value] | None = None,
        population: int | None = None,
        start_from: arguments.Starts | None = None,
        spare_learners: arguments.Learners = (),
        spare_strategies: arguments.Strategies = (),
        world: arguments.WorldLike | None = None,
    ) -> None:
        with arguments.mistakes_in_python():
            code = arguments.code_in(learner=spare_learners, strategy=spare_strategies, world=world)
            built = arguments.set_up(
                scenario, learner, strategy, settings, start_from, code, population
            )
        self._timeline = Timeline(Simulation(built, seed))
        if not (spare_learners or spare_strategies):
            self._report_idle(settings or {})

    @classmethod
    def open(
        cls,
        path: str | Path,
        *,
        learner: arguments.Learners = (),
        strategy: arguments.Strategies = (),
        world: arguments.WorldLike | None = None,
    ) -> Self:
        """Open a saved run. It loads no code: give any of your own classes that it uses."""
        arguments.refuse_pretrained("file", path)
        run = cls.__new__(cls)
        code = arguments.code_in(learner=learner, strategy=strategy, world=world)
        with arguments.mistakes_in_python():
            run._timeline, notice = open_run(Path(path), code)
        if notice:
            warnings.warn(notice, stacklevel=2)
        return run

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write a `.symbio` file. An existing file is replaced only with `force`."""
        save_run(self._timeline, _new_file(path, RUN_SUFFIX, force))

    def __repr__(self) -> str:
        return f"<Run of {self.scenario.name}, seed {self.seed}, at step {self.steps:,}>"

    # The present state

    @property
    def seed(self) -> int:
        return self._simulation.seed

    @property
    def steps(self) -> int:
        """Return how many steps have been taken."""
        return self._simulation.step

    @property
    def episodes(self) -> int:
        """Return how many episodes have ended."""
        return self._simulation.episodes

    @property
    def agents(self) -> list[AgentStatus]:
        return [_status(self._simulation, agent) for agent in self._agents(None)]

    def groups(self) -> list[dict[str, Any]]:
        """Return a crowd's groups over time, as rows that `pandas.DataFrame` takes.

        A row is a `group` in the stretch that ends with `episode`: its mean `size` and `share`,
        and the unmixed `reward` of one member. The stretches are those of `curve`.
        """
        if not self.scenario.is_crowd:
            raise UserError(
                f"only a crowd of over {MAX_PARTIES} agents has groups. curve() has each agent."
            )
        return group_table(self._simulation.state.group_history())

    def setting(self, name: str) -> Value:
        """Return a setting's present value, for the first agent unless named as in "b.epsilon"."""
        agent, name = self.scenario.split_agent(name)
        return self._simulation.value(self.scenario.find_setting(name).name, agent or 0)

    def digest(self) -> str:
        """Return a hash of the whole simulated state."""
        return self._simulation.digest()

    # Moving in time

    def step(self, count: int = 1) -> Self:
        """Take `count` steps, learning as it goes."""
        self._timeline.advance(int(_STEPS.parse(count)))
        return self

    def train(self, episodes: int | None = None) -> Self:
        """Go on until this many more episodes have ended. The default is the setting `episodes`."""
        count = int(_EPISODES.parse(self.setting("episodes") if episodes is None else episodes))
        self._timeline.advance(FOREVER, self.episodes + count)
        if notice := runaway_notice(self._simulation, _SAMPLED_ROWS):
            NOTICES.warning("%s", notice)
        return self

    def trajectory(
        self, steps: int, observations: str | None = None, radius: int = RADIUS
    ) -> dict[str, NDArray[Any]]:
        """Take that many steps, and return them as columns with a row for each step and agent.

        With `observations`, a form that `parallel_env` takes, add what each agent would observe.
        """
        form = None if observations is None else Form.parse(observations, radius)
        return trajectory(self._timeline, int(_STEPS.parse(steps)), form)

    def run_until(self, breakpoint: str, *, within_steps: int = 1_000_000) -> bool:
        """Step until a breakpoint such as "b.stranded" holds. Return False if it never does."""
        watches = to_watches([Breakpoint.parse(breakpoint, self.scenario)])
        return self._timeline.advance(int(_STEPS.parse(within_steps)), watches=watches)

    def seek(self, step: int) -> Self:
        """Go back, or forward again, to a step. The learning rewinds too."""
        if (step := int(_STEPS.parse(step))) < self._timeline.start:
            raise UserError(f"this run's history starts at step {self._timeline.start:,}.")
        self._timeline.seek(step)
        return self

    def fork(self) -> Self:
        """Return an independent copy, with the same past and random streams."""
        twin = copy(self)
        twin._timeline = self._timeline.fork()
        return twin

    def bookmark(self, caption: str = "") -> Self:
        """Mark this step. The mark and its caption go into saved runs and onto the timeline."""
        self._timeline.bookmark(caption)
        return self

    # Edits. Each applies from the next step, to all agents unless one is named, and can be undone.

    def swap(self, learner: arguments.LearnerLike, agent: arguments.Agent | None = None) -> Self:
        """Use another learner. Swapping back continues with what the old learner had learned."""
        name = self.scenario.find_learner(",".join(self._known("learner", learner))).name
        return self._edit(edits.SwapLearner(self._agents(agent), name))

    def set_strategy(
        self, strategy: arguments.Strategies, agent: arguments.Agent | None = None
    ) -> Self:
        """Use another strategy, in any form that `Run` takes."""
        given, agents = self._known("strategy", strategy), self._agents(agent)
        if len(given) == 1:
            arguments.refuse_bare_row(given[0], len(agents))
        wanted = self.scenario.with_strategies(given)
        groups: dict[str, edits.Agents] = defaultdict(tuple)
        for each in agents:
            groups[wanted.agents[each].adaptation] += (each,)
        for number, (adaptation, group) in enumerate(groups.items()):
            edit = edits.SetStrategy(group, tuple(map(wanted.weights, group)), adaptation)
            self._timeline.edit(edit, continuing=number > 0)
        return self

    def set(self, name: str, value: Value) -> Self:
        """Change a setting, for one agent if named as in "b.alpha"."""
        agent, name = self.scenario.split_agent(name)
        setting = self.scenario.find_setting(name, of_agent=agent is not None)
        agents, value = self._agents(agent), setting.parse(value)
        change = edits.setting_edit(self.scenario, agents, setting.name, value)
        self._edit(change)._report_idle([name if agent is None else f"{AGENT_NAMES[agent]}.{name}"])
        return self

    def steer(self, action: str, agent: arguments.Agent | None = None) -> Self:
        """Force the next action. The agent learns from it as if it had chosen that action."""
        return self._edit(edits.Steer(self._agents(agent), self._action(action)))

    def forget(self, agent: arguments.Agent | None = None) -> Self:
        """Clear what the current learner has learned."""
        return self._edit(edits.Forget(self._agents(agent)))

    def move(self, agent: arguments.Agent, cell: Position) -> Self:
        """Move an agent to a (row, column), in the present episode."""
        return self._edit(edits.Move(self._agents(agent), _position(cell)))

    def put(self, thing: str, cell: Position) -> Self:
        """Put a thing such as "trash" in an empty (row, column), for the rest of the episode."""
        return self._edit(edits.Put(self._agents(None), str(thing), _position(cell)))

    def remove(self, cell: Position) -> Self:
        """Take away the thing in a (row, column), for the rest of the episode."""
        return self._edit(edits.Remove(self._agents(None), _position(cell)))

    def set_gauge(self, name: str, amount: int, agent: arguments.Agent | None = None) -> Self:
        """Set one of the world's gauges, in the present episode."""
        gauge = gauge_range(self._simulation.world, name)
        return self._edit(edits.SetGauge(self._agents(agent), gauge.name, int(gauge.parse(amount))))

    def set_energy(self, amount: int, agent: arguments.Agent | None = None) -> Self:
        """Set the gauge "energy", in the present episode."""
        return self.set_gauge("energy", amount, agent)

    def set_value(
        self, action: str, value: float, agent: arguments.Agent, table: str | None = None
    ) -> Self:
        """Replace an action's value in the state of the agent's last choice.

        By default, this changes the table that the agent acted on, or all tables that it combined.
        """
        simulation, index = self._simulation, self._agent(agent)
        states = chosen_states(simulation, index, table)
        return self._edit(edits.SetValue.at(simulation, index, states, self._action(action), value))

    def set_memory(self, name: str, value: float, agent: arguments.Agent, place: int = 0) -> Self:
        """Replace a number that the agent's learner keeps. In an array, `place` is its index."""
        index, number = self._agent(agent), float(VALUE.parse(value))
        learner = self._simulation.learner(index).name
        return self._edit(
            edits.SetMemory((index,), learner, name, int(_PLACE.parse(place)), number)
        )

    def set_map(self, picture: str, name: str = "") -> Self:
        """Restart the episode on another map. The agents keep the tables that still fit."""
        with within("the map"):
            return self._edit(edits.ChangeMap.to(self._simulation, picture, str(name)))

    def undo(self) -> Self:
        """Take back the last edit, and go to the step where it was made."""
        finish(self._timeline.undoing())
        return self

    # Pictures

    def draw(self, size: drawing.Size | None = None, *, panels: bool = False) -> NDArray[np.uint8]:
        """Return the board or the whole window as (height, width, RGB). It needs no display."""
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
        picture = drawing.picture(self._simulation, size, panels)
        with replacing(_new_file(path, ".png", force)) as draft:
            draft.write_bytes(drawing.png(picture))

    def _repr_png_(self) -> bytes:
        """Return a picture of the board, which a notebook shows for the run."""
        return drawing.png(drawing.picture(self._simulation))

    def _known(self, kind: str, given: object) -> list[Any]:
        """Return learners or strategies as a list of names. Raise if the run lacks a class."""
        items, loaded = arguments.listed(kind, given)
        for plugin in loaded:
            if plugin not in self.scenario.loaded:
                spares = "spare_learners" if kind == "learner" else "spare_strategies"
                raise UserError(f"this run began without {plugin.name}. Give it in Run's {spares}.")
        return items

    def _report_idle(self, names: Iterable[str]) -> None:
        for notice in idle_notices(names, [current_scenario(self._simulation)]):
            NOTICES.warning("%s", notice)

    def _edit(self, edit: edits.Edit) -> Self:
        self._timeline.edit(edit)
        return self


def _status(simulation: Simulation, index: int) -> AgentStatus:
    agent = simulation.agents[index]
    with running_code_of(simulation.world.name):
        status: dict[str, Any] = dict(simulation.world.status(agent))
    # AgentStatus has its own field for some entries. The rest go into `others`.
    named: dict[str, Any] = {
        each.name: status.pop(each.name)
        for each in fields(AgentStatus)
        if each.default is None and each.name in status
    }
    named.setdefault("goal", None if agent.goal == NONE else agent.goal + 1)
    return AgentStatus(
        AGENT_NAMES[index],
        simulation.learner(index).name,
        simulation.strategy_name(index),
        position(agent.cell),
        agent.score,
        **named,
        others=status,
    )


def _new_file(given: str | Path, suffix: str, force: bool) -> Path:
    path = Path(given)
    with within(path):
        if path.suffix.lower() != suffix:
            raise UserError(f"the name must end in {suffix}.")
        if path.exists() and not force:
            raise UserError("the file exists. Pass force=True to replace it.")
    return path


def _position(given: Any) -> Position:
    try:
        row, column = map(operator.index, given)
    except (TypeError, ValueError):
        raise UserError(
            f"a cell is (row, column), counted from 0 at the top left, not {quoted(given)}."
        ) from None
    return row, column
