"""The questions that a `Run` answers. Asking changes nothing in it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Measures
from sim.inspection.explanation import Explanation, explain
from sim.inspection.survey import survey
from sim.plugins.built_in import WORLDS
from sim.running import outcomes
from sim.support.errors import UserError
from symbiolab.run_base import Agent, RunBase


class Questions(RunBase):
    def explain(self, agent: Agent) -> Explanation:
        """Return what the agent saw, chose and learned in the last step, to print or to read."""
        if found := explain(self._simulation, self._agent(agent)):
            return found
        raise UserError("there is no step to explain yet. Call step() first.")

    def values(self, agent: Agent) -> NDArray[np.float64]:
        """Return its values in each cell, as (rows, columns, tables, actions); −∞ if not legal."""
        return survey(self._simulation, self._agent(agent)).values

    def outcome(self) -> outcomes.Outcome:
        """Return what the run has come to, as `train --json` reports it."""
        return outcomes.outcome(self._simulation)

    def curve(self) -> Measures:
        """Return the mean `steps`, `score` and each tally, over stretches of `episodes`.

        A tally of another built-in world, such as `delivered`, reads 0.
        """
        curve = self._simulation.state.learning_curve()
        others = (each.name for world in WORLDS.values() for each in world.code.tallies)
        return replace(
            curve,
            tallies={each: np.zeros_like(curve.score) for each in others} | dict(curve.tallies),
        )
