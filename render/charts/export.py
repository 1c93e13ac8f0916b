"""The chart on show can be saved as a figure for slides and papers.

Each function describes its charts at once, and returns a function that writes them to a file.
So the slow part can run in another thread while the run goes on.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from render.charts.dilemma import game_chart
from render.charts.drawer import POINT_SPACING
from render.charts.measure import counts_steps, curve_title, unit_of
from render.charts.runs import learner_line, run_lines, stretch_of
from render.charts.seeds import ShownSample, differences_chart, mean_and_band
from render.drawing.theme import THEMES
from sim.charts.axis import Axis
from sim.charts.description import CurveChart, DotChart, DotRow, Line, ReferenceLine
from sim.charts.drawer import save_slide
from sim.charts.game_drawer import save_game
from sim.experiments.analysis.dilemma import Dilemma
from sim.experiments.report.dilemma_words import QUESTION, DilemmaAnswer
from sim.experiments.samples import SAMPLE_SEEDS
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import MomentaryEdit, describe_edit
from sim.support.east_asian import fill
from sim.support.errors import UserError
from sim.support.intervals import CONFIDENCE
from sim.worlds.contract.building import AnyWorld

FIGURE_THEME = THEMES["light"]
_WIDTH = 120 * POINT_SPACING  # so that a curve has about 120 points
_MOST_MARKS = 8


def runs_figure(run: Comparison, names: Sequence[str]) -> Callable[[Path], None]:
    """Describe the whole curve of each board, with the current board's edits marked."""
    simulation = run.simulation
    stretch = stretch_of(max(board.furthest_simulation.episodes for board in run.boards), _WIDTH)
    lines = run_lines(run, names, FIGURE_THEME, stretch, at_end=True)
    edits: dict[int, list[str]] = {}
    for _, episodes, edit in run.timeline.log:
        if episodes and not isinstance(edit, MomentaryEdit):
            edits.setdefault(episodes, []).append(describe_edit(simulation, edit))
    marks = [ReferenceLine(episodes, ", ".join(words[:2])) for episodes, words in edits.items()]
    curves = _curves(simulation.world, lines, f"{simulation.scenario.name}, one run")
    return partial(save_slide, curves._replace(marks=marks[-_MOST_MARKS:]), [], FIGURE_THEME.muted)


def seeds_figure(shown: Sequence[ShownSample], run: Timeline | None) -> Callable[[Path], None]:
    """Describe the samples' curves, with the curve of `run`. With no run, compare the samples."""
    whole = [each._replace(name=_wrapped(each.name), revealed=None) for each in shown]
    pairs = [mean_and_band(each, stretch_of(each.sample.episodes, _WIDTH)) for each in whole]
    lines, bands = [line for line, _ in pairs], [band for _, band in pairs if len(band.x)]
    if run:
        stretch = stretch_of(run.simulation.episodes, _WIDTH)
        lines.append(learner_line(run, FIGURE_THEME.muted, stretch))
    world = run.simulation.world if run else shown[0].sample.scenario.world
    curves = _curves(world, lines, f"mean and middle 80% of {SAMPLE_SEEDS} seeds")
    below = _comparison(shown) if not run and len(shown) > 1 else []
    return partial(save_slide, curves._replace(bands=bands), below, FIGURE_THEME.muted)


def dilemma_figure(dilemma: Dilemma, answer: DilemmaAnswer | None) -> Callable[[Path], None]:
    """Describe the payoff matrix or the Schelling diagram, under its verdict."""
    if not (answer and dilemma.seeds):
        raise UserError("The seeds are not trained yet. Try again when the answer is there.")
    title = f"{dilemma.scenario.name}: {QUESTION.lower()} {answer.verdict}"
    return partial(save_game, game_chart(dilemma, FIGURE_THEME), title)


def _curves(world: AnyWorld, lines: Sequence[Line], note: str) -> CurveChart:
    lines = [line for line in lines if len(line.x)]
    if not lines:
        raise UserError("There is no curve until an episode has ended. Train first.")
    x_axis = Axis("episode", 0, max(line.x[-1] for line in lines))
    y_axis = Axis(logarithmic=counts_steps(world))
    return CurveChart(x_axis, y_axis, lines, title=curve_title(world), note=note)


def _comparison(shown: Sequence[ShownSample]) -> list[DotChart]:
    """Describe each seed's result and, in the same rows beside them, the differences."""
    first = shown[0]
    rows = [DotRow(_wrapped(each.name), each.color, sorted(each.sample.values)) for each in shown]
    seeds = DotChart(Axis(unit_of(first.sample.scenario.world)), rows, title="Each seed")
    differences = differences_chart(shown, _wrapped(f"Against {first.name}", 32))
    unnamed = [DotRow("", first.color), *(row._replace(name="") for row in differences.rows)]
    axis = differences.axis._replace(label=f"difference, with its {CONFIDENCE:.0%} interval")
    return [seeds, differences._replace(axis=axis, rows=unnamed)]


def _wrapped(name: str, width: int = 24) -> str:
    return fill(name, width, max_lines=3)
