"""A second process fills the cache with the code that the window may need next.

On a thread, the compiler would take turns with the drawing and make it stutter.
"""

import hashlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sim.compiling import cache
from sim.compiling.switches import compiler_is_off
from sim.inspection.survey import survey
from sim.plugins.plugin import AnyPlugin, WorldPlugin
from sim.running.simulation import Simulation
from sim.running.wiring import uses
from sim.scenarios.reading import DEFAULT_SCENARIO, default_scenario, load_scenario
from sim.support.errors import UserError
from sim.support.parent import end_with

_ROOT = Path(__file__).parents[2]
_PROGRAM = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve()"


@contextmanager
def warming_up(worlds: Sequence[WorldPlugin], loaded: Sequence[AnyPlugin]) -> Iterator[None]:
    """Compile every learner in each world, in their order, for as long as the block lasts."""
    child = None
    # A bundled program has no interpreter to start.
    if not (getattr(sys, "frozen", False) or compiler_is_off() or cache.load(_mark(loaded))):
        with suppress(OSError):
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, str(_ROOT)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
            )
            request = pickle.dumps((os.getpid(), list(worlds), list(loaded)))
            # A long source would fill the pipe before the child has started to read.
            threading.Thread(target=_send, args=(child, request), daemon=True).start()
    try:
        yield
    finally:
        if child and child.stdin:
            child.kill()
            child.wait()
            with suppress(OSError):
                child.stdin.close()


def serve() -> None:
    """Do the work, in the second process."""
    if hasattr(os, "nice"):
        os.nice(5)
    window, worlds, loaded = pickle.load(sys.stdin.buffer)
    end_with(window)
    cache.store("writable", True)
    if not cache.load("writable"):
        return
    survey(Simulation(load_scenario(DEFAULT_SCENARIO)), 0, (slice(1), slice(1)))
    for world in worlds:
        with suppress(UserError):
            scenario = default_scenario(world, loaded)
            for name in dict.fromkeys([scenario.agents[0].learner, *scenario.learners]):
                with suppress(UserError):  # a pairing that is refused
                    for use in uses(Simulation(scenario.with_learners(name)).state):
                        use.plugin.program(use.hooks)
    cache.store(_mark(loaded), True)


def _send(child: "subprocess.Popen[bytes]", request: bytes) -> None:
    with suppress(OSError, ValueError):
        if child.stdin:
            child.stdin.write(request)
            child.stdin.flush()


def _mark(loaded: Sequence[AnyPlugin]) -> str:
    """Return the cache's key for the note that all this has been done."""
    code = " ".join(sorted(each.name + each.fingerprint for each in loaded))
    return f"warm-{hashlib.sha256(code.encode()).hexdigest()[:16]}"
