# ruff: noqa
# fmt: off
from sim.inspection.replays.rollouts import USUAL_REPLAYS as USUAL_REPLAYS  # SHIM
from sim.inspection.replays.rollouts import REPLAYS as REPLAYS  # SHIM
from sim.inspection.replays.rollouts import Interval as Interval  # SHIM
from sim.inspection.questions.what_if import LikelyPath as LikelyPath  # SHIM
Path = LikelyPath  # SHIM
from sim.inspection.questions.what_if import Flow as Flow  # SHIM
from sim.inspection.questions.what_if import Prospect as Prospect  # SHIM
from sim.inspection.questions.what_if import WhatIf as WhatIf  # SHIM
from sim.inspection.questions.what_if import judging_coming_choice as judging_coming_choice  # SHIM
from sim.inspection.questions.what_if import judging_last_choice as judging_last_choice  # SHIM
from sim.inspection.replays.stretches import copying_before as copying_before  # SHIM
from sim.inspection.questions.what_if import clearly_best as clearly_best  # SHIM
