"""The records that the engine works on, and their limits. Worlds and learners add more fields.

Saved runs and digests depend on the names and the order of the STATE and TRACE fields.
"""

from collections.abc import Iterable

import numpy as np

from sim.compiling.primitives import NONE as NONE
from sim.compiling.primitives import SETTING_PREFIX
from sim.engine.grid import LEANINGS
from sim.records.fields import ChoiceField, Field, Role, Span, field, link, numbered_field, span
from sim.records.record import Record, Records, Sealed, fields_of
from sim.support.settings import NOT_SIMULATED, Setting

STATE, TRACE, DERIVED, FIXED = Role

MAX_AGENTS = 256
AGENT_LETTERS = "abcdefgh"  # as on a map
AGENT_NAMES = (*AGENT_LETTERS, *map(str, range(len(AGENT_LETTERS), MAX_AGENTS)))
# An agent tells the agents apart as *parties*. With few agents, each is a party, by its number.
# More than that are a *crowd*, in which an agent knows two parties: itself, and all the others.
MAX_PARTIES = len(AGENT_LETTERS)
ITSELF, OTHERS = range(2)
SEVERAL = -2  # in place of an agent's number
MAX_GOALS = 8
MAX_ACTIONS = 32
MAX_TASKS = MAX_GOALS + 1
MAX_TABLES = MAX_TASKS + 1  # that one learner reads in a step
MAX_TALLIES = 8
MAX_THINGS = 24  # in a legend
SENSE_WORDS = 6  # all of an agent's senses are packed into this many 64-bit words
REASON_LETTERS, REASON_NUMBERS = 120, 3

# A view is the set of senses that makes up a table's state. The view of task j has number j.
FULL_VIEW = MAX_TASKS
OWN_VIEW = FULL_VIEW + 1  # the agent's own cell
SELF_VIEW = OWN_VIEW + 1  # its own cell and its condition, such as its battery
WORLD_VIEWS = SELF_VIEW + 1
FIRST_SIDE_VIEW, MAX_SIDE_TABLES = WORLD_VIEWS, 5
MADE_VIEW = FIRST_SIDE_VIEW + MAX_SIDE_TABLES  # the state that a learner's `make_state` returns
VIEW_BITS = 5

# The values of `Turn.manner`, which says how an action was chosen.
GREEDY, TIE, EXPLORING, STEERED, ONLY_CHOICE, OWN_RULE = range(6)
# The row of `Turn.values` that holds the values given to `epsilon_greedy_on`.
COMBINED = MAX_TABLES
# The columns of `Turn.updates`.
OWN_REWARD, MIXED_REWARD, NEXT_VALUE, TARGET, RATE, OLD_VALUE, ESTIMATE, NEW_VALUE = range(8)

# The bits of `Agent.events`. A world's own events use the bits that follow MOVED.
MOVED, MAX_EVENTS = 1, 32
AIM_CHANGED, EXPLORED, SLIPPED = 2 << MAX_EVENTS, 4 << MAX_EVENTS, 8 << MAX_EVENTS


class Agent(Sealed):
    """An agent as its world knows it. A world may extend this class with fields of its own."""

    _CALLED, _HOME = "agent", "a class that extends symbiolab.Agent, and is the world's agent_class"

    index: int = field(0, role=FIXED)
    cell: int = field(0, "open cell")
    heading: int = numbered_field(0, 3)
    goal: int = field(NONE, NONE, "last goal")  # which it holds for the rest of the episode
    action: int = numbered_field(0, "last action")  # as chosen or steered, even after a slip
    events: int = field(0, role=TRACE)  # a bit for each event of the last step
    slipped_into: int = field(0, 0, "last action", role=TRACE)  # the action done after a slip
    cell_before: int = field(0, "open cell", role=TRACE)
    heading_before: int = field(0, 0, 3, role=TRACE)
    reward: float = field(0.0, role=TRACE)  # all that it was paid in the last step
    score: float = field(0.0, role=TRACE)  # all that it was paid in this episode
    tasks_ended: int = field(0, role=TRACE)  # a bit for each task that the last step ended
    legal: int = field(0, role=DERIVED)  # a bit for each legal action
    stale: bool = field(True, role=DERIVED)  # its senses must be set again
    words: Span[int] = span(0, SENSE_WORDS, role=DERIVED)  # its packed senses
    paid: Span[float] = span(0.0, MAX_PARTIES, role=TRACE)  # what its last action paid each party
    task_pay: Span[float] = span(0.0, MAX_TASKS, role=TRACE)  # each task's reward in the last step
    earned: Span[float] = span(0.0, MAX_PARTIES, role=TRACE)  # `paid`, summed over this episode
    tallies: Span[float] = span(0.0, MAX_TALLIES, role=STATE)
    _payee: int = field(NONE, SEVERAL, "last agent", role=TRACE)  # in a crowd, whom else it paid
    _leaning: int = field(0, 0, LEANINGS[-1], role=TRACE)  # Not hashed, as the seed decides it.
    _counted_in: int = field(NONE, role=DERIVED)  # the cell in which the world has counted it


