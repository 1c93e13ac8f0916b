"""The fields of team's two methods. A record can inherit fields from only one parent."""

import numpy as np

from sim.engine.layout import DERIVED, MAX_ACTIONS, MAX_TABLES, TRACE
from sim.learners.contract.base import Learner
from sim.learners.sociality import ALREADY_THERE
from sim.records.fields import array, field

PLANNED, TRIAL = range(2)  # values of `aim_reason`, beside sociality's AIM_TAKEN and ALREADY_THERE
TRAIL = 8  # how many choices the trail holds


class TeamMemory(Learner):
    # Aiming.
    whole_episode: bool = field(False)  # it has played this episode from the first step
    has_record: bool = field(False)
    record: float = field(0.0)  # the lowest cost of any episode to the group
    plan: int = field(0, 0, "last goal")  # its goal in that episode
    found_taken: int = field(0)  # a bit for each goal that it found taken in this episode
    # Aiming, for the inspector: the values when the aim was drawn, and whether the record changed.
    aim_reason: int = field(PLANNED, PLANNED, ALREADY_THERE, role=TRACE)
    old_trial: float = field(0.0, role=TRACE)
    had_record: bool = field(False, role=TRACE)
    old_record: float = field(0.0, role=TRACE)
    record_set: bool = field(False, role=TRACE)

    # Pooling. The trail is a ring buffer of the latest choices.
    trail_oldest: int = field(0, 0, TRAIL - 1)
    trail_steps = array(np.zeros(TRAIL, int), 0, "step")  # 0 where the trail is still empty
    trail_keys = array(np.zeros((TRAIL, MAX_TABLES, 2), int))
    trail_actions = array(np.zeros(TRAIL, int), 0, "last action")
    trail_errors = array(np.zeros(TRAIL))
    trail_follows = array(np.zeros(TRAIL, int))  # 1 if its error passes back to the choice before
    cautious: bool = field(False)
    largest_reward: float = field(0.0)  # the largest that it has seen while cautious
    sums = array(np.zeros(MAX_ACTIONS), role=DERIVED)  # working space, with a number per action
    # Pooling, for the inspector: the last step's late update.
    late_step: int = field(0, 0, "step", role=TRACE)  # the step of the updated choice, or 0
    late_action: int = field(0, 0, "last action", role=TRACE)
    late_alpha: float = field(0.0, role=TRACE)
    late_decay: float = field(0.0, role=TRACE)  # γλ
    late_errors = array(np.zeros(TRAIL - 1), role=TRACE)  # of the steps after that choice
    late_error: float = field(0.0, role=TRACE)  # their discounted sum
    late_old = array(np.zeros(MAX_TABLES), role=TRACE)
