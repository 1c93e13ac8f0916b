"""This module describes the learning curves of the runs on the boards, and names their edits."""

from collections.abc import Callable, Sequence

import numpy as np

from render.charts.colors import set_up_colors
from render.charts.drawer import POINT_SPACING
from render.charts.measure import Baselines, measure_axis, optimum_line, random_line, written
from render.drawing.theme import Color, Theme, mix
from sim.charts.axis import Axis
from sim.charts.description import Band, CurveChart, EndResult, Line, ReferenceLine, thinned
from sim.engine.curves import EpisodeRows, Floats
from sim.engine.layout import agent_label, is_crowd
from sim.history.branches import Branch
from sim.history.comparison import Comparison
from sim.history.playhead import Log, LogEntry
from sim.history.timeline import Timeline
from sim.running.edits import ChangeMap, Forget, Steer, SwapLearner, describe_edit
from sim.running.outcomes import group_mean, group_values, headline_of, latest_result
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.worlds.contract.declarations import Tally

NO_CURVE_YET = "The curve starts when the first episode ends."
THIS_RUN = "this run"
_BREAKS = SwapLearner | Forget | ChangeMap
_Series = tuple[str, Color, Floats, float]  # a name, a colour, a value for each bin, and a result
_ALWAYS_NAMED = 3  # with this many lines or fewer, every line keeps its name
_MOST_IN_A_LIST, _MOST_IN_A_LABEL = 4, 3
_LEAST_APART = 5  # in layout units; edits that are nearer share a label


def stretch_of(episodes: int, width: float) -> float:
    """Return how many episodes make one point of a line, in a plot that is `width` wide."""
    return episodes * POINT_SPACING / max(width, 1)


def board_color(run: Comparison, number: int, theme: Theme) -> Color:
    """Return the colour of a board's set-up. A board that has no rival needs none."""
    if not run.forked:
        return theme.text
    return set_up_colors(theme, [current_scenario(each.simulation) for each in run.boards])[number]


def runs_chart(
    run: Comparison,
    names: list[str],
    theme: Theme,
    episodes: int,
    width: float,
    baselines: Baselines,
    bands: Sequence[Band] = (),
    agent: int = 0,
) -> CurveChart:
    """Describe the boards' curves over `episodes`, for a plot that is `width` wide.

    The episodes after the present moment are faint. If there is no room to name every agent's
    line, `agent` keeps its name.
    """
    lines = run_lines(run, names, theme, stretch_of(episodes, width))
    reference = optimum_line(baselines.optimum)
    levels = [reference.at if reference else 0, *(line.end.value for line in lines if line.end)]
    edges = (edge for band in bands for edge in (band.low, band.high))
    values = np.concatenate([levels, *(line.y for line in lines), *edges])
    level = random_line(baselines, episodes, theme, values)
    values = np.concatenate([values, *(line.y for line in level)])
    kept = min(agent, len(lines) - 2), len(lines) - 1
    crowded = not run.forked and len(lines) > _ALWAYS_NAMED
    futures, pasts = [], []
    for number, line in enumerate(lines):
        end = line.end and line.end._replace(optional=crowded and number not in kept)
        past = int(np.searchsorted(line.x, end.x, side="right")) if end else 0
        ahead = slice(max(past - 1, 0), None)
        futures.append(Line("", mix(theme.panel, line.color, 0.3), line.x[ahead], line.y[ahead]))
        pasts.append(line._replace(x=line.x[:past], y=line.y[:past], end=end))
    is_empty = not bands and not any(len(line.y) for line in lines)
    labels = edit_labels(run, names, lambda entry: entry.episodes / episodes * width, 0, width)
    marks = [ReferenceLine(entry.episodes, label) for entry, label in labels]
    if origin := run.timeline.origin.episodes:
        marks.insert(0, ReferenceLine(origin, "history starts"))
    return CurveChart(
        Axis("episodes", 0, episodes),
        measure_axis(run.simulation.world, values),
        futures + pasts if is_empty else level + futures + pasts,
        bands,
        marks,
        alert=run.divergence.episodes if run.divergence else None,
        reference=reference,
        placeholder=NO_CURVE_YET if is_empty else "",
    )


def run_lines(
    run: Comparison, names: Sequence[str], theme: Theme, stretch: float, *, at_end: bool = False
) -> list[Line]:
    """Return a line for each board. A single board gets one for each agent and one for all.

    A line's result is that of the present moment or, with `at_end`, of the furthest step.
    """
    lines = []
    for number, board in enumerate(run.boards):
        now = board.furthest_simulation if at_end else board.simulation
        curve = board.furthest_simulation.state.learning_curve()
        recent = now.state.recent_episodes()
        tally = headline_of(now.world)
        series = [] if run.forked else _agents_series(tally, curve, recent, theme)
        name = names[number] if run.forked else "all" if series else ""
        color = board_color(run, number, theme)
        series.append((name, color, group_values(tally, curve), group_mean(tally, recent)))
        for name, color, values, result in series:
            end = EndResult(now.episodes, result, len(recent.steps), written(now.world, result))
            x, y = thinned(curve.episodes, values, stretch)
            lines.append(Line(name, color, x, y, end if now.episodes else None))
    return lines


