# ruff: noqa
# fmt: off
from sim.learners.external.encodings import Readings as Readings  # SHIM
from sim.learners.external.encodings import ThingPlanes as ThingPlanes  # SHIM
from sim.learners.external.encodings import FORMS as FORMS  # SHIM
