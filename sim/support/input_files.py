# ruff: noqa
# fmt: off
from sim.support.files import RUN_SUFFIX as RUN_SUFFIX  # SHIM
from sim.support.files import read_text as read_text  # SHIM
from sim.support.files import read_toml as read_toml  # SHIM
from sim.support.files import named_entries as named_entries  # SHIM
from sim.support.files import text_entry as text_entry  # SHIM
