# ruff: noqa
# fmt: off
from sim.scenarios.maps.random_maps import map_options as contents  # SHIM
from sim.scenarios.maps.random_maps import random_scenario as random_scenario  # SHIM
