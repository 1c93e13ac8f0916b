# ruff: noqa
# fmt: off
from sim.running.transfer import warm_start as warm_start  # SHIM
from sim.running.transfer import started_from as started_from  # SHIM
from sim.running.transfer import with_start as with_start  # SHIM
from sim.running.transfer import check_starts as check_starts  # SHIM
