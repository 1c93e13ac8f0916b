"""What the charts of runs and of seeds say, and where the drawer puts it."""

import numpy as np
import pygame
import pytest

from render.charts.drawer import DENSE, ROOMY, draw_curve_chart, plot_box
from render.charts.measure import Baselines
from render.charts.runs import runs_chart
from render.charts.seeds import ShownSample, seeds_chart
from render.drawing.canvas import Canvas
from render.drawing.theme import DEFAULT_THEME as THEME
from sim.charts.axis import Axis
from sim.charts.description import CurveChart, EndResult, Line, ReferenceLine
from sim.experiments.samples import Sample
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.outcomes import latest_result
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario

GARBAGE = load_scenario("garbage").with_setting("episodes", 40)
RED = 255, 0, 0
WIDTH = 500


def drawn(chart, style, size=(600, 300)):
    canvas = Canvas(pygame.Surface(size, depth=32), THEME, 1)
    draw_curve_chart(canvas, canvas.box, chart, style)
    return canvas


def words(canvas):
    return [text for text, _ in canvas.texts]


def trained(episodes):
    timeline = Timeline(Simulation(GARBAGE, 0))
    timeline.seek(100 * episodes)
    return timeline


@pytest.fixture(scope="module")
def sample():
    sample = Sample(GARBAGE, 40)
    for seed in range(3):
        sample.train(seed)
    return sample


@pytest.mark.slow
@pytest.mark.parametrize("episodes", [30, 1500])
def test_a_runs_line_ends_in_its_latest_result(episodes):
    timeline, unsampled = trained(episodes), [ShownSample(Sample(GARBAGE, 40), "set-up", RED)]
    for present in episodes, episodes * 7 // 10:
        timeline.seek(100 * present)
        result = latest_result(timeline.simulation)
        debug = runs_chart(Comparison(timeline), ["#1"], THEME, episodes, WIDTH, Baselines())
        watch = seeds_chart(unsampled, timeline, THEME, WIDTH, Baselines())
        for chart, style, name in (debug, DENSE, "all"), (watch, ROOMY, "this run"):
            end = chart.lines[-1].end
            assert (end.x, end.value) == (present, result)
            assert f"{name} {result:.1f}" in words(drawn(chart, style))


@pytest.mark.parametrize("style", [DENSE, ROOMY])
def test_a_dot_is_at_the_height_of_its_result(style):
    line = Line("a", RED, np.arange(51.0), np.ones(51), EndResult(50, 7.5, 20, "7.5"))
    canvas = drawn(CurveChart(Axis("episodes", 0, 100), Axis("", 0, 10), [line]), style)
    x, y = plot_box(canvas, canvas.box, style, ["a"]).at(0.5, 0.25)
    assert canvas.surface.get_at((round(x), round(y)))[:3] == RED
    assert "a 7.5" in words(canvas)


def test_the_episodes_after_the_present_are_faint_and_unnamed():
    timeline = trained(30)
    timeline.seek(100 * 10)
    lines = runs_chart(Comparison(timeline), ["#1"], THEME, 30, WIDTH, Baselines()).lines
    future, past = lines[len(lines) // 2 - 1], lines[-1]
    assert (past.x[-1], future.x[0], future.x[-1]) == (10, 10, 30)
    assert future.end is None
    assert future.color != past.color


def test_an_untrained_run_says_when_its_curve_starts():
    chart = runs_chart(Comparison(trained(0)), ["#1"], THEME, 10, WIDTH, Baselines())
    assert "The curve starts when the first episode ends." in words(drawn(chart, DENSE))


def test_optional_names_give_way_only_in_a_low_chart():
    x = np.arange(3.0)
    lines = [Line(name, RED, x, x, EndResult(2, 2, 1, "2", name != "f")) for name in "abcdef"]
    chart = CurveChart(Axis("episodes", 0, 10), Axis("", 0, 10), lines)
    names = {f"{line.name} 2" for line in lines}
    assert names <= set(words(drawn(chart, DENSE)))
    assert names & set(words(drawn(chart, DENSE, (600, 90)))) == {"f 2"}


def test_a_reference_below_the_axis_is_only_a_label():
    def has_dashes(at):
        y_axis = Axis("", 0, 100, logarithmic=True)
        chart = CurveChart(Axis("episodes", 0, 10), y_axis, [], reference=ReferenceLine(at, "best"))
        canvas = drawn(chart, DENSE)
        assert "best" in words(canvas)
        x, y = plot_box(canvas, canvas.box, DENSE).at(0, 1)
        return canvas.surface.get_at((round(x) + 1, round(y - 0.5)))[:3] == THEME.mark

    assert has_dashes(1)
    assert not has_dashes(0)


def test_revealing_more_of_the_seeds_leaves_the_axes_still(sample):
    none, part, whole = (
        seeds_chart([ShownSample(sample, "set-up", RED, revealed)], None, THEME, WIDTH, Baselines())
        for revealed in (0, 15, None)
    )
    assert none[:2] == part[:2] == whole[:2]
    assert (none.bands, none.lines[0].end) == ([], None)
    assert (part.bands[0].x[-1], part.lines[0].end.value) == (15, part.lines[0].y[-1])
    assert (whole.bands[0].x[-1], whole.lines[0].end.value) == (40, sample.mean)
