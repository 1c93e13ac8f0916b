# ruff: noqa
# fmt: off
from sim.inspection.questions.episodes import EpisodeKind as EpisodeKind  # SHIM
Kind = EpisodeKind  # SHIM
from sim.inspection.questions.episodes import KINDS as KINDS  # SHIM
from sim.inspection.questions.events import LANE_STEPS as LANE_STEPS  # SHIM
from sim.inspection.questions.episodes import Episode as Episode  # SHIM
from sim.inspection.questions.episodes import finding_episode as finding_episode  # SHIM
from sim.inspection.questions.events import EventSpan as EventSpan  # SHIM
Happening = EventSpan  # SHIM
from sim.inspection.questions.events import Lane as Lane  # SHIM
from sim.inspection.questions.events import listing_events as listing_events  # SHIM
from sim.inspection.questions.events import lane_of as lane_of  # SHIM
from sim.inspection.questions.events import EventCounts as EventCounts  # SHIM
from sim.inspection.questions.events import counting_events as counting_events  # SHIM
