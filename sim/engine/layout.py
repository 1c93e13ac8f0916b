"""The plain data that a simulation is made of.

Each list of fields below has one role. Content goes into the digest and into saved runs. The
trace and the tallies are saved too, but never steer what happens next. The rest is rebuilt.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Record: TypeAlias = Any  # one element of a structured array, its fields read as attributes
Records: TypeAlias = NDArray[Any]
Field: TypeAlias = tuple[str, type] | tuple[str, type, tuple[int, ...]]

AGENT_NAMES = "abcdefgh"
MAX_AGENTS = len(AGENT_NAMES)
MAX_GOALS = 8
MAX_ACTIONS = 5
MAX_TASKS = MAX_GOALS + 1  # one for each collecting place, and charging
MAX_OWN_SETTINGS = 8  # of a learner written in Python
NONE = -1

# A world offers these views. Task views come first, so that task j is view j.
FULL_VIEW = MAX_TASKS
OWN_VIEW = FULL_VIEW + 1
VIEW_COUNT = OWN_VIEW + 1
MAX_TABLES = MAX_TASKS + 1  # that one learner consults in a step: the tasks and one more

# How an action came to be chosen.
GREEDY, TIE, EXPLORING, STEERED, ONLY_CHOICE = range(5)

WORLD_SHAPE: list[Field] = [
    ("kind", np.int64),
    ("agent_count", np.int64),
    ("goal_count", np.int64),  # goals, or collecting places
    ("task_count", np.int64),
    ("action_count", np.int64),
    ("starts", np.int64, (MAX_AGENTS,)),
    ("goal_cells", np.int64, (MAX_GOALS,)),
]
WORLD_CONTENT: list[Field] = [
    ("stream", np.uint64),
    ("step", np.int64),
    ("episode", np.int64),  # how many have ended
    ("episode_step", np.int64),
    ("over", np.bool_),  # the last state stays on show until the next step begins anew
    ("free_goals", np.int64),  # a bit for each
]
WORLD_TRACE: list[Field] = [
    ("terminated", np.bool_),  # a true ending, as against running out of steps
    ("cost", np.float64),  # of the episode that is over: its steps, or the trash left
    ("moves", np.uint64),  # a running hash of all actions, to tell when two forks part
]
WORLD_SCRATCH: list[Field] = [
    ("stale", np.bool_),  # views and rows must be looked up again
    ("evaluating", np.bool_),  # the outcome episode: no exploring, no learning
    ("order", np.int64, (MAX_AGENTS,)),
]

AGENT_CONTENT: list[Field] = [
    ("stream", np.uint64),
    ("learner", np.int64),
    ("steered", np.int64),  # an action imposed on the next step, or NONE
    ("cell", np.int64),
    ("heading", np.int64),
    ("energy", np.int64),
    ("held", np.int64),
    ("goal", np.int64),  # the one that it has claimed, or NONE
    ("delivered", np.int64),  # to its place in this episode, by anyone
]
AGENT_TRACE: list[Field] = [
    ("score", np.float64),  # unmixed reward in this episode
    ("earned", np.float64, (MAX_AGENTS,)),  # by it for each agent in this episode
    ("stranded", np.bool_),
    ("events", np.int64),
    ("cell_before", np.int64),
    ("heading_before", np.int64),
    ("energy_before", np.int64),
    ("paid", np.float64, (MAX_AGENTS,)),  # by its last action to each agent
    ("reward", np.float64),  # to it in the last step, by anyone
    ("chooser", np.int64),  # the learner that made the last choice, or NONE
    ("first_view", np.int64),
    ("table_count", np.int64),
    ("saw", np.int64, (MAX_TABLES, 2)),  # each table's key
    ("allowed", np.int64),  # the actions that were legal, a bit for each
    ("values", np.float64, (MAX_TABLES + 1, MAX_ACTIONS)),  # the last row is for their means
    ("epsilon", np.float64),  # the chance that it had of exploring
    ("manner", np.int64),
    ("table", np.int64),  # the one that won
    ("best_action", np.int64),
    ("action", np.int64),
    ("weights", np.float64, (MAX_AGENTS,)),
    ("counted", np.float64, (MAX_AGENTS,)),  # each agent's reward, as `credit` reads it
    ("alpha", np.float64),
    ("gamma", np.float64),
    ("updated", np.int64),  # a bit for each table
    ("ended", np.int64),  # the tables whose update used no next value
    ("own_reward", np.float64, (MAX_TABLES,)),
    ("mixed_reward", np.float64, (MAX_TABLES,)),
    ("next_value", np.float64, (MAX_TABLES,)),
    ("target", np.float64, (MAX_TABLES,)),
    ("new_value", np.float64, (MAX_TABLES,)),
]
# What a world tells a learner. Learners read nothing else about the world.
AGENT_SENSES: list[Field] = [
    ("index", np.int64),
    ("keys", np.int64, (VIEW_COUNT, 2)),  # two words for each view
    ("legal", np.int64),
    ("goal_pay", np.float64, (MAX_GOALS,)),  # the last step's pay, were goal j the only one
    ("goals_ended", np.int64),  # the goals whose own task that step ended
]
AGENT_SCRATCH: list[Field] = [
    ("rows", np.int64, (MAX_TABLES,)),  # where the state that it chose in is stored
    ("next_rows", np.int64, (MAX_TABLES,)),
    ("searched_from", np.int64),
    ("nearest_trash", np.int64),
    ("nearest_charger", np.int64),
]

# A mind is what one agent keeps for one learner, beside its tables and settings.
MIND_CONTENT: list[Field] = [
    ("weights", np.float64, (MAX_AGENTS,)),
    ("episodes", np.int64),
    ("last_step", np.int64),  # the latest that it chose for, or 0
]
MIND_SHAPE: list[Field] = [
    ("views_of", np.int64),  # the built-in learner whose views it keeps tables for
    ("first_view", np.int64),
    ("table_count", np.int64),
]

# Room for whatever learner is written in Python, so that one compiled engine serves them all.
OWN_SETTINGS: list[Field] = [(f"own_{slot}", np.float64) for slot in range(MAX_OWN_SETTINGS)]
PYTHON_TRACE: list[Field] = [("rates", np.float64, (MAX_TABLES,))]  # each update's α


def record_type(*groups: list[Field]) -> np.dtype[Any]:
    """A type whose elements have attributes, compiled or not. Groups may share a field."""
    fields = list(dict.fromkeys(field for group in groups for field in group))
    return np.dtype((np.record, np.dtype(fields, align=True)))


def field_names(*groups: list[Field]) -> list[str]:
    return [field[0] for group in groups for field in group]


def agent_label(index: int) -> str:
    return AGENT_NAMES[index].upper()


class Terrain(NamedTuple):
    cells: NDArray[np.uint8]  # what each cell holds now; see sim.engine.grid
    trash: NDArray[np.int64]  # the cells that start with trash, in reading order
    chargers: NDArray[np.int64]


class Tables(NamedTuple):
    rows: Records  # of every table, in the order first seen
    slots: NDArray[np.int32]  # a hash index into the rows
    used: NDArray[np.int64]  # (1,)


class State(NamedTuple):
    world: Records  # (1,)
    agents: Records  # (agents,)
    minds: Records  # (agents, learners)
    terrain: Terrain
    tables: Tables
    curve: NDArray[np.float64]  # (bins, measures); see sim.engine.curves
    recent: NDArray[np.float64]  # (outcome_episodes, measures)
    memory: NDArray[np.uint8]  # (agents, Python learners, bytes): their named arrays
