# ruff: noqa
# fmt: off
from sim.running.stepping.safety_net import DisagreementError as DisagreementError  # SHIM
from sim.running.stepping.safety_net import rehearsal as rehearsal  # SHIM
