"""Every way to change a run from outside. A run is a scenario, a seed and a log of these edits.

Read base.py first. To add an edit, extend `BaseEdit` and add the class to `Edit` below.
"""

from sim.engine.layout import agent_label
from sim.running.edits.base import Agents as Agents
from sim.running.edits.momentary import Move as Move
from sim.running.edits.momentary import Put as Put
from sim.running.edits.momentary import Remove as Remove
from sim.running.edits.momentary import SetGauge as SetGauge
from sim.running.edits.momentary import SetMemory as SetMemory
from sim.running.edits.momentary import SetValue as SetValue
from sim.running.edits.momentary import Steer as Steer
from sim.running.edits.pretrained import UsePretrained as UsePretrained
from sim.running.edits.set_up import ChangeMap as ChangeMap
from sim.running.edits.set_up import ChangeSetting as ChangeSetting
from sim.running.edits.set_up import ChangeWalls as ChangeWalls
from sim.running.edits.set_up import Forget as Forget
from sim.running.edits.set_up import Reseed as Reseed
from sim.running.edits.set_up import SetNewMaps as SetNewMaps
from sim.running.edits.set_up import SetStrategy as SetStrategy
from sim.running.edits.set_up import SwapLearner as SwapLearner
from sim.running.edits.set_up import setting_edit as setting_edit
from sim.running.simulation import Simulation
from sim.support.errors import UserError

MomentaryEdit = Steer | Move | Put | Remove | SetGauge | SetValue | SetMemory
MapEdit = ChangeMap | SetNewMaps | ChangeWalls
LearnerEdit = SwapLearner | UsePretrained
Edit = LearnerEdit | SetStrategy | ChangeSetting | Forget | Reseed | MapEdit | MomentaryEdit

_MOST_NAMED = 3  # of a crowd's agents, in the words for an edit


def apply_edit(simulation: Simulation, edit: Edit) -> None:
    """Make an edit, which takes effect at the next step. A bad edit raises and changes nothing."""
    check_edit(simulation, edit)
    edit.apply(simulation)
    if isinstance(edit, SetStrategy):  # A brush makes many of these in a second.
        simulation.note_strategies()
    else:
        simulation.refresh()


def check_edit(simulation: Simulation, edit: Edit) -> None:
    """Raise if an edit cannot be made at this step."""
    check_fit(simulation, edit)
    edit.check_now(simulation)


def check_fit(simulation: Simulation, edit: Edit) -> None:
    """Raise if an edit could not be made at any step of this run, on its present map."""
    count = len(simulation.agents)
    if not edit.agents or not set(edit.agents) <= set(range(count)):
        raise UserError(f"agents are numbered 0 to {count - 1}, not {edit.agents}.")
    edit.check(simulation)


def overrides(edit: Edit, earlier: Edit) -> bool:
    """Say whether `edit` leaves no effect of `earlier`, as when a slider is moved twice."""
    if type(edit) is not type(earlier) or edit.agents != earlier.agents:
        return False
    if isinstance(edit, ChangeSetting | SetGauge) and isinstance(earlier, ChangeSetting | SetGauge):
        return edit.name == earlier.name
    return isinstance(edit, SetStrategy | Move)


def is_of_the_world(simulation: Simulation, edit: Edit) -> bool:
    """Say whether an edit changes a setting of the world, and not of a learner."""
    return isinstance(edit, ChangeSetting) and edit.name in simulation.scenario.world_settings


def describe_edit(simulation: Simulation, edit: Edit) -> str:
    """Return an edit's words. They name its agents, unless the edit concerns all agents."""
    for_everyone = (
        len(edit.agents) == len(simulation.agents)
        or isinstance(edit, ChangeMap | Put | Remove)
        or is_of_the_world(simulation, edit)
    )
    words = edit.describe(simulation)
    if simulation.scenario.is_crowd and len(edit.agents) > _MOST_NAMED and not for_everyone:
        return f"{len(edit.agents)} agents: {words}"
    return words if for_everyone else f"{', '.join(map(agent_label, edit.agents))}: {words}"
