# ruff: noqa
# fmt: off
from sim.scenarios.maps.draft import MapDraft as Draft  # SHIM
from sim.scenarios.maps.draft import map_problems as map_problems  # SHIM
