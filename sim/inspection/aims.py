"""Why an agent has its aim, for the learners that take one."""

from dataclasses import dataclass

from sim.engine.layout import NONE, Record
from sim.inspection.updates import number
from sim.learners import SOCIALITY, has_aimed, sociality, team_aims
from sim.running.simulation import Simulation

_CLAIMED = "which it has claimed"


@dataclass(frozen=True)
class Aim:
    goal: str
    reason: str
    w: dict[str, float]  # sociality's, when the aim was drawn
    update: str  # what it made of the episode's result; empty before the end


def read_aim(simulation: Simulation, trace: Record) -> Aim | None:
    if not has_aimed(trace):
        return None
    return (_sociality_aim if trace.chooser == SOCIALITY else _team_aim)(simulation, trace)


def _sociality_aim(simulation: Simulation, trace: Record) -> Aim:
    name = simulation.scenario.world.goal_name
    reasons = {
        sociality.LEAST_W: f"as its w is least (chance ω = {number(trace.omega, 3)})",
        sociality.ANOTHER: f"to try another (chance 1 − ω = {number(1 - trace.omega, 3)})",
        sociality.AIM_TAKEN: "the free goal of least w, as its aim was taken",
        sociality.ALREADY_THERE: _CLAIMED,
    }
    update = ""
    if (goal := trace.w_updated) != NONE:
        theta, old, cost, new = (
            number(value, 5)
            for value in (trace.theta, trace.w[goal], simulation.world.cost, trace.new_w)
        )
        update = f"w of {name(goal)}: {theta}×{old} + (1−{theta})×{cost} = {new}"
    w = {name(goal): float(trace.w[goal]) for goal in range(simulation.world.goal_count)}
    return Aim(name(trace.table), reasons[trace.aim_reason], w, update)


def _team_aim(simulation: Simulation, trace: Record) -> Aim:
    world = simulation.scenario.world
    unit = "steps" if world.name == "goals" else "trash left"
    planned = f"as in the group's best episode ({unit}: {trace.old_record:,.0f})"
    reasons = {
        team_aims.PLANNED: "with no best episode yet" if trace.old_record == NONE else planned,
        team_aims.TRIAL: f"drawn by lot as a trial (chance {number(trace.trial, 3)})",
        sociality.AIM_TAKEN: "which it values most of the rest, as it found its aim taken",
        sociality.ALREADY_THERE: _CLAIMED,
    }
    update = ""
    if trace.record_set:
        kept = world.goal_name(trace.table if trace.goal == NONE else trace.goal)
        update = f"No episode was better ({unit}: {simulation.world.cost:,.0f}): it keeps {kept}."
    return Aim(world.goal_name(trace.table), reasons[trace.aim_reason], {}, update)
