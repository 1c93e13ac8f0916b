"""This module gives the result of each episode. Runs store only means, so they are played again."""

from collections.abc import Iterator

import numpy as np

from sim.experiments.analysis.measures import EARNED_IN_CROWD, curves_of, earned_name
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.mixes import scenario_on_seed
from sim.experiments.execution.workers import follow_schedule
from sim.experiments.report.exports import Row, point_rows, row_identity
from sim.running.simulation import Simulation
from sim.support.errors import UserError


def episode_rows(results: ResultSet) -> Iterator[Row]:
    """Yield a row for each episode that a run's means cover, with that episode's measures."""
    for condition in results.finished:
        scenario = condition.scenario
        for run in results.runs(condition):
            set_up = scenario_on_seed(scenario, condition.schedule, run.seed)
            simulation = Simulation(set_up, run.seed)
            follow_schedule(simulation, condition.schedule, lambda _: None)
            if simulation.digest() != run.digest:
                raise UserError(
                    f"{condition.name}, seed {run.seed}, went another way when it was played "
                    "again, so its episodes are not known. Its code or the rules have changed."
                )
            played = simulation.state.recent_episodes()
            curves = curves_of(scenario, played, simulation.state.recent_groups())
            columns = {name: curves[name] for name in results.measures(condition) if name in curves}
            if scenario.is_crowd:
                for party, (name, _) in EARNED_IN_CROWD.items():
                    columns[name] = played.earned[:, :, party].sum(axis=1)
            else:
                for causer, payee in np.ndindex(played.earned.shape[1:]):
                    columns[earned_name(causer, payee)] = played.earned[:, causer, payee]
            identity = {**row_identity(condition), "seed": run.seed}
            yield from point_rows(identity, played.episodes.astype(float), columns)
