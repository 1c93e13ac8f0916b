# ruff: noqa
# fmt: off
from sim.storage.saved_runs import OpenedRun as OpenedRun  # SHIM
from sim.storage.saved_runs import OpenedComparison as OpenedComparison  # SHIM
from sim.storage.saved_runs import open_run as open_run  # SHIM
from sim.storage.saved_runs import open_comparison as open_comparison  # SHIM
from sim.storage.saved_runs import manifest_of as manifest_of  # SHIM
from sim.storage.saved_runs import describe_saved as describe_saved  # SHIM
