"""Checks by its behaviour that users' code gives the same run from the same state."""

import hashlib
import os
import pickle
import subprocess
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from sim.compiling import cache
from sim.compiling.constants import Constants
from sim.compiling.sources import instructions, reachable, users_functions
from sim.engine.watches import NO_WATCHES
from sim.plugins.failures import is_mistake
from sim.plugins.plugin import AnyPlugin
from sim.running.digest import digest
from sim.running.safety_net import DisagreementError, rehearsal
from sim.running.state import State
from sim.running.stepper import Stepper
from sim.running.wiring import Use, uses
from sim.support.errors import UserError
from sim.support.waiting import waited

_STEPS = 250
_MOST_STEPS_IN_AN_EPISODE = 100  # so that the stretch has the end of one
_HASH_SEEDS = range(1, 6)  # two strings come in the same order under all of these once in 16 times
_HASHING = "set", "frozenset", "hash", "keys"
_OTHER_PROCESS_SECONDS = 120
_IN_OTHER_PROCESS = f"import symbiolab, {__name__}; {__name__}.print_stretch()"


def check_repeatable(state: State, in_play: Sequence[Use], plain: Collection[str]) -> None:
    """Play one stretch twice on copies, when some code is first used in a world."""
    mark = type(state.world)
    plugins = {use.plugin for use in in_play if not use.plugin.built_in}
    new = [plugin for plugin in plugins if mark not in plugin.discoveries.repeatable_in]
    if not new:
        return
    first = _stretch(state, plain)
    if first != _stretch(state, plain):
        raise UserError(
            f"{' or '.join(sorted(plugin.name for plugin in new))} gave two different runs from "
            "the same state. It keeps something outside the simulation, as in a module's dict, or "
            "draws random numbers of its own. Keep all state in fields, starting_memory or "
            "side_tables, and draw with uniform(), below() or pick()."
        )
    # Agents sense afresh after an edit, and when a saved run is opened.
    if any(each.kind == "world" for each in new) and first != _stretch(state, plain, afresh=True):
        raise UserError(
            f"{state.world.name} goes another way if its agents sense twice. `sense` must only set "
            "senses and forbid actions: draw by chance, pay and change fields in `act` or `reset`. "
            "And `may_see_change` must not miss a change."
        )
    for plugin in new:
        if plugin.name in plain or plugin.runs_plain:
            _check_hashing(plugin, state, plain)
        plugin.discoveries.repeatable_in.add(mark)


def _stretch(original: State, plain: Collection[str], *, afresh: bool = False) -> list[object]:
    state, seen = original.copy(), list[object]()
    world = state.world
    world.setting_max_steps = min(world.setting_max_steps, _MOST_STEPS_IN_AN_EPISODE)
    world.evaluating = False
    stepper = Stepper(state, list(uses(state)), plain)
    try:
        with rehearsal():
            for _ in range(_STEPS):
                world.stale |= afresh
                stepper.advance(world.step + 1, sys.maxsize, NO_WATCHES)
                seen.append((state.agents.data.tobytes(), state.turns["updates"].tobytes()))
    except UserError as error:
        # For a mistake, the run itself will fail in its own time.
        if isinstance(error, DisagreementError) or not is_mistake(error):
            raise
    return [*seen, digest(state)]


def _check_hashing(plugin: AnyPlugin, state: State, plain: Collection[str]) -> None:
    """Each process hashes text in its own way. So code with sets is tried in several, once."""
    steps = [step for each in users_functions(plugin.code) for step in instructions(each.__code__)]
    if not (
        any(each.opname == "BUILD_SET" or each.argval in _HASHING for each in steps)
        or any(isinstance(each, set | frozenset) for each in reachable(plugin.code))
    ):
        return
    key = hashlib.sha256(
        f"{Constants(plugin.code).meaning} {state.world.name}".encode()
    ).hexdigest()
    if (alike := cache.load(key)) is None:
        alike = len(waited(partial(_stretches_elsewhere, state, plain), "Checking your code…")) < 2
        cache.store(key, alike)
    if not alike:
        raise UserError(
            f"{plugin.name} gives another run in each process. It goes through a set, whose order "
            "differs between processes, or it uses hash(). Use sorted() on the set, or a list."
        )


def _stretches_elsewhere(state: State, plain: Collection[str]) -> set[bytes]:
    """Return what the stretch comes to in other processes. One that cannot play it has no say."""
    import joblib

    try:
        given = pickle.dumps(joblib.wrap_non_picklable_objects((state, plain), keep_wrapper=False))
    except (pickle.PicklingError, TypeError):
        return set()

    def play(seed: int) -> bytes:
        variables = {"PYTHONHASHSEED": str(seed), "PYTHONPATH": os.pathsep.join(sys.path)}
        with suppress(OSError, subprocess.SubprocessError):
            return subprocess.run(
                [sys.executable, "-c", _IN_OTHER_PROCESS],
                input=given,
                env=os.environ | variables,
                capture_output=True,
                check=True,
                timeout=_OTHER_PROCESS_SECONDS,
            ).stdout.split()[-1]
        return b""

    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        return set(pool.map(play, _HASH_SEEDS)) - {b""}


def print_stretch() -> None:
    """Play the stretch that another process has sent, and print a hash of it."""
    stretch = _stretch(*pickle.load(sys.stdin.buffer))
    print(f"\n{hashlib.sha256(repr(stretch).encode()).hexdigest()}")
