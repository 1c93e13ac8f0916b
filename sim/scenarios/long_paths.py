# ruff: noqa
# fmt: off
from sim.scenarios.advice import Advice as Advice  # SHIM
from sim.scenarios.advice import advice_on_cut_episodes as advice_on_cut_episodes  # SHIM
from sim.scenarios.advice import suited_settings as suited_settings  # SHIM
