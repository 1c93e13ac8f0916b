# ruff: noqa
# fmt: off
from sim.running.stepping.stepper import Stepper as Stepper  # SHIM
