# ruff: noqa
# fmt: off
from sim.inspection.present.choices import last_turn as last_turn  # SHIM
from sim.inspection.present.choices import consulted_states as consulted_states  # SHIM
from sim.inspection.present.choices import chosen_states as chosen_states  # SHIM
