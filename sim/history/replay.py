# ruff: noqa
# fmt: off
from sim.inspection.replays.stretches import RECENT_EPISODES as RECENT_EPISODES  # SHIM
from sim.inspection.replays.stretches import Stretch as Stretch  # SHIM
from sim.inspection.replays.stretches import replaying as replaying  # SHIM
from sim.inspection.replays.stretches import latest_episodes as latest_episodes  # SHIM
from sim.support.slicing import part_of as part_of  # SHIM
from sim.support.slicing import silently as silently  # SHIM
