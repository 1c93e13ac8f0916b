"""The records that the engine itself works on. Worlds and learners add their own fields."""

import numpy as np

from sim.compiling.fields import Role, Span, field, link, numbered_field, span
from sim.compiling.primitives import NONE as NONE
from sim.compiling.records import Record, Records, Sealed

STATE, TRACE, DERIVED, FIXED = Role

AGENT_NAMES = "abcdefgh"
MAX_AGENTS = len(AGENT_NAMES)
MAX_GOALS = 8
MAX_ACTIONS = 32
MAX_TASKS = MAX_GOALS + 1
MAX_TABLES = MAX_TASKS + 1  # that one learner consults in a step
MAX_TALLIES = 8
SENSE_WORDS = 6  # that all of an agent's senses are packed into
REASON_LETTERS, REASON_NUMBERS = 120, 3

# Every table is on a view. Task views come first, so that task j is view j.
FULL_VIEW = MAX_TASKS
OWN_VIEW = FULL_VIEW + 1
SELF_VIEW = OWN_VIEW + 1  # its own cell, and what it senses of its own condition
WORLD_VIEWS = SELF_VIEW + 1
FIRST_SIDE_VIEW, MAX_SIDE_TABLES = WORLD_VIEWS, 5
MADE_VIEW = FIRST_SIDE_VIEW + MAX_SIDE_TABLES  # of states that the learner makes itself
VIEW_BITS = 5
COMBINED = MAX_TABLES  # the row of a turn's values that a learner made from its tables

# How an action came to be chosen.
GREEDY, TIE, EXPLORING, STEERED, ONLY_CHOICE, OWN_RULE = range(6)

# What happened to an agent in a step, as bits. A world's own events come after the first.
MOVED, MAX_EVENTS = 1, 32
AIM_CHANGED, EXPLORED, SLIPPED = 2 << MAX_EVENTS, 4 << MAX_EVENTS, 8 << MAX_EVENTS


class Agent(Sealed):
    """An agent as its world knows it. A world may extend this class with fields of its own."""

    _CALLED, _HOME = "agent", "a class that extends symbiolab.Agent, and is the world's agent_class"

    index: int = field(0, role=FIXED)
    cell: int = field(0, "open cell")
    heading: int = numbered_field(0, 3)
    goal: int = field(NONE, NONE, "last goal")  # the one that it has settled on for the episode
    action: int = numbered_field(0, "last action")
    events: int = field(0, role=TRACE)
    slipped_into: int = field(0, 0, "last action", role=TRACE)  # if it SLIPPED
    cell_before: int = field(0, "open cell", role=TRACE)
    heading_before: int = field(0, 0, 3, role=TRACE)
    reward: float = field(0.0, role=TRACE)  # paid to it in the last step, by anyone
    score: float = field(0.0, role=TRACE)  # and in this episode
    tasks_ended: int = field(0, role=TRACE)  # a bit for each that the last step ended
    legal: int = field(0, role=DERIVED)  # a bit for each action
    stale: bool = field(True, role=DERIVED)  # it must sense again
    words: Span[int] = span(0, SENSE_WORDS, role=DERIVED)
    paid: Span[float] = span(0.0, MAX_AGENTS, role=TRACE)  # by its last action, to each agent
    task_pay: Span[float] = span(0.0, MAX_TASKS, role=TRACE)  # were that task the only one
    earned: Span[float] = span(0.0, MAX_AGENTS, role=TRACE)  # for each agent, in this episode
    tallies: Span[float] = span(0.0, MAX_TALLIES, role=STATE)


class WorldState(Sealed):
    """The part of a world that the engine and the learners read."""

    stream: int = field(0)
    step: int = field(0, 0, 2**61)
    episode: int = field(0, 0, "step")  # how many have ended
    episode_step: int = field(0, 0, "step")
    over: bool = field(False)  # the last state stays on show until the next step begins anew
    taken_goals: int = field(0, 0, 2**MAX_GOALS - 1)  # a bit for each
    setting_max_steps: int = field(0)
    terminated: bool = field(False, role=TRACE)  # a true ending, as against running out of steps
    cost: float = field(0.0, role=TRACE)  # to the group, of the episode that is over
    cost_known: bool = field(False, role=TRACE)
    moves: int = field(0, role=TRACE)  # a running hash of all actions, to tell when forks part
    stale: bool = field(True, role=DERIVED)  # every agent must sense again
    evaluating: bool = field(False, role=DERIVED)  # the outcome episode: no exploring or learning
    agent_count: int = field(0, role=FIXED)
    goal_count: int = field(0, role=FIXED)
    task_count: int = field(0, role=FIXED)
    action_count: int = field(0, role=FIXED)
    tally_count: int = field(0, role=FIXED)
    agents: Records[Agent] = link(Agent, 1)
    # See sim.engine.senses.
    sense_plan: Span[int] = link(np.int64, 2)
    view_plan: Span[int] = link(np.int64, 2)


