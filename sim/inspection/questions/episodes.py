# ruff: noqa
# fmt: off
from sim.inspection.questions.habits import EpisodeKind as EpisodeKind  # SHIM
from sim.inspection.questions.habits import KINDS as KINDS  # SHIM
from sim.inspection.questions.habits import Episode as Episode  # SHIM
from sim.inspection.questions.habits import finding_episode as finding_episode  # SHIM
