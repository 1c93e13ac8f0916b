"""Connects the engine to one state, and to the hooks of its world, learners and strategies.

A *hook* is a method that the engine calls by its address, whether it is compiled or plain Python.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, cast

import numpy as np

from sim.compiling.hooks import HookMethod, PlainHook, Program
from sim.engine.layout import NONE
from sim.engine.loop import Controller, Engine
from sim.engine.watches import Watch
from sim.learners.contract.arrays import PARTS, Arrays
from sim.learners.contract.building import learner_hooks, learner_inputs
from sim.learners.contract.observation import Observation
from sim.plugins.failures import located
from sim.plugins.plugin import AnyPlugin
from sim.records.fields import RULES_RUNNING, LinkField
from sim.records.record import Record, Records, fields_of
from sim.running.groups import STANCES, strategy_group
from sim.running.state import State
from sim.strategies.base import strategy_hooks

_WORLD_HOOKS = {"reset": "_begin_episode", "act": "_take_step", "sense": "_update_senses"}
_NO_ARRAYS = dict.fromkeys(PARTS, Arrays._over())


class ActivePlugin(NamedTuple):
    """A plug-in that the next step will call: the world, or one agent's learner or strategy."""

    plugin: AnyPlugin
    hooks: Mapping[str, HookMethod]
    agent: int = NONE
    kept: Record | None = None  # the agent's instance of the learner or strategy
    arrays: Mapping[str, Record] = MappingProxyType({})  # a learner's "shared" and "own"


def active_world(state: State) -> ActivePlugin:
    kind = type(state.scenario.world)
    hooks = {hook: (kind, name) for hook, name in _WORLD_HOOKS.items()}
    return ActivePlugin(state.scenario.world_plugin, hooks)


def active_plugins(state: State) -> Iterator[ActivePlugin]:
    """Yield the world, and then each agent's learner and any strategy that adapts its weights."""
    scenario = state.scenario
    yield active_world(state)
    learners, adaptations = list(scenario.learners.values()), list(scenario.adaptations.values())
    for agent, turn in enumerate(state.turns):
        learner = learners[turn.learner]
        learner_state = state.learner_states(learner.name)[agent]
        instance: Record = state.memories(learner.name)[agent]
        arrays = state.arrays_of(learner.name, agent)
        records = {"_learner_state": learner_state, "_instance": instance, **arrays}
        hooks = learner_hooks({name: type(each) for name, each in records.items()}, scenario.world)
        yield ActivePlugin(learner, hooks, agent, instance, arrays)
        if (number := learner_state.strategy) != NONE:
            strategy = adaptations[number]
            instance = state.strategies(strategy.name)[agent]
            yield ActivePlugin(strategy, strategy_hooks(strategy.code), agent, instance)


class EngineBinding:
    """An engine for one state. Plug-ins run compiled if they can, unless named in `plain`."""

    def __init__(
        self, state: State, in_play: Sequence[ActivePlugin], plain: Collection[str]
    ) -> None:
        self._state, self._in_play = state, in_play
        self._plain_twin: EngineBinding | None = None
        self.plain_hooks: list[tuple[str, PlainHook]] = []
        self.users_programs: dict[Program, AnyPlugin] = {}
        self._contexts: list[Record] = []  # The engine has only their addresses, so keep them.
        self.observations: dict[int, Observation] = {}  # by agent
        engine: Any = Engine._over()
        engine.world, engine.tables = state.world, state.tables
        engine.controllers = Records.new(Controller, len(state.agents))
        engine.watches = Records.new(Watch, 0)
        engine.agent_words = state.agents.data.view(np.int64)
        engine.curve, engine.recent = state.curve, state.recent
        engine.group_curve, engine.group_recent = state.group_curve, state.group_recent
        engine.stances, engine.group_count = STANCES, len(state.scenario.groups)
        engine.has_strategies = any("adapt" in each.hooks for each in in_play)
        engine.has_learners = len(in_play) > 1
        names = list(state.scenario.learners)
        for agent, controller in enumerate(engine.controllers):
            turn = state.turns[agent]
            controller.agent, controller.turn = state.agents[agent], turn
            controller.learner_state = state.learner_states(names[turn.learner])[agent]
            controller.group = strategy_group(state.scenario, controller.learner_state.strategy)
        self.engine: Engine = engine
        for active in in_play:
            self._connect(active, compiled=active.plugin.name not in plain)

    def set_limits(self, step: int, episode: int, step_rows: int, watches: Records[Watch]) -> None:
        """Tell the engine where to stop, and how many free rows it needs before each step."""
        engine = self.engine
        engine.last_step, engine.last_episode, engine.step_rows = step, episode, step_rows
        if engine.watches is not watches:
            engine.watches = watches

    def in_plain_python(self) -> "EngineBinding":
        """Return an engine that has the same options, and runs every hook in plain Python."""
        if self._plain_twin is None:
            names = [each.plugin.name for each in self._in_play]
            self._plain_twin = EngineBinding(self._state, self._in_play, names)
        ours, plain = self.engine, self._plain_twin.engine
        plain.frozen, plain.stream_shift = ours.frozen, ours.stream_shift
        plain.recording = ours.recording
        if ours.recording:
            plain.recorder = ours.recorder
        return self._plain_twin

    def take_error(self) -> BaseException | None:
        """Return the error that a hook in plain Python has just raised, if any, and forget it."""
        failed = ((name, hook.errors.pop()) for name, hook in self.plain_hooks if hook.errors)
        return next((located(name, error) for name, error in failed), None)

    def _connect(self, active: ActivePlugin, *, compiled: bool) -> None:
        """Give the engine two addresses for each hook: of its code, and of the record it is for."""
        plugin, is_world = active.plugin, active.kept is None
        program = plugin.program(active.hooks) if compiled else None
        if program and not plugin.built_in:
            self.users_programs[program] = plugin
        caller = self.engine if is_world else self.engine.controllers[active.agent]
        for hook, (kind, method) in active.hooks.items():
            record = self._state.world if is_world else self._context(kind, active)
            code = program[hook] if program else self._plain_hook(plugin, getattr(record, method))
            caller[hook][0], caller[hook][1] = code, record._link_words[0]

    def _context(self, kind: type[Record], active: ActivePlugin) -> Record:
        """Return the record through which one agent's learner or strategy reaches the state."""
        state, controller = self._state, self.engine.controllers[active.agent]
        if type(seen := self.observations.get(active.agent)) is kind:
            return cast(Record, seen)
        links: dict[str, Any] = {"_world": state.world, "_tables": state.tables}
        links |= {"_agent": controller.agent, "_turn": controller.turn, "_turns": state.turns}
        links |= {"_learner_state": controller.learner_state, "_instance": active.kept}
        links |= {
            "_agent_words": np.asarray(self.engine.agent_words),
            **_NO_ARRAYS,
            **active.arrays,
        }
        context, fields = kind._over(), fields_of(kind)
        if isinstance(inner := fields.get("_observation"), LinkField):
            links["_observation"] = self._context(inner.target, active)
        for name in fields.keys() & links.keys():
            context[name] = links[name]
        if isinstance(context, Observation):
            context._fit(learner_inputs(active.plugin.code, state.scenario.world))
            self.observations[active.agent] = context
        self._contexts.append(context)
        return context

    def _plain_hook(self, plugin: AnyPlugin, method: Callable[[], None]) -> int:
        """Return an address at which the engine can call a Python method."""

        def as_rules() -> None:
            with RULES_RUNNING:
                method()

        hook = PlainHook(method if plugin.built_in else as_rules)
        self.plain_hooks.append((plugin.name, hook))
        return hook.address
