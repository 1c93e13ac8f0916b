# ruff: noqa
# fmt: off
from sim.storage.migrations.results import FIRST_RELEASE as FIRST_RELEASE  # SHIM
from sim.storage.migrations.results import OTHER_DIGESTS_NOTICE as OTHER_DIGESTS_NOTICE  # SHIM
from sim.storage.migrations.results import same_without_digest as same_without_digest  # SHIM
from sim.storage.migrations.results import main_curves_only as main_curves_only  # SHIM
