# ruff: noqa
# fmt: off
from sim.storage.saving import save_run as save_run  # SHIM
from sim.storage.opening import OpenedComparison as OpenedComparison  # SHIM
from sim.storage.opening import open_run as open_run  # SHIM
from sim.storage.opening import open_comparison as open_comparison  # SHIM
from sim.storage.opening import manifest_of as manifest_of  # SHIM
from sim.storage.opening import describe_saved as describe_saved  # SHIM
