"""The built-in learners, in the order of their keys in the window."""

from sim.learners.contract.base import Learner
from sim.learners.q import Q
from sim.learners.sociality import Sociality
from sim.learners.symbiotic import Symbiotic
from sim.learners.team.learner import Team

BUILT_IN_LEARNERS: tuple[type[Learner], ...] = (Q, Sociality, Symbiotic, Team)
