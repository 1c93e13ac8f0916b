"""The strips of seeds' results, and the chart of differences between samples."""

import pygame
import pytest

from render.charts.panels import draw_differences, draw_seed_dots
from render.charts.seeds import ShownSample, differences_chart, results_axis
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.theme import DEFAULT_THEME
from sim.experiments.samples import Sample, SeedRun
from sim.scenarios.reading import scenario_or_world

RED = 255, 0, 0


def sample_of(values, world="garbage"):
    runs = [SeedRun(value, seed, 0, None) for seed, value in enumerate(values)]
    return Sample(scenario_or_world(world), 10, runs=runs)


def new_canvas(pointer=None):
    return Canvas(pygame.Surface((500, 100), depth=32), DEFAULT_THEME, 1, pointer=pointer)


def test_the_mouse_finds_the_seed_of_the_nearest_dot():
    sample, clicked, canvas = sample_of([9, 1, 5]), [], new_canvas(pointer=(40, 11))
    axis = results_axis([sample])
    draw_seed_dots(canvas, Box(0, 0, 500, 22), sample, RED, axis, None, clicked.append)
    (region,) = canvas.regions
    assert region.hint.startswith("Seed 1: 1.0 ")
    assert clicked == []
    for across in 0, 0.5, 1:
        region.click(region.box.at(across, 0.5))
    assert clicked == [1, 2, 0]


def test_steps_are_shown_on_a_logarithmic_axis_just_around_them():
    axis = results_axis([sample_of([5, 8.5], "goals"), sample_of([40], "goals")])
    assert (axis.low, axis.high, axis.logarithmic) == (4, 41, True)


def test_differences_are_taken_seed_by_seed_from_the_first_sample():
    values = {"first": [1, 5, 9, 3], "higher": [3, 7.5, 10.5, 5], "untrained": []}
    shown = [ShownSample(sample_of(each), name, RED) for name, each in values.items()]
    chart = differences_chart(shown, "")
    higher, untrained = chart.rows
    assert (higher.mean, untrained.mean) == (pytest.approx(2), None)
    assert 0 == chart.axis.low < higher.interval[0] < 2 < higher.interval[1] == chart.axis.high
    canvas = new_canvas()
    draw_differences(canvas, canvas.box, shown)
    texts = [text for text, _ in canvas.texts]
    assert texts == ["Against first, with 95% intervals", "higher", "+2.0", "untrained"]