class Mind(Record):
    """What the engine keeps for each agent and learner: its weights, counts and settings."""

    episodes: int = field(0, 0, "step")
    last_step: int = field(0, 0, "step")  # the latest that it chose for, or 0
    aim: int = field(NONE, NONE, "last goal")
    strategy: int = field(NONE, NONE, "last strategy")  # one that adapts the weights
    first_table: int = field(0, role=FIXED)  # the number that a table on view 0 would have
    table_count: int = field(0, role=FIXED)
    views: int = field(0, role=FIXED)  # of its tables, VIEW_BITS for each
    counts_caused: bool = field(False, role=FIXED)
    setting_initial_value: float = field(0.0)
    weights: Span[float] = span(0.0, MAX_AGENTS, role=STATE, low=-1, high=1)


class Turn(Record):
    """One agent's part in the loop, and the trace of its last choice and update."""

    stream: int = field(0)
    learner: int = field(0, 0, "last learner")
    steered: int = field(NONE, NONE, "last action")  # imposed on the next step
    chooser: int = field(NONE, NONE, "last learner", role=TRACE)  # which made the last choice
    table_count: int = field(0, 0, MAX_TABLES, role=TRACE)
    views: int = field(0, 0, role=TRACE)
    allowed: int = field(0, 0, "every action", role=TRACE)
    last_action: int = field(NONE, role=DERIVED)  # of the step before this one
    choice: int = field(0, role=DERIVED)
    after_swap: bool = field(False, role=DERIVED)
    had_goal: bool = field(False, role=TRACE)
    aim: int = field(NONE, NONE, "last goal", role=TRACE)
    epsilon: float = field(0.0, role=TRACE)  # the chance that it had of exploring, or NONE
    manner: int = field(0, 0, OWN_RULE, role=TRACE)
    table: int = field(0, 0, "last table", role=TRACE)  # the one that won
    combined: bool = field(False, role=TRACE)  # it chose by the row COMBINED
    best_action: int = field(0, 0, "last action", role=TRACE)
    suggested: int = field(NONE, role=DERIVED)  # by ε-greedy
    reward: float = field(0.0, role=TRACE)  # as its strategy mixed it
    gamma: float = field(0.0, role=TRACE)
    updated: int = field(0, role=TRACE)  # a bit for each table
    ended: int = field(0, role=TRACE)  # the tables whose update used no next value
    estimated: int = field(0, role=TRACE)  # those whose error was not their own value's
    largest_change: float = field(0.0, role=TRACE)
    words: Span[int] = span(0, SENSE_WORDS, role=TRACE)  # its senses as it chose
    made: Span[int] = span(0, 3, role=TRACE)  # a state of its own making: two words and a length
    next_made: Span[int] = span(0, 3, role=DERIVED)
    rows: Span[int] = span(0, MAX_TABLES, role=DERIVED)  # where the state it chose in is stored
    next_rows: Span[int] = span(0, MAX_TABLES, role=DERIVED)
    ties: Span[int] = span(0, MAX_TABLES + 1, role=DERIVED)
    weights: Span[float] = span(0.0, MAX_AGENTS, role=TRACE)
    counted: Span[float] = span(0.0, MAX_AGENTS, role=TRACE)  # each reward, as `credit` reads it
    updates: Span[float] = span(0.0, MAX_TABLES, 8, role=TRACE)  # see the columns below
    values: Span[float] = span(0.0, MAX_TABLES + 1, MAX_ACTIONS, role=TRACE)
    blank: Span[float] = span(0.0, 1, MAX_ACTIONS, role=DERIVED)  # values of a state never met
    reason_numbers: Span[float] = span(0.0, REASON_NUMBERS, role=TRACE)
    reason: Span[int] = span(0, REASON_LETTERS + 1, role=TRACE, low=0, high=0x10FFFF)


OWN_REWARD, MIXED_REWARD, NEXT_VALUE, TARGET, RATE, OLD_VALUE, ESTIMATE, NEW_VALUE = range(8)


def view_of(views: int, table: int) -> int:
    return views >> table * VIEW_BITS & (1 << VIEW_BITS) - 1


def agent_label(index: int) -> str:
    return AGENT_NAMES[index].upper()