class WorldState(Sealed):
    """The part of a world that the engine and the learners read."""

    stream: int = field(0)  # the state of the world's random number generator
    step: int = field(0, 0, 2**61)
    episode: int = field(0, 0, "step")  # how many episodes have ended
    episode_step: int = field(0, 0, "step")
    over: bool = field(False)  # the episode has ended, and the next step will reset the world
    taken_goals: int = field(0, 0, 2**MAX_GOALS - 1)  # a bit for each goal that an agent holds
    setting_max_steps: int = field(0)
    terminated: bool = field(False, role=TRACE)  # it ended by the rules, not by `max_steps`
    cost: float = field(0.0, role=TRACE)  # what the episode that is over cost the group
    cost_known: bool = field(False, role=TRACE)
    moves: int = field(0, role=TRACE)  # a hash of all actions, to find where two branches differ
    stale: bool = field(True, role=DERIVED)  # every agent's senses must be set again
    evaluating: bool = field(False, role=DERIVED)  # in the outcome episode, with no learning
    _total_reward: float = field(0.0, role=DERIVED)  # all that the last step paid
    agent_count: int = field(0, role=FIXED)
    party_count: int = field(0, role=FIXED)
    is_crowd: bool = field(False, role=FIXED)
    goal_count: int = field(0, role=FIXED)
    task_count: int = field(0, role=FIXED)
    action_count: int = field(0, role=FIXED)
    tally_count: int = field(0, role=FIXED)
    agents: Records[Agent] = link(Agent, 1)
    # sim.engine.senses explains these two.
    sense_plan: Span[int] = link(np.int64, 2)
    view_plan: Span[int] = link(np.int64, 2)


class LearnerState(Record):
    """The part of a learner that the engine keeps: its counts, its weights and its settings.

    Each agent has one for every learner, so that swapping learners loses nothing.
    """

    episodes: int = field(0, 0, "step")
    last_step: int = field(0, 0, "step")  # the latest step in which this learner chose, or 0
    aim: int = field(NONE, NONE, "last goal")
    strategy: int = field(NONE, NONE, "last strategy")  # NONE if the weights are constant
    first_table: int = field(0, role=FIXED)  # add a view to this to get a table's number
    table_count: int = field(0, role=FIXED)
    views: int = field(0, role=FIXED)  # each table's view; read it with `view_of`
    counts_caused: bool = field(False, role=FIXED)  # the setting `credit` is "caused"
    learns_last: bool = field(False, role=FIXED)  # of the agents that share its arrays
    setting_initial_value: float = field(0.0)
    weights: Span[float] = span(0.0, MAX_PARTIES, role=STATE, low=-1, high=1)  # on each party


