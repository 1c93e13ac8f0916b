"""This module checks, by playing it, that a user's code gives the same run from the same state."""

import hashlib
import os
import pickle
import sys
from collections.abc import Collection, Sequence
from functools import partial

from sim.compiling import cache
from sim.compiling.reflection import Constants, instructions, reachable, users_functions
from sim.engine.watches import NO_WATCHES
from sim.plugins.failures import is_mistake
from sim.plugins.plugin import AnyPlugin
from sim.running.digest import digest
from sim.running.state import State
from sim.running.stepping.binding import ActivePlugin, active_plugins
from sim.running.stepping.safety_net import DisagreementError, rehearsal
from sim.running.stepping.stepper import Stepper
from sim.support import pool
from sim.support.errors import UserError
from sim.support.slicing import waited

_STEPS = 250
_MOST_STEPS_IN_AN_EPISODE = 100  # so that the trial includes the end of an episode
_HASH_SEEDS = range(1, 6)  # Two strings keep their order under all of these only 1 time in 16.
_NAMES_THAT_HASH = "set", "frozenset", "hash", "keys"
_OTHER_PROCESS_SECONDS = 120


def check_repeatable(state: State, in_play: Sequence[ActivePlugin], plain: Collection[str]) -> None:
    """Raise if two trials from the same state differ. Each class is checked once for each world.

    `plain` names the classes that run in plain Python.
    """
    world_class = type(state.world)
    plugins = {use.plugin for use in in_play if not use.plugin.built_in}
    new = [plugin for plugin in plugins if world_class not in plugin.discoveries.repeatable_in]
    if not new:
        return
    first = _trial(state, plain)
    if first != _trial(state, plain):
        raise UserError(
            f"{' or '.join(sorted(plugin.name for plugin in new))} gave two different runs from "
            "the same state. It keeps something outside the simulation, as in a module's dict, or "
            "draws random numbers of its own. Keep all state in fields, starting_memory or "
            "side_tables, and draw with uniform(), below() or pick()."
        )
    # Agents sense afresh after an edit, and when a saved run is opened.
    if any(each.kind == "world" for each in new) and first != _trial(state, plain, afresh=True):
        raise UserError(
            f"{state.world.name} goes another way if its agents sense twice. `sense` must only set "
            "senses and forbid actions: draw by chance, pay and change fields in `act` or `reset`. "
            "And `may_see_change` must not miss a change."
        )
    for plugin in new:
        if plugin.name in plain or plugin.runs_plain:
            _check_hashing(plugin, state, plain)
        plugin.discoveries.repeatable_in.add(world_class)


def _trial(original: State, plain: Collection[str], *, afresh: bool = False) -> list[object]:
    """Play some steps on a copy, and return what happened. `afresh` makes agents sense twice."""
    state, seen = original.copy(), list[object]()
    world = state.world
    world.setting_max_steps = min(world.setting_max_steps, _MOST_STEPS_IN_AN_EPISODE)
    world.evaluating = False
    stepper = Stepper(state, list(active_plugins(state)), plain)
    try:
        with rehearsal():
            for _ in range(_STEPS):
                world.stale |= afresh
                stepper.advance(world.step + 1, sys.maxsize, NO_WATCHES)
                seen.append((state.agents.data.tobytes(), state.turns["updates"].tobytes()))
    except UserError as error:
        # A mistake in the user's code is reported when the real run reaches it.
        if isinstance(error, DisagreementError) or not is_mistake(error):
            raise
    return [*seen, digest(state)]


def _check_hashing(plugin: AnyPlugin, state: State, plain: Collection[str]) -> None:
    """Try code that uses sets in several processes, as each process hashes text differently."""
    steps = [step for each in users_functions(plugin.code) for step in instructions(each.__code__)]
    if not (
        any(each.opname == "BUILD_SET" or each.argval in _NAMES_THAT_HASH for each in steps)
        or any(isinstance(each, set | frozenset) for each in reachable(plugin.code))
    ):
        return
    meaning = f"{Constants(plugin.code).meaning} {state.world.name}"
    key = hashlib.sha256(meaning.encode()).hexdigest()
    if (alike := cache.load(key)) is None:
        alike = len(waited(partial(_hashes_elsewhere, state, plain), "Checking your code…")) < 2
        cache.store(key, alike)
    if not alike:
        raise UserError(
            f"{plugin.name} gives another run in each process. It goes through a set, whose order "
            "differs between processes, or it uses hash(). Use sorted() on the set, or a list."
        )


def _hashes_elsewhere(state: State, plain: Collection[str]) -> set[str]:
    """Return the different hashes that the trial has in other processes."""

    def play(hash_seed: int) -> str | None:
        variables = {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": os.pathsep.join(sys.path)}
        try:
            sent = pool.portable(state)
            with pool.in_new_process(_hash_of_trial, sent, plain, environment=variables) as answer:
                return answer.result(_OTHER_PROCESS_SECONDS)
        except (OSError, pickle.PicklingError, TypeError):
            return None  # A process that cannot play the trial proves nothing.

    calls = [partial(play, seed) for seed in _HASH_SEEDS]
    return {each for each in pool.on_threads(calls, pool.core_count()) if each}


def _hash_of_trial(state: State, plain: Collection[str]) -> str:
    return hashlib.sha256(repr(_trial(state, plain)).encode()).hexdigest()
