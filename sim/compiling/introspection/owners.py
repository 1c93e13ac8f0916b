# ruff: noqa
# fmt: off
from sim.compiling.reflection import is_users as is_users  # SHIM
from sim.compiling.reflection import file_of as file_of  # SHIM
