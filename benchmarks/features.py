"""Says how to use each feature through each interface, for benchmarks.interfaces.

The window's time includes drawing, and everything else that a question's page shows.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import symbiolab
from symbiolab import Run

STEPS = 10_000
CLIP_STEPS = 12
SEEDS = 4


class Case(NamedTuple):
    scenario: Path
    saved: Path  # the scenario's run, trained
    run: Run  # opened from `saved`; a feature may change it


class Feature(NamedTuple):
    """A command may name {scenario}, {saved}, and the step at the run's {middle}."""

    python: Callable[[Case], object] | None = None
    command: str = ""
    window: str = ""  # its commands, in order
    marked: int = 0  # how many of the run's last steps are marked as a range in the window
    pettingzoo: Callable[[Case], object] | None = None


def _step_by_step(case: Case) -> None:
    for _ in range(STEPS):
        case.run.step()


def _stepping(form: str, steps: int, also: str = "") -> Callable[[Case], None]:
    def play(case: Case) -> None:
        environment = symbiolab.parallel_env(case.scenario, "rgb_array", observations=form)
        environment.reset(seed=0)
        agents, choices = environment.possible_agents, len(environment.action_names)
        for row in np.random.default_rng(0).integers(choices, size=(steps, len(agents))).tolist():
            environment.step(dict(zip(agents, row, strict=True)))
            if also:
                getattr(environment, also)()
            if not environment.agents:
                environment.reset()

    return play


def _among_partners(case: Case) -> None:
    environment = symbiolab.gym_env(case.scenario, partners=case.run, observations="local")
    environment.reset(seed=0)
    for _ in range(STEPS // 10):
        if any(environment.step(0)[2:4]):
            environment.reset()


class Fixed(symbiolab.Policy):
    """Fixed agents read a flat observation, and give every action the same score."""

    observations = "flat"

    def act(self, observation: np.ndarray, now: symbiolab.Situation) -> np.ndarray:
        return np.full(now.action_count, observation.sum())


def _swap(case: Case) -> None:
    case.run.swap("symbiotic").step()


def _sweep(case: Case) -> None:
    symbiolab.sweep(case.scenario, {"alpha": [0.1, 0.2]}, seeds=SEEDS // 2, jobs=1)


def _tournament(case: Case) -> None:
    symbiolab.tournament(case.scenario, ["mutualism", "harm"], seeds=1, jobs=1)


_ASK = "explain {saved} --agent a "
# The time to open a run is subtracted from that of every command that opens one.
OPEN = "open a run"
FEATURES = {
    OPEN: Feature(lambda case: Run.open(case.saved), _ASK),
    "train": Feature(lambda case: case.run.train(), "train {scenario}", "train"),
    "start from a run": Feature(
        lambda case: Run(case.scenario, start_from=case.saved).train(1),
        "train {scenario} --from {saved} --episodes 1",
    ),
    f"{STEPS:,} single steps": Feature(_step_by_step, pettingzoo=_stepping("dict", STEPS)),
    f"{STEPS:,} flat observations": Feature(pettingzoo=_stepping("flat", STEPS)),
    f"{STEPS // 10:,} grid observations": Feature(pettingzoo=_stepping("grid", STEPS // 10)),
    f"{STEPS // 10:,} local observations": Feature(pettingzoo=_stepping("local", STEPS // 10)),
    f"{STEPS // 10:,} steps among partners": Feature(
        lambda case: case.run.step(STEPS // 10), pettingzoo=_among_partners
    ),
    f"{STEPS // 10:,} global states": Feature(pettingzoo=_stepping("dict", STEPS // 10, "state")),
    f"{STEPS // 10:,} steps of a policy": Feature(
        lambda case: Run(case.scenario, learner=Fixed).step(STEPS // 10)
    ),
    "a step back": Feature(lambda case: case.run.seek(case.run.steps - 1), window="back"),
    "go to the middle": Feature(
        lambda case: case.run.seek(case.run.steps // 2), _ASK + "--step {middle}"
    ),
    "swap a learner": Feature(_swap, window="auto-train learner-3 step"),
    "fork": Feature(lambda case: case.run.fork(), window="fork"),
    "save": Feature(lambda case: case.run.save("again.symbio", force=True), window="save"),
    "replay": Feature(command="replay {saved}"),
    "was it right?": Feature(
        lambda case: case.run.was_it_right("a"), _ASK + "--ask right", "right"
    ),
    "a value's life": Feature(
        lambda case: (case.run.value_history("a"), case.run.follow_value("a")),
        _ASK + "--ask history,source",
        "life",
    ),
    "habits": Feature(
        lambda case: (case.run.routes("a"), case.run.event_counts("a")),
        _ASK + "--ask routes,counts",
        "habits",
    ),
    "tables": Feature(lambda case: case.run.tables("a"), _ASK + "--ask visits", "tables"),
    "what swayed it": Feature(lambda case: case.run.sways("a"), _ASK + "--ask sways"),
    "the worst choice": Feature(
        lambda case: case.run.misjudgements("a"), _ASK + "--misjudged", "worst-choice"
    ),
    "the costliest choice": Feature(
        lambda case: case.run.costly_choices("a"), _ASK + "--costliest", "costliest-choice"
    ),
    "the point of no return": Feature(
        lambda case: case.run.point_of_no_return("a"), _ASK + "--no-return", "no-return"
    ),
    "a typical episode": Feature(
        lambda case: case.run.find_episode(), _ASK + "--episode typical", "typical-episode"
    ),
    f"a trajectory of {STEPS:,} steps": Feature(lambda case: case.run.trajectory(STEPS)),
    f"a log of {STEPS:,} steps": Feature(
        None, f"log {{saved}} --steps {STEPS} -o log.csv --force", "export-log", STEPS
    ),
    "a picture": Feature(
        lambda case: case.run.save_picture("still.png", force=True),
        "record {saved} -o still.png --force",
        "picture",
    ),
    "20 frames of the board": Feature(
        lambda case: [case.run.step().draw() for _ in range(20)],
        pettingzoo=_stepping("dict", 20, "render"),
    ),
    "the curve as a figure": Feature(None, "record {saved} -o curve.svg --force", "export-svg"),
    f"a clip of {CLIP_STEPS} steps": Feature(
        None,
        f"record {{saved}} --steps {CLIP_STEPS} -o clip.mp4 --force",
        "export-video",
        CLIP_STEPS,
    ),
    "a storyboard": Feature(None, "storyboard {saved} -o film.toml --force", "save-storyboard"),
    "the film": Feature(None, "record {saved} --film -o film.mp4 --size 1920x1080 --force", "film"),
    f"a sweep of {SEEDS} runs": Feature(
        _sweep, f"sweep {{scenario}} --vary alpha=0.1,0.2 --seeds {SEEDS // 2} --jobs 1"
    ),
    "a tournament of two": Feature(
        _tournament, "tournament {scenario} --strategies mutualism,harm --seeds 1 --jobs 1"
    ),
    "evaluate": Feature(
        lambda case: symbiolab.evaluate(case.saved, on=case.scenario, jobs=1),
        "evaluate {saved} --on {scenario} --jobs 1",
    ),
    "evaluate on 10 maps": Feature(
        lambda case: symbiolab.evaluate(case.saved, maps=10, episodes=10, jobs=1),
        "evaluate {saved} --maps 10 --episodes 10 --jobs 1",
    ),
    "is it a dilemma?": Feature(
        lambda case: symbiolab.dilemma(case.scenario, jobs=1),
        "dilemma {scenario} --jobs 1",
        "dilemma",
    ),
}
