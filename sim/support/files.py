# ruff: noqa
# fmt: off
from sim.support.input_files import RUN_SUFFIX as RUN_SUFFIX  # SHIM
from sim.support.input_files import MAX_TEXT_BYTES as MAX_TEXT_BYTES  # SHIM
from sim.support.input_files import read_text as read_text  # SHIM
from sim.support.input_files import read_toml as read_toml  # SHIM
from sim.support.input_files import named_entries as named_entries  # SHIM
from sim.support.input_files import text_entry as text_entry  # SHIM
from sim.support.output_files import check_output as check_output  # SHIM
from sim.support.output_files import check_not_open as check_not_open  # SHIM
from sim.support.output_files import replacing as replacing  # SHIM
