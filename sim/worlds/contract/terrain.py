# ruff: noqa
# fmt: off
from sim.worlds.contract.maps import first_codes as first_codes  # SHIM
from sim.worlds.contract.maps import map_part as map_part  # SHIM
from sim.worlds.contract.maps import terrain_of as terrain_of  # SHIM
