"""Connects the engine to one state, and to the hooks of its world, learners and strategies.

A *hook* is a method that the engine calls by its address, whether it is compiled or plain Python.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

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
from sim.records.record import Bytes, Record, Records, fields_of
from sim.running.groups import STANCES, strategy_group
from sim.running.state import State
from sim.strategies.base import strategy_hooks

_WORLD_HOOKS = {"reset": "_begin_episode", "act": "_take_step", "sense": "_update_senses"}
_NO_ARRAYS = dict.fromkeys(PARTS, Arrays._over())
_OWN_LINKS = "_agent", "_turn", "_learner_state", "_instance", "_observation"


class _BlankContext(NamedTuple):
    data: Bytes
    links: dict[str, Any]  # what its links lead to, for Python
    own: list[LinkField]  # the links that each agent has yet to set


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


def active_plugins(state: State, only: int | None = None) -> Iterator[ActivePlugin]:
    """Yield the world, and then the learner and any adapting strategy of each agent, or of one."""
    yield active_world(state)
    learners, numbers = list(state.scenario.learners.values()), state.turns["learner"].tolist()
    strategies, known = state.present("strategy").tolist(), dict[object, Mapping[str, HookMethod]]()
    for agent in range(len(numbers)) if only is None else [only]:
        learner = learners[numbers[agent]]
        instance: Record = state.memories(learner.name)[agent]
        arrays = state.arrays_of(learner.name, agent)
        if (key := (learner.name, *map(type, arrays.values()))) not in known:
            kinds = {"_learner_state": state.learner_states(learner.name).kind}
            records = {"_instance": instance, **arrays}
            others = {name: type(each) for name, each in records.items()}
            known[key] = learner_hooks({**kinds, **others}, state.scenario.world)
        yield ActivePlugin(learner, known[key], agent, instance, arrays)
        if strategies[agent] != NONE:
            yield _active_strategy(state, agent, strategies[agent])


def _active_strategy(state: State, agent: int, number: int) -> ActivePlugin:
    strategy = list(state.scenario.adaptations.values())[number]
    instance = state.strategies(strategy.name)[agent]
    return ActivePlugin(strategy, strategy_hooks(strategy.code), agent, instance)


class EngineBinding:
    """An engine for one state. Plug-ins run compiled if they can, unless named in `plain`.

    With `only`, it has that agent's controller alone. It can then call hooks, but take no step.
    """

    def __init__(
        self,
        state: State,
        in_play: Sequence[ActivePlugin],
        plain: Collection[str],
        only: int | None = None,
    ) -> None:
        self._state, self._in_play, self._plain, self._only = state, in_play, plain, only
        self._learners, self._arrays = state.turns["learner"].tolist(), dict(state.arrays)
        self._strategies = state.present("strategy")
        self._plain_twin: EngineBinding | None = None
        self.plain_hooks: list[tuple[str, PlainHook]] = []
        self.users_programs: dict[Program, AnyPlugin] = {}
        self._programs: dict[int, Program | None] = {}  # by the id of a plug-in's hooks
        self._blanks: dict[type[Record], _BlankContext] = {}
        # By class and agent. The engine has only their addresses, so they must be kept.
        self._contexts: dict[tuple[type[Record], int], Record] = {}
        self.observations: dict[int, Observation] = {}  # by agent
        engine: Any = Engine._over()
        engine.world, engine.tables = state.world, state.tables
        engine.controllers = Records.new(Controller, len(state.agents))
        engine.watches = Records.new(Watch, 0)
        engine.agent_words = state.agents.data.view(np.int64)
        engine.curve, engine.recent = state.curve, state.recent
        engine.group_curve, engine.group_recent = state.group_curve, state.group_recent
        engine.stances, engine.group_count = STANCES, len(state.scenario.groups)
        engine.has_learners = len(in_play) > 1
        records = [state.learner_states(name) for name in state.scenario.learners]
        for agent in range(len(state.agents)) if only is None else [only]:
            controller = engine.controllers[agent]
            controller.agent, controller.turn = state.agents[agent], state.turns[agent]
            controller.learner_state = records[self._learners[agent]][agent]
        self.engine: Engine = engine
        for active in in_play:
            self._connect(active)
        self._note_strategies()

    def follow(self, state: State) -> bool:
        """Keep up with an edit of the state, if that is quick. Otherwise return False.

        Connecting a whole crowd again would take longer than a frame.
        """
        engine, strategies = self.engine, state.present("strategy")
        if not (
            state is self._state
            and (engine.world is state.world and engine.tables is state.tables)
            and self._learners == state.turns["learner"].tolist()
            and self._arrays == state.arrays
        ):
            return False
        changed = np.flatnonzero(strategies != self._strategies).tolist()
        numbers = strategies.tolist()
        added = [_active_strategy(state, it, numbers[it]) for it in changed if numbers[it] != NONE]
        for plugin, hooks, *_ in {id(each.hooks): each for each in added}.values():
            # A user's code is checked, and any code is compiled, only for a new binding.
            is_checked = plugin.built_in or id(hooks) in self._programs
            if not (is_checked and (plugin.name in self._plain or plugin.is_compiled(hooks))):
                return False
        if changed:
            lost = set(changed)
            kept = (it for it in self._in_play if not (it.agent in lost and "adapt" in it.hooks))
            self._in_play, self._strategies, self._plain_twin = [*kept, *added], strategies, None
            engine.controllers["adapt"][changed] = 0
            for active in added:
                self._connect(active)
            self._note_strategies()
        for each in filter(None, (self, self._plain_twin)):
            each.engine.has_keys = False  # A setting can give a learner other tables.
        return True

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
            self._plain_twin = EngineBinding(self._state, self._in_play, names, self._only)
        ours, plain = self.engine, self._plain_twin.engine
        plain.frozen, plain.stream_shift = ours.frozen, ours.stream_shift
        plain.recording = ours.recording
        if ours.recording:
            plain.recorder = ours.recorder
        return self._plain_twin

    def take_error(self) -> BaseException | None:
        """Return the error that a hook in plain Python has just raised, if any, and forget it."""
        failed = ((name, hook.errors.pop()) for name, hook in self.plain_hooks if hook.errors)
        in_crowd = self._state.scenario.is_crowd
        return next((located(name, error, in_crowd=in_crowd) for name, error in failed), None)

    def _note_strategies(self) -> None:
        scenario, controllers = self._state.scenario, self.engine.controllers
        # NONE, which is -1, takes the last item.
        groups = [strategy_group(scenario, it) for it in (*range(len(scenario.adaptations)), NONE)]
        controllers["group"][:] = np.take(groups, self._strategies)
        self.engine.has_strategies = bool(controllers["adapt"].any())

    def _connect(self, active: ActivePlugin) -> None:
        """Give the engine two addresses for each hook: of its code, and of the record it is for."""
        plugin, is_world, program = active.plugin, active.kept is None, self._program(active)
        caller: Any = self.engine if is_world else self.engine.controllers[active.agent]
        offsets, words = fields_of(type(caller)), caller._int_words
        for hook, (kind, method) in active.hooks.items():
            record = self._state.world if is_world else self._context(kind, active)
            code = program[hook] if program else self._plain_hook(plugin, getattr(record, method))
            offset = offsets[hook].offset
            words[offset], words[offset + 1] = code, record._link_words[0]

    def _program(self, active: ActivePlugin) -> Program | None:
        plugin, key = active.plugin, id(active.hooks)
        if key not in self._programs:
            program = None if plugin.name in self._plain else plugin.program(active.hooks)
            if program and not plugin.built_in:
                self.users_programs[program] = plugin
            self._programs[key] = program
        return self._programs[key]

    def _context(self, kind: type[Record], active: ActivePlugin) -> Record:
        """Return the record through which one agent's learner or strategy reaches the state."""
        if (kind, active.agent) in self._contexts:
            return self._contexts[kind, active.agent]
        if kind not in self._blanks:
            self._blanks[kind] = self._blank_context(kind, active)
        blank, links, own = self._blanks[kind]
        context = self._contexts[kind, active.agent] = kind._over(blank.copy())
        vars(context).update(links)
        controller = self.engine.controllers[active.agent]
        targets: dict[str, Any] = {
            "_agent": controller.agent,
            "_turn": controller.turn,
            "_learner_state": controller.learner_state,
            "_instance": active.kept,
            **active.arrays,
        }
        for field in own:
            is_inner = field.name == "_observation"
            field.write(
                context, self._context(field.target, active) if is_inner else targets[field.name]
            )
        if isinstance(context, Observation):
            self.observations[active.agent] = context
        return context

    def _blank_context(self, kind: type[Record], active: ActivePlugin) -> _BlankContext:
        """Return a context with only the links that are the same for all agents."""
        state, context, fields = self._state, kind._over(), fields_of(kind)
        links: dict[str, Any] = {"_world": state.world, "_tables": state.tables, **_NO_ARRAYS}
        links |= {"_turns": state.turns, "_agent_words": np.asarray(self.engine.agent_words)}
        for name in fields.keys() & links.keys():
            context[name] = links[name]
        if isinstance(context, Observation):
            context._fit(learner_inputs(active.plugin.code, state.scenario.world))
        own: list[Any] = [fields[it] for it in (*_OWN_LINKS, *active.arrays) if it in fields]
        made = {name: each for name, each in vars(context).items() if name in fields}
        return _BlankContext(context._bytes, made, own)

    def _plain_hook(self, plugin: AnyPlugin, method: Callable[[], None]) -> int:
        """Return an address at which the engine can call a Python method."""

        def as_rules() -> None:
            with RULES_RUNNING:
                method()

        hook = PlainHook(method if plugin.built_in else as_rules)
        self.plain_hooks.append((plugin.name, hook))
        return hook.address
