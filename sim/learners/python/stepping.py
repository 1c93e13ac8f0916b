"""The engine's loop, with Python learners taking their turn between its compiled phases.

The engine does all that it does for any learner, and finds no rule of theirs to call. They learn
before the built-in learners do, so that a failure leaves little to take back.
"""

from typing import TYPE_CHECKING

import numpy as np

from sim.engine import loop as engine
from sim.engine.layout import Records
from sim.learners.python.experience import Journal, Situation, Transition
from sim.learners.python.loading import LoadedLearner, blaming

if TYPE_CHECKING:
    from sim.running.simulation import Simulation

Players = dict[int, LoadedLearner]  # by agent


def advance(
    simulation: "Simulation", players: Players, steps: int, last_episode: int, watches: Records
) -> bool:
    """As Simulation.advance."""
    for _ in range(steps):
        if simulation.episodes >= last_episode:
            break
        # The random streams wrap round by design, which numpy reports when uncompiled.
        with np.errstate(over="ignore"):
            _take_turns(simulation, players)
        if simulation.run_phases(engine.LEARN, watches):
            return True
    return False


def _take_turns(simulation: "Simulation", players: Players) -> None:
    """A step up to the built-in learners' learning, or nothing at all."""
    state = simulation.state
    parts = (state.world, state.agents, state.minds, state.terrain.cells, state.memory)
    live = [part.view(np.uint8) for part in parts]
    before = [part.copy() for part in live]
    last_steps = state.minds["last_step"].copy()
    journal: Journal = {}
    try:
        simulation.run_phases(engine.BEGIN | engine.CHOOSE)
        for agent, learner in players.items():
            now = Situation(simulation, agent, learner)
            with blaming(learner.name, learner.path):
                now._commit(learner.code().choose(now))
        simulation.run_phases(engine.ACT)
        if not simulation.world["evaluating"]:
            for agent, learner in players.items():
                step = Transition(simulation, agent, learner, journal)
                with blaming(learner.name, learner.path):
                    learner.code().learn(step)
                    if simulation.world["over"]:
                        learner.code().end_episode(step)
    except BaseException:
        _restore_rows(simulation, journal, last_steps)
        for part, kept in zip(live, before, strict=True):
            part[:] = kept
        raise


def _restore_rows(simulation: "Simulation", journal: Journal, last_steps: Records) -> None:
    """Rows that the step added may stay: with no visits, they are not content."""
    rows = simulation.state.tables.rows
    for row, kept in journal.items():
        rows[row : row + 1].view(np.uint8)[:] = kept
    for index, agent in enumerate(simulation.agents):
        if simulation.mind(index)["last_step"] != last_steps[index, agent.learner]:
            rows["visits"][agent.rows[: agent.table_count]] -= 1
