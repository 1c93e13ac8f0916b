# ruff: noqa
# fmt: off
from sim.running.outcomes import tally_named as tally_named  # SHIM
from sim.running.outcomes import headline_of as headline_of  # SHIM
from sim.running.outcomes import group_values as of_group  # SHIM
from sim.running.outcomes import group_mean as mean_of  # SHIM
from sim.running.outcomes import latest_result as latest_result  # SHIM
from sim.running.outcomes import describe_figure as describe_figure  # SHIM
