"""This module describes the chart of "Is it a dilemma?" in a theme's colours."""

from functools import lru_cache

from render.charts.colors import set_up_colors
from render.drawing.theme import Theme
from sim.charts.games import GameChart
from sim.experiments.analysis.dilemma import Dilemma
from sim.experiments.design.mixes import seated
from sim.experiments.report.dilemma_chart import DilemmaColors, dilemma_chart


@lru_cache(maxsize=4)
def game_colors(dilemma: Dilemma, theme: Theme) -> DilemmaColors:
    """Return the colours that all mutualists and all selfish agents have in every other chart."""
    set_ups = [seated(dilemma.scenario, seats) for seats in ((), (*range(dilemma.agents),))]
    selfish, mutualist = set_up_colors(theme, set_ups)
    return DilemmaColors(mutualist, selfish, theme.agents)


@lru_cache(maxsize=4)
def game_chart(dilemma: Dilemma, theme: Theme) -> GameChart:
    return dilemma_chart(dilemma, game_colors(dilemma, theme))
