"""Connects the engine to one state, and to the hooks of the world and learners in play."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.compiling.fields import RULES_RUNNING, Span
from sim.compiling.hooks import Method, PlainHook, Program
from sim.compiling.records import Record, Records, fields_of
from sim.engine.layout import NONE
from sim.engine.loop import Engine, Player
from sim.engine.watches import Watch
from sim.learners.building import LearnerRecords, learner_hooks
from sim.plugins.failures import located
from sim.plugins.plugin import AnyPlugin
from sim.running.state import State
from sim.strategies.base import strategy_hooks

_WORLD_HOOKS = {"reset": "_begin_episode", "act": "_take_step", "sense": "_update_senses"}


class Use(NamedTuple):
    """One plug-in in play: the world, or an agent's learner or strategy."""

    plugin: AnyPlugin
    hooks: Mapping[str, Method]
    agent: int = NONE
    kept: Record | None = None  # its own record, for that agent


def world_use(state: State) -> Use:
    kind = type(state.scenario.world)
    return Use(
        state.scenario.world_plugin, {hook: (kind, name) for hook, name in _WORLD_HOOKS.items()}
    )


def uses(state: State) -> Iterator[Use]:
    scenario = state.scenario
    yield world_use(state)
    learners, adaptations = list(scenario.learners.values()), list(scenario.adaptations.values())
    for agent, turn in enumerate(state.turns):
        learner = learners[turn.learner]
        kept = state.minds(learner.name), state.memories(learner.name)
        hooks = learner_hooks(LearnerRecords(kept[0].kind, kept[1].kind), scenario.world)
        yield Use(learner, hooks, agent, state.memories(learner.name)[agent])
        if (number := state.minds(learner.name)[agent].strategy) != NONE:
            plugin = adaptations[number]
            yield Use(
                plugin, strategy_hooks(plugin.code), agent, state.strategies(plugin.name)[agent]
            )


class Wiring:
    """The plug-ins named in `plain` run in Python, as does any that cannot be compiled."""

    def __init__(self, state: State, in_play: Sequence[Use], plain: Collection[str]) -> None:
        self.plain_hooks: list[tuple[str, PlainHook]] = []
        self.users_programs: dict[Program, AnyPlugin] = {}
        self._seats: list[Record] = []
        engine: Any = Engine._over()
        engine.world, engine.tables = state.world, state.tables
        engine.players, engine.watches = (
            Records.new(Player, len(state.agents)),
            Records.new(Watch, 0),
        )
        engine.agent_words = state.agents.data.view(np.int64)
        engine.curve, engine.recent = state.curve, state.recent
        engine.has_learners = len(in_play) > 1
        names = list(state.scenario.learners)
        for player, agent, turn in zip(engine.players, state.agents, state.turns, strict=True):
            player.agent, player.turn = agent, turn
            player.mind = state.minds(names[turn.learner])[agent.index]
        self.engine: Engine = engine
        for use in in_play:
            program = None if use.plugin.name in plain else use.plugin.program(use.hooks)
            if program and not use.plugin.built_in:
                self.users_programs[program] = use.plugin
            for hook, (kind, method) in use.hooks.items():
                holder = engine if use.kept is None else engine.players[use.agent]
                record = state.world if use.kept is None else self._seat(state, kind, use)
                code = (
                    program[hook] if program else self._plain(use.plugin, getattr(record, method))
                )
                _connect(holder[hook], code, record)

    def _seat(self, state: State, kind: type[Record], use: Use) -> Record:
        player, seat = self.engine.players[use.agent], kind._over()
        links = {"_world": state.world, "_tables": state.tables, "_turns": state.turns}
        own = {
            "_agent": player.agent,
            "_turn": player.turn,
            "_mind": player.mind,
            "_kept": use.kept,
        }
        for name in fields_of(kind):
            seat[name] = {**links, **own}[name]
        self._seats.append(seat)
        return seat

    def _plain(self, plugin: AnyPlugin, method: Callable[[], None]) -> int:
        def as_rules() -> None:
            with RULES_RUNNING:
                method()

        self.plain_hooks.append((plugin.name, PlainHook(method if plugin.built_in else as_rules)))
        return self.plain_hooks[-1][1].address

    def take_error(self) -> BaseException | None:
        """Return what a hook in plain Python has just raised, if one has."""
        failed = ((name, hook.errors.pop()) for name, hook in self.plain_hooks if hook.errors)
        return next((located(name, error) for name, error in failed), None)


def _connect(hook: Span[int], code: int, record: Record) -> None:
    hook[0], hook[1] = code, record._link_words[0]
