"""The `explain` command, which explains one step and answers questions about it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from sim.engine.layout import agent_label
from sim.history.breakpoints import Breakpoint, built_in_condition_names, hits, to_watches
from sim.history.timeline import Timeline
from sim.inspection.questions.habits import KINDS
from sim.inspection.questions.sways import explaining
from sim.inspection.questions.value_history import kept_numbers
from sim.inspection.replays.rollouts import REPLAYS, USUAL_REPLAYS
from sim.running.simulation import Simulation
from sim.support.errors import UserError, known_name, within
from sim.support.slicing import Job, Result, finish
from symbiolab.api.questions import RunQuestions
from symbiolab.commands import options
from symbiolab.commands.options import LAST_STEP, SetUp, flag, option
from symbiolab.terminal import notify, print_json, run_job


@dataclass
class _Asker(RunQuestions):
    """Asks questions as `Run` does, but with a progress bar and with the command's options."""

    _timeline: Timeline
    table: str | None
    action: str | None
    replays: int | None
    span: dict[str, Any]  # the argument `episodes`, or nothing if each question's default applies

    def __post_init__(self) -> None:
        with within("--episodes"):
            self._episodes(self.span.get("episodes", 1))

    def _finish(self, job: Job[Result]) -> Result:
        return run_job("Asking", job)

    def memory(self, agent: int) -> list[Any]:
        """Return the history of each number that the learner keeps, and of weights that adapt."""
        names = list(kept_numbers(self._simulation, agent))
        if len(names) > 1 and not self._simulation.adaptation(agent):
            names.remove("weights")
        return [self.value_history(agent, name) for name in names]


_QUESTIONS: dict[str, Callable[[_Asker, int], Any]] = {
    "right": lambda run, agent: run.was_it_right(agent, run.replays),
    "sways": _Asker.sways,
    "history": lambda run, agent: run.value_history(agent, run.table),
    "memory": _Asker.memory,
    "source": lambda run, agent: run.follow_value(agent, run.action, run.table),
    "where": lambda run, agent: run.where_else(agent, run.action, run.table, **run.span),
    "routes": lambda run, agent: run.routes(agent, **run.span),
    "events": _Asker.events,
    "counts": lambda run, agent: run.event_counts(agent, **run.span),
    "decisions": lambda run, agent: run.decisions(agent, **run.span),
    "visits": lambda run, agent: list(run.tables(agent, "visits").values()),
    "values": lambda run, agent: list(run.tables(agent, "value").values()),
}


