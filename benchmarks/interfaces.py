"""Times every feature through every interface, on small and large random maps.

    python -m benchmarks.interfaces [--seed N] [--input PATTERN] [--feature PATTERN]

Each feature starts from a run that was just opened from its file. The figures are seconds of
processor time, so other work on the machine matters little. The maps are new on every run unless a
seed is given. It ends with the widest gaps between interfaces.
"""

import argparse
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import process_time
from typing import NamedTuple

from benchmarks.features import FEATURES, OPEN, Case, Feature, Fixed
from benchmarks.window import looping
from render.window.input.actions import perform
from render.window.loop import Loop
from sim.experiments.kept.runs import SWITCH
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.writing import scenario_text
from sim.support.errors import UserError
from symbiolab import Run, gym_env, parallel_env
from symbiolab.api.arguments import set_up

MAIN = Path(__file__).parents[1] / "main.py"
INTERFACES = ("window", "command", "Python", "PettingZoo")
NETWORK = "network"  # An input with this in its name starts from the pretrained one.
# A world, the episodes of its training, and what differs from its usual map.
INPUTS: dict[str, tuple[str, int, dict[str, int]]] = {
    "small garbage": ("garbage", 2000, {}),
    "small coins": ("coins", 1000, {"rows": 4, "columns": 7, "agents": 3}),
    "large garbage": ("garbage", 2000, {"rows": 90, "columns": 120, "agents": 8, "trash": 700}),
    "large goals": ("goals", 200, {"rows": 70, "columns": 50, "agents": 7, "walls": 400}),
    "large commons": ("commons", 1000, {"rows": 40, "columns": 60, "agents": 8, "apples": 200}),
    f"small {NETWORK}": ("garbage", 300, {"rows": 11, "columns": 13, "agents": 3}),
    "commons crowd": ("commons", 100, {"population": 200}),
    f"{NETWORK} crowd": ("garbage", 20, {"population": 100}),
}
_FELT_SECONDS = 0.1  # When times are compared, any shorter time is rounded up to this.
_GAPS_SHOWN = 10


class Gap(NamedTuple):
    ratio: float
    words: str


def processor_seconds(work: Callable[[], object]) -> float:
    def so_far() -> float:
        times = os.times()
        return process_time() + times.children_user + times.children_system

    began = so_far()
    work()
    return so_far() - began


def command_seconds(line: str, case: Case) -> float:
    words = line.format(**case._asdict(), middle=case.run.steps // 2).split()
    run = partial(subprocess.run, [sys.executable, MAIN, *words], capture_output=True, check=True)
    return processor_seconds(run)


def window_seconds(feature: Feature, case: Case) -> float:
    """Time some commands, with every frame that is drawn until their work is done."""
    with looping(case.run.scenario) as loop:
        loop.app.open(case.saved)
        _settle(loop)
        if feature.marked:
            loop.app.session.view.timeline.range_start = case.run.steps - feature.marked

        def work() -> None:
            for name in feature.window.split():
                perform(loop.app, name)
                _settle(loop)

        return processor_seconds(work)


def _settle(loop: Loop) -> None:
    """Draw frames at the window's own pace until all work is done."""
    app, busy = loop.app, True
    while busy:
        loop.run(loop.frames + 1)
        session = app.session
        if not app.running:
            sys.exit("The window was closed.")
        if session.notices.current and session.notices.current.is_error:
            sys.exit(f"The window says: {session.notices.current.text}")
        busy = any((session.player.job, session.player.training, app.exporter.busy))
        busy |= session.questions.busy or bool(session.dilemma.shown and app.runs.sampler.busy)


def prepared(name: str, seed: int) -> Case:
    world, episodes, contents = INPUTS[name]
    scenario = random_scenario(world, seed, **contents).with_setting("episodes", episodes)
    scenario = set_up(scenario, start_from="pretrained" if NETWORK in name else None)
    path, saved = Path("scenario.toml"), Path("trained.symbio")
    path.write_text(scenario_text(scenario), encoding="utf-8")
    run = Run(path).train().step(3)
    run.save(saved, force=True)
    case = Case(path, saved, run)
    # Compile now, so that no feature's time includes it.
    run.fork().swap("symbiotic").step().was_it_right("a", replays=2)
    run.fork().was_it_right("a", replays=2)
    Run(path, learner=Fixed).step()
    gym_env(path, partners=run, observations="local").reset()
    parallel_env(path, observations="local").reset()
    return case


def timed(feature: Feature, case: Case) -> dict[str, float]:
    times = {}
    for name, call in ("Python", feature.python), ("PettingZoo", feature.pettingzoo):
        if call:
            times[name] = processor_seconds(partial(call, case._replace(run=Run.open(case.saved))))
    if feature.window:
        times["window"] = window_seconds(feature, case)
    if feature.command:
        times["command"] = command_seconds(feature.command, case)
    return times


def measure(name: str, seed: int, wanted: str) -> Iterator[Gap]:
    case = prepared(name, seed)
    print(
        f"\n{f'{name}, {case.run.steps:,} steps':<36}" + "".join(map("{:>12}".format, INTERFACES))
    )
    starting = command_seconds("train {scenario} --episodes 1", case)
    opening = command_seconds(FEATURES[OPEN].command, case)
    print(f"{'train one episode':<36}{'':>12}{starting:>12.2f}")
    for title, feature in FEATURES.items():
        if not re.search(wanted, title):
            continue
        try:
            times = timed(feature, case)
        except UserError as refusal:  # A network has no tables, for example.
            print(f"{title:<36}{refusal}")
            continue
        cells = (f"{times[each]:.2f}" if each in times else "" for each in INTERFACES)
        print((f"{title:<36}" + "".join(map("{:>12}".format, cells))).rstrip(), flush=True)
        if feature.command:
            on_a_run = feature.command.split()[1] == "{saved}" and title != OPEN
            times["command"] -= opening if on_a_run else starting
        slow, quick = (pick(times, key=times.__getitem__) for pick in (max, min))
        ratio = max(times[slow], _FELT_SECONDS) / max(times[quick], _FELT_SECONDS)
        yield Gap(ratio, f"{name}, {title}: {slow} against {quick}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="of the maps")
    parser.add_argument("--input", default="", help=f"picks among {', '.join(INPUTS)}")
    parser.add_argument("--feature", default="", help="picks among the features, as in grep")
    options = parser.parse_args()
    os.environ[SWITCH] = "0"  # Otherwise one interface would get its seeds from another.
    print(f"Maps of seed {options.seed}. Seconds of processor time.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        names = (name for name in INPUTS if re.search(options.input, name))
        gaps = [gap for name in names for gap in measure(name, options.seed, options.feature)]
    print(f"\nThe widest gaps, without a command's start. Under {_FELT_SECONDS} s counts as that.")
    for gap in sorted(gaps, reverse=True)[:_GAPS_SHOWN]:
        print(f"{gap.ratio:>6.1f} times   {gap.words}")


if __name__ == "__main__":
    main()