def _agents_series(
    tally: Tally, curve: EpisodeRows, recent: EpisodeRows, theme: Theme
) -> list[_Series]:
    """Return each agent's part of a measure, or nothing if the measure has no such parts."""
    parts = curve.parts(tally.name).T
    if len(parts) == 1 or is_crowd(len(parts)) or tally.per or not tally.each:
        return []
    results = np.zeros(len(parts))
    totals = recent.parts(tally.name).sum(axis=0)[: len(parts)]  # the map may differ now
    results[: len(totals)] = totals / max(len(recent.steps), 1)
    return [
        (tally.line.replace("{}", agent_label(agent)), theme.agents[agent], values, result)
        for agent, (values, result) in enumerate(zip(parts, results, strict=True))
    ]


def learner_episodes(simulation: Simulation) -> int:
    """Return how many episodes Watch and Compare count: those of the first agent's learner."""
    return simulation.learner_state(0).episodes


def whole_episodes_since(simulation: Simulation, entry: LogEntry | None) -> int:
    """Return how many episodes have ended since an edit, apart from one that it cut in two."""
    if not entry:
        return simulation.episodes
    count, world = simulation.episodes - entry.episodes, simulation.world
    last_end = simulation.step - (0 if world.over else world.episode_step)
    start = last_end - simulation.state.recent_episodes(count).steps.sum()
    return count - 1 if count and start < entry.step else count


def learner_line(run: Timeline, color: Color, stretch: float) -> Line:
    """Return the curve of the episodes that the first agent's learner remembers of this map."""
    simulation = run.simulation
    x, y = _learner_curve(run, stretch)
    if not len(x):
        return Line(THIS_RUN, color, x, y)
    # The result leaves out the episodes before the last swap, forgetting or change of map.
    made = run.log[: run.playhead.applied]
    last = next((entry for entry in reversed(made) if isinstance(entry.edit, _BREAKS)), None)
    count = whole_episodes_since(simulation, last)
    if last and not count and simulation.episodes > last.episodes:
        return Line(THIS_RUN, color, x[:0], y[:0])  # Its one episode began under another set-up.
    result = latest_result(simulation, count) if count else float(y[-1])
    span = min(count, len(simulation.state.recent))
    end = EndResult(float(x[-1]), result, span, written(simulation.world, result))
    return Line(THIS_RUN, color, x, y, end)


def _learner_curve(run: Timeline, stretch: float) -> tuple[Floats, Floats]:
    simulation = run.simulation
    curve = simulation.state.learning_curve()
    learner, present = simulation.first_scenario.agents[0].learner, simulation.learner(0).name
    starts = np.concatenate([[0], curve.episodes[:-1]])[: len(curve.episodes)]
    kept = np.full(len(starts), learner == present)  # for each bin of the curve
    for _, episodes, edit in run.log[: run.playhead.applied]:
        if isinstance(edit, SwapLearner) and 0 in edit.agents:
            learner = edit.learner
            kept[curve.episodes > episodes] = learner == present
            kept[(starts < episodes) & (curve.episodes > episodes)] = False  # a bin of two learners
        elif isinstance(edit, ChangeMap) or (
            isinstance(edit, Forget) and 0 in edit.agents and learner == present
        ):
            kept[starts < episodes] = False
    values = group_values(headline_of(simulation.world), curve)[kept]
    ends, values = thinned(np.cumsum((curve.episodes - starts)[kept]), values, stretch)
    return ends + max(learner_episodes(simulation) - ends.max(initial=0), 0), values


def edit_labels(
    run: Comparison, names: list[str], x_of: Callable[[LogEntry], float], left: float, right: float
) -> list[tuple[LogEntry, str]]:
    """Return a label for each group of nearby edits, with its first edit, from left to right.

    `x_of` gives the x of an edit, and only edits from `left` to `right` are labelled. A label
    names the last edit of each kind. It starts with the board's name, from `names`, unless every
    board has that edit.
    """
    logs = [board.log for board in run.boards]
    common = set(logs[0]).intersection(*logs[1:]) if run.forked else None
    edits = [
        (entry, "" if common is None or entry in common else f"{name}: ")
        for name, log in zip(names, logs, strict=True)
        for entry in log
    ]
    groups: list[tuple[float, LogEntry, dict[tuple[str, str], LogEntry]]] = []
    for entry, prefix in sorted(edits, key=lambda each: each[0].step):
        if left - 1 <= (x := x_of(entry)) <= right + 1:
            if not groups or abs(x - groups[-1][0]) > _LEAST_APART:
                groups.append((x, entry, {}))
            groups[-1][2][prefix, entry.edit.kind] = entry
    labels = []
    for _, first, last_of_kind in sorted(groups, key=lambda group: group[0]):
        named = list(last_of_kind.items())[-_MOST_IN_A_LABEL:]
        words = (prefix + _describe(run.simulation, entry) for (prefix, _), entry in named)
        labels.append((first, ", ".join(words)))
    return labels


def describe_branch(timeline: Timeline, branch: Branch) -> tuple[str, str]:
    """Return the steps that a branch does not share with the present one, and how it differs."""
    present = timeline.branch
    span = f"steps {branch.last_shared_step(present):,} to {branch.end:,}"
    shared = branch.shared_edits(present)
    if own := _list_edits(timeline.simulation, branch.log[shared:]):
        return span, own
    return span, f"without {_list_edits(timeline.simulation, present.log[shared:])}"


def _list_edits(simulation: Simulation, entries: Log) -> str:
    words = list(dict.fromkeys(_describe(simulation, entry) for entry in entries))
    if len(words) > _MOST_IN_A_LIST:
        words[_MOST_IN_A_LIST:] = [f"and {len(words) - _MOST_IN_A_LIST:,} more"]
    return ", ".join(words)


def _describe(simulation: Simulation, entry: LogEntry) -> str:
    return "steered" if isinstance(entry.edit, Steer) else describe_edit(simulation, entry.edit)