def explain(
    source: str = options.SOURCE,
    step: int | None = option(
        "N", "The step to explain; by default, the latest.", min=1, max=LAST_STEP
    ),
    agent: str | None = option(
        "LETTER", "The agent's letter or number; by default, all of them, or one of a crowd."
    ),
    last: str | None = option(
        "BREAKPOINT",
        "Go back to the last step where this held: "
        f"{', '.join(built_in_condition_names())}. As in b.energy-below=20.",
    ),
    episode: str | None = option("KIND", f"Go to the end of a recent episode: {', '.join(KINDS)}."),
    misjudged: bool = flag("--misjudged", "Go to the choice where belief and fact differ most."),
    costliest: bool = flag("--costliest", "Go to the choice that costs the others most."),
    no_return: bool = flag(
        "--no-return", "Go to the step after which the agent (by default, the first) was doomed."
    ),
    ask: list[str] | None = option(
        "QUESTIONS",
        "Ask more, with commas between. Of the choice: right (was it?), history, source "
        "(the reward that paid for it), where (else it met this state), sways (a network's "
        "inputs). Of the agent: memory (such as w, and weights), routes, events (of this "
        "episode), counts (of events), decisions (by table), visits and values (its tables, "
        "sorted so).",
    ),
    table: str | None = option("NAME", "The table to ask about; by default, the one acted on."),
    action: str | None = option("NAME", "The action to ask about; by default, the one taken."),
    episodes: str | None = option(
        "N|FIRST-LAST", "The episodes to ask about: the latest N, or these."
    ),
    replays: int | None = option(
        "N",
        f"Replays of each action for --ask right: {USUAL_REPLAYS}, or fewer in a crowd.",
        min=2,
        max=REPLAYS.high,
    ),
    train: int = options.TRAIN,
    given: SetUp = options.SET_UP,
    json: bool = options.JSON,
) -> None:
    """Say what an agent saw in one step, why it acted as it did, and whether that was right."""
    timeline = options.timeline_from(source, given)
    with within("--ask"):
        names = (name for each in ask or () for name in each.split(","))
        questions = list(dict.fromkeys(known_name("question", name, _QUESTIONS) for name in names))
    with within("--episode"):
        episode = episode and known_name("kind of episode", episode, KINDS)
    if episode and step:
        raise UserError("--episode and --step each say where to go. Leave out one.")
    if misjudged + costliest + no_return > 1:
        raise UserError("--misjudged, --costliest and --no-return each say where to go. Give one.")
    span = {"episodes": episodes.split("-") if "-" in episodes else episodes} if episodes else {}
    asker = _Asker(timeline, table, action, replays, span)
    # Report a mistake in these options now, and not after a long training.
    with within("--last"):
        if last:
            Breakpoint.parse(last, timeline.simulation.scenario)
    _chosen_agents(timeline, agent)
    if train:
        run_job("Training", timeline.training(train))

    result: dict[str, Any] = {}
    if episode:
        result["episode"] = asker.find_episode(episode)
        step = result["episode"].last_step
    _go_to(timeline, step or max(timeline.step, 1), last)
    if agent is None and timeline.simulation.scenario.is_crowd:
        agent = _one_of_a_crowd(timeline.simulation, last)
    agents = _chosen_agents(timeline, agent)
    if misjudged or costliest:
        name = "misjudgements" if misjudged else "costly_choices"
        choices = result[name] = getattr(asker, name)(agent, **asker.span)
        if choices:
            _go_to(timeline, choices[0].step, None)
            agents = [choices[0].agent]
        elif misjudged:
            raise UserError("--misjudged: no choice mattered in those episodes. Choose others.")
    if no_return:
        agents = agents[:1]
        doom = result["no_return"] = asker.point_of_no_return(agents[0])
        _go_to(timeline, doom.step or timeline.step, None)
    found = {index: finish(explaining(timeline, index)) for index in agents}
    answers = {
        index: {name: _QUESTIONS[name](asker, index) for name in questions} for index in agents
    }
    if json:
        result["explanations"] = list(filter(None, found.values()))
        print_json(_as_json(result | ({"answers": list(answers.values())} if questions else {})))
        return
    parts: list[Any] = [str(each) for each in result.values()]
    for index in agents:
        parts.append(found[index])
        for answer in answers[index].values():
            parts += answer if isinstance(answer, list) else [answer]
    print(*filter(None, parts), sep="\n\n")
    if not any(found.values()):
        notify("No step is on show here, as the map has just been edited. Choose another --step.")


def _chosen_agents(timeline: Timeline, agent: str | None) -> list[int]:
    scenario = timeline.simulation.scenario
    with within("--agent"):
        return list(range(len(scenario.agents))) if agent is None else [scenario.agent_index(agent)]


def _one_of_a_crowd(simulation: Simulation, last: str | None) -> str:
    """Name the agent for which the breakpoint `last` holds, or else the first."""
    held = hits([Breakpoint.parse(last, simulation.scenario)], simulation) if last else []
    label, count = agent_label(held[0][1] if held else 0), len(simulation.agents)
    notify(f"This is {label}, of {count} agents. For another, give --agent 0 to {count - 1}.")
    return label


def _go_to(timeline: Timeline, step: int, last: str | None) -> None:
    """Go to `step`, or to the last step up to there in which the breakpoint `last` held."""
    options.check_reachable(timeline, step, "--step")
    if last:
        watches = to_watches([Breakpoint.parse(last, timeline.simulation.scenario)])
        # The search skips the step that it starts from, so a fork goes one step further.
        fork = timeline.fork()
        run_job("Seeking", fork.seeking(step + 1))
        hit = run_job("Searching", fork.searching_back(watches))
        if hit is None:
            raise UserError(f"--last: {last} never held up to step {step:,}. Train for longer.")
        timeline.snapshots, step = fork.snapshots, hit
    if step != timeline.step:
        run_job("Seeking", timeline.seeking(step))


def _as_json(value: Any) -> Any:
    """Return an answer as the dicts, lists and plain values that JSON can hold."""
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: _as_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    if isinstance(value, Enum):
        return value.name.lower()
    return None if isinstance(value, float) and not math.isfinite(value) else value
