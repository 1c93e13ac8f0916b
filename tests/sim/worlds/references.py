"""Comparing a few seeds with the figures of an independent implementation."""

import math

import numpy as np
import pytest

from sim.experiments.execution.workers import train_run
from sim.scenarios.reading import load_scenario

DEVIATIONS = 3.5  # a correct engine differs by more than this once in 2,000 comparisons
SEEDS, REFERENCE_SEEDS = 8, 100


def measured(name, learner, strategy):
    scenario = load_scenario(name).with_learners(learner).with_strategies(strategy)
    runs = [train_run(scenario, seed).measures for seed in range(SEEDS)]
    return {name: np.array([run[name] for run in runs], float) for name in runs[0]}


def margin(deviation):
    return DEVIATIONS * deviation * math.sqrt(1 / SEEDS + 1 / REFERENCE_SEEDS)


def assert_agrees(sample, expected, rounding):
    """Compare with a figure that has no standard deviation, by using the sample's."""
    assert sample.mean() == pytest.approx(expected, abs=margin(sample.std(ddof=1)) + rounding)