class Turn(Record):
    """One agent's part in a step, with the trace of its choice and updates for the inspector."""

    stream: int = field(0)  # the state of the agent's random number generator
    learner: int = field(0, 0, "last learner")
    steered: int = field(NONE, NONE, "last action")  # an action given from outside for next step
    chooser: int = field(NONE, NONE, "last learner", role=TRACE)  # the learner that last chose
    table_count: int = field(0, 0, MAX_TABLES, role=TRACE)
    views: int = field(0, 0, role=TRACE)
    allowed: int = field(0, 0, "every action", role=TRACE)  # a bit for each action that was legal
    last_action: int = field(NONE, role=DERIVED)  # the action of the step before
    choice: int = field(0, role=DERIVED)  # what `choose` returned
    after_swap: bool = field(False, role=DERIVED)
    # Its weights before any strategy adapted in this step, if something needs them.
    own_weight: float = field(0.0, role=DERIVED)
    others_weight: float = field(0.0, role=DERIVED)
    had_goal: bool = field(False, role=TRACE)
    aim: int = field(NONE, NONE, "last goal", role=TRACE)
    epsilon: float = field(0.0, role=TRACE)  # the chance that it had of exploring, or NONE
    manner: int = field(0, 0, OWN_RULE, role=TRACE)
    table: int = field(0, 0, "last table", role=TRACE)  # the table that gave the best action
    combined: bool = field(False, role=TRACE)  # it chose by the row COMBINED of `values`
    best_action: int = field(0, 0, "last action", role=TRACE)
    suggested: int = field(NONE, role=DERIVED)  # the action that ε-greedy gave
    reward: float = field(0.0, role=TRACE)  # all agents' rewards, mixed by its strategy
    gamma: float = field(0.0, role=TRACE)
    updated: int = field(0, role=TRACE)  # a bit for each table that was updated
    ended: int = field(0, role=TRACE)  # a bit for each update that used no next value
    estimated: int = field(0, role=TRACE)  # a bit for each update that was given an estimate
    largest_change: float = field(0.0, role=TRACE)
    words: Span[int] = span(0, SENSE_WORDS, role=TRACE)  # its packed senses when it chose
    made: Span[int] = span(0, 3, role=TRACE)  # what `make_state` gave: two words and a length
    next_made: Span[int] = span(0, 3, role=DERIVED)
    rows: Span[int] = span(0, MAX_TABLES, role=DERIVED)  # each table's row for the state
    next_rows: Span[int] = span(0, MAX_TABLES, role=DERIVED)
    ties: Span[int] = span(0, MAX_TABLES + 1, role=DERIVED)  # each table's best actions, as bits
    weights: Span[float] = span(0.0, MAX_PARTIES, role=TRACE)
    counted: Span[float] = span(0.0, MAX_PARTIES, role=TRACE)  # the rewards that were mixed
    updates: Span[float] = span(0.0, MAX_TABLES, 8, role=TRACE)
    values: Span[float] = span(0.0, MAX_TABLES + 1, MAX_ACTIONS, role=TRACE)  # when it chose
    blank: Span[float] = span(0.0, 1, MAX_ACTIONS, role=DERIVED)  # the values of a new state
    reason_numbers: Span[float] = span(0.0, REASON_NUMBERS, role=TRACE)
    reason: Span[int] = span(0, REASON_LETTERS + 1, role=TRACE, low=0, high=0x10FFFF)


def view_of(views: int, table: int) -> int:
    """Return one table's view from `views`, which holds VIEW_BITS bits for each table."""
    return views >> table * VIEW_BITS & (1 << VIEW_BITS) - 1


def agent_label(index: int) -> str:
    """Return an agent's name as text shows it: "A" to "H", and then "#8" and so on."""
    return AGENT_LETTERS[index].upper() if index < len(AGENT_LETTERS) else f"#{index}"


def is_crowd(agent_count: int) -> bool:
    return agent_count > MAX_PARTIES


def party_count(agent_count: int) -> int:
    return 2 if is_crowd(agent_count) else agent_count


def party_of(agent: int, viewer: int, agent_count: int) -> int:
    """Return the party as which `viewer` knows an agent."""
    return int(agent != viewer) if is_crowd(agent_count) else agent


def own_party(agent: int, agent_count: int) -> int:
    return party_of(agent, agent, agent_count)


def party_label(party: int, viewer: int, agent_count: int) -> str:
    """Return the name of one of `viewer`'s parties: an agent's label, or "the others"."""
    if not is_crowd(agent_count):
        return agent_label(party)
    return agent_label(viewer) if party == ITSELF else "the others"


def owner_words(agent_count: int) -> list[str]:
    """Return the words for each party as an owner, such as "A's" or, in a crowd, "another's"."""
    if is_crowd(agent_count):
        return ["its own", "another's"]
    return [f"{agent_label(owner)}'s" for owner in range(agent_count)]


def mean_of_others(weights: Span[float], own: int, parties: int) -> float:
    """Return the mean weight on the parties other than `own`."""
    total = 0.0
    for party in range(parties):
        total += 0.0 if party == own else weights[party]
    return total / max(parties - 1, 1)


def setting_fields(parent: type[Record], settings: Iterable[Setting]) -> dict[str, Field]:
    """Return a field for each setting that `parent` lacks. As a field, a setting can rewind."""
    fields = {SETTING_PREFIX + each.name: _setting_field(each) for each in settings}
    return {name: each for name, each in fields.items() if name not in fields_of(parent)}


def _setting_field(setting: Setting) -> Field:
    if setting.choices:
        return ChoiceField(options=tuple(setting.choices), low=0, high=len(setting.choices) - 1)
    made: Field = field(setting.kind(), role=TRACE if setting.name in NOT_SIMULATED else STATE)
    return made
