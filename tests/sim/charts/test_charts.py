"""The arithmetic that charts share, and the figures that matplotlib makes of a description."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from sim.charts.axis import Axis, compact
from sim.charts.description import (
    Band,
    CurveChart,
    DotChart,
    DotRow,
    EndResult,
    Line,
    ReferenceLine,
    end_label,
    thinned,
)
from sim.charts.drawer import draw

RED = 255, 0, 0


@pytest.mark.parametrize(
    ("axis", "most", "ticks"),
    [
        (Axis("", 0, 11), 3, [0, 4, 8, 12]),
        (Axis("", -3, 7), 5, [-4, -2, 0, 2, 4, 6, 8]),
        (Axis("", 0, 0), 3, [0, 1]),
        (Axis("", 0, 0.03), 3, [0, 1]),
        (Axis("", 0, 0.025, fractional=True), 3, [0, 0.01, 0.02, 0.03]),
        (Axis("", 0, 250, logarithmic=True), 3, [1, 10, 100, 1000]),
        (Axis("", 0, 250, logarithmic=True), 5, [1, 3, 10, 30, 100, 300]),
    ],
)
def test_ticks_are_round_and_reach_past_both_ends(axis, most, ticks):
    assert axis.ticks(most) == pytest.approx(ticks)


def test_a_value_beyond_an_axis_is_placed_at_its_end():
    axis = Axis("", 1, 100, logarithmic=True)
    assert [axis.share(value) for value in (0, 10, 500)] == pytest.approx([0, 0.5, 1])


def test_numbers_and_names_are_written_briefly():
    numbers = -0.0, 0.01234, 999, 999.9, -12_500, 3e9
    assert list(map(compact, numbers)) == ["0", "0.012", "999", "1k", "−12.5k", "3G"]
    assert [end_label(name, "7") for name in ("", "all", "seed 2")] == ["7", "all 7", "seed 2: 7"]


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=60), st.floats(0.1, 300))
def test_thinning_keeps_a_curves_length_and_its_mean(values, stretch):
    ends = 4 * np.arange(1, len(values) + 1)
    x, y = thinned(ends, np.array(values, float), stretch)
    sizes = np.diff(x, prepend=0)
    assert x[-1] == ends[-1]
    assert all(sizes[:-1] >= stretch)
    assert np.average(y, weights=sizes) == pytest.approx(np.mean(values), abs=1e-9)


@pytest.mark.parametrize(("span", "points", "last"), [(0, 40, 9), (5, 36, 9), (20, 40, 0)])
def test_a_line_runs_into_its_result_unless_that_hides_much(span, points, last):
    line = Line("", RED, np.arange(1.0, 41), np.zeros(40), EndResult(40, 9, span, "9"))
    x, y = line.joined_to_end()
    assert (len(x), x[-1], y[-1]) == (points, 40, last)


def test_a_figure_has_each_part_of_a_curve_chart():
    x, axes = np.array([1.0, 2, 3]), Figure().subplots()
    line, band = Line("mine", RED, x, 2 * x, reported=5), Band(RED, x, x, 3 * x)
    marks, best = [ReferenceLine(2, "swap")], ReferenceLine(4, "best")
    draw(axes, CurveChart(Axis("step"), Axis(), [line], [band], marks, reference=best, title="T"))
    curve, reported, reference, mark = axes.lines
    assert curve.get_xydata().tolist() == [[1, 2], [2, 4], [3, 6]]
    assert reported.get_xydata().tolist() == [[3, 5]]
    assert (reference.get_ydata()[0], mark.get_xdata()[0]) == (4, 2)
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {*x, *(3 * x)}
    assert axes.get_legend_handles_labels()[1] == ["mine", "best"]
    assert (axes.get_title(), axes.get_xlabel(), axes.texts[0].get_text()) == ("T", "step", "swap")


def test_a_figure_has_each_rows_dots_mean_and_interval():
    axes = Figure().subplots()
    rows = [DotRow("a", RED, [0.1, 0.5], 0.3, (0.2, 0.4)), DotRow("b", RED, [0.9], 0.9)]
    draw(axes, DotChart(Axis(percent=True), rows))
    assert [list(line.get_xdata()) for line in axes.lines] == [[0.1, 0.5], [0.3], [0.9], [0.9]]
    assert axes.collections[0].get_segments()[0].tolist() == [[0.2, 0], [0.4, 0]]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "b"]
    assert axes.xaxis.get_major_formatter()(0.5) == "50%"
