"""What many tests need."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from sim.plugins.built_in import WORLDS
from sim.running.edits import Steer, apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario, read_scenario
from sim.storage.stored_state import store
from symbiolab.cli import main

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
# Those of every built-in world and learner, by name.
SETTINGS = {name: each for world in WORLDS for name, each in load_scenario(world).catalog.items()}


def scenario(world, picture, learner=None, strategy=None, **settings):
    made = read_scenario({"world": world, "map": picture, "settings": settings})
    made = made.with_learners(learner) if learner else made
    return made.with_strategies(strategy) if strategy else made


def simulation(*arguments, seed=0, **settings):
    return Simulation(scenario(*arguments, **settings), seed)


def steer(run, *steps):
    """Take a step for each string, which names every agent's action: "left stay"."""
    for actions in steps:
        for agent, action in enumerate(actions.split()):
            apply_edit(run, Steer((agent,), run.scenario.world.action_names.index(action)))
        run.advance(1)


def events(run, agent=0):
    """Return the names of what happened to an agent in the last step."""
    return [event.name for event in run.world.happened(run.agents[agent])]


def tally(run, name):
    """Return each agent's count so far in this episode."""
    return [run.world.tally(agent, name) for agent in run.agents]


def stored(run):
    """All that a saved run would hold of its present."""
    facts, files = store(run)
    return facts, {name: b"".join(pieces) for name, pieces in files.items()}


def example(name):
    """Return FILE.py:Class for the class in examples/ that has this name."""
    (path,) = (
        each for each in ROOT.glob("examples/*.py") if f"class {name}(" in each.read_text("utf-8")
    )
    return f"{path}:{name}"


def place_of(module, text):
    """Return the file and line that hold some text, as a message names them."""
    path = Path(module.__file__)
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return f"{path.name}, line {next(number for number, line in lines if text in line)}"


def shell_words(line):
    """Split a command as this system's shell does. On Windows, a backslash is plain text."""
    if sys.platform == "win32":
        return [word.strip('"') for word in shlex.split(line, posix=False)]
    return shlex.split(line)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def command(capsys, *arguments):
    """Run the command line in this process."""
    with pytest.raises(SystemExit) as exit:
        main([str(argument) for argument in arguments])
    return Result(exit.value.code, *capsys.readouterr())


def process(*arguments, cwd=ROOT, **environment):
    """Run Python in a new process. An environment variable given as None is removed."""
    variables = {name: value for name, value in (os.environ | environment).items() if value}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=variables,
        capture_output=True,
        encoding="utf-8",
    )
    return Result(done.returncode, done.stdout, done.stderr)


def survivors(processes):
    """Wait a while for some processes to end. Kill those that do not, and return their ids."""

    def alive(each):
        try:
            return each.is_running() and each.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while (processes := list(filter(alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for each in processes:
        each.kill()
    return [each.pid for each in processes]
