"""If a strategy changes its weights, two plots show each agent's reward and trust over time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from render.board.overlays import brief
from render.charts import drawer
from render.charts.runs import stretch_of
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import BODY
from sim.charts.axis import Axis
from sim.charts.description import CurveChart, EndResult, Line, thinned
from sim.engine.curves import Floats
from sim.engine.layout import agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import relationships, weight_name
from sim.inspection.questions.value_history import NO_BEST, Subject, ValueHistory, recording_history
from sim.plugins.failures import result_or_error
from sim.running.edits import ChangeMap, Forget, SetStrategy, SwapLearner
from sim.running.simulation import Simulation
from sim.support.slicing import Job

_STYLE = drawer.DENSE._replace(left=26, top=8, bottom=19, names_width=52, tick_spacing=60)
Series = tuple[Floats, Floats, Floats]  # episodes, a row of values for each agent, and the latest
_FRESH_STARTS = SetStrategy | SwapLearner | Forget | ChangeMap


def has_trust(simulation: Simulation) -> bool:
    return any(map(simulation.adaptation, range(len(simulation.agents))))


def recording_trust(timeline: Timeline, *_: object) -> Job[ValueHistory]:
    """Follow each agent's trust, which is its mean weight on the others, through the run."""
    agents = range(len(timeline.simulation.agents))

    def weights(simulation: Simulation) -> list[Floats]:
        return [
            np.asarray(simulation.learner_state(each).weights)[: len(agents)] for each in agents
        ]

    def trust(seen: Floats) -> Floats:
        return np.asarray((seen.sum(axis=2) - seen.diagonal(0, 1, 2)) / max(len(agents) - 1, 1))

    subject = Subject("trust", tuple(map(agent_label, agents)), NO_BEST, weights, trust)
    return recording_history(timeline, subject)


def draw_trust(canvas: Canvas, box: Box, timeline: Timeline, history: ValueHistory) -> None:
    """Draw the episodes from the last change of set-up to the present."""
    simulation = timeline.simulation
    made = timeline.log[: timeline.playhead.applied]
    first = max((each.episodes for each in made if isinstance(each.edit, _FRESH_STARTS)), default=0)
    adaptations = filter(None, map(simulation.adaptation, range(len(simulation.agents))))
    name = weight_name(simulation.scenario.strategies[next(adaptations)].code)
    plots = {
        "reward, by episode": partial(_rewards, simulation, first),
        f"{name}, by episode": partial(_trust, simulation, first, history),
    }
    for (title, series), slot in zip(plots.items(), box.columns(2, 10), strict=True):
        heading, slot = slot.cut_top(15)
        canvas.text_or_hint(title, heading, BODY, canvas.theme.muted)
        key = simulation.episodes, timeline.log, id(history)
        canvas.layer(title, key, slot, partial(_plot, canvas, slot, series))
    if canvas.hovering(box):
        canvas.regions.append(Region(box, "\n".join(_latest_changes(simulation))))


def _plot(canvas: Canvas, box: Box, series: Callable[[float], Series]) -> None:
    x, values, latest = series(box.width)
    last = float(x.max(initial=1))
    lines = []
    for agent, (y, now) in enumerate(zip(values, latest, strict=True)):
        end = EndResult(last, now, 0, brief(round(now, 1)), optional=agent > 1)
        lines.append(Line(agent_label(agent), canvas.theme.agents[agent], x, y, end))
    every = np.append(values, latest)
    y_axis = Axis("", min(every.min(), 0), max(every.max(), 1))
    drawer.draw_curve_chart(canvas, box, CurveChart(Axis("", 0, last), y_axis, lines), _STYLE)


def _rewards(simulation: Simulation, first: int, width: float) -> Series:
    curve, count = simulation.state.learning_curve(), simulation.episodes - first
    kept = np.append(0, curve.episodes)[:-1] >= first
    x, y = thinned(curve.episodes[kept] - first, curve.score[kept].T, stretch_of(count, width))
    recent = simulation.state.recent_episodes(count).score
    return x.ravel(), y, recent.sum(axis=0) / max(len(recent), 1)


def _trust(simulation: Simulation, first: int, history: ValueHistory, width: float) -> Series:
    agents = range(len(simulation.agents))
    latest = np.array([simulation.stance(agent).others for agent in agents])
    # Each point of a history holds until the next.
    episodes = np.linspace(first, max(simulation.episodes, first + 1), round(width / 2))
    points = np.maximum(np.searchsorted(history.episodes, episodes, side="right") - 1, 0)
    values = history.values[points]
    values[-1] = latest
    return episodes - first, values.T, latest


def _latest_changes(simulation: Simulation) -> list[str]:
    lines = []
    for agent in filter(simulation.adaptation, range(len(simulation.agents))):
        why = result_or_error(
            simulation.adaptation(agent), partial(relationships, simulation, agent)
        )
        lines += (
            [why] if isinstance(why, str) else [f"{agent_label(agent)}: {each}" for each in why]
        )
    return lines
