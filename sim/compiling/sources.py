# ruff: noqa
# fmt: off
from sim.compiling.introspection.references import MOST_FUNCTIONS as MOST_FUNCTIONS  # SHIM
from sim.compiling.introspection.references import MISSING as MISSING  # SHIM
from sim.compiling.introspection.references import instructions as instructions  # SHIM
from sim.compiling.introspection.references import names_in as names_in  # SHIM
from sim.compiling.introspection.references import members as members  # SHIM
from sim.compiling.introspection.references import member as member  # SHIM
from sim.compiling.introspection.references import special_methods as special_methods  # SHIM
from sim.compiling.introspection.references import users_functions as users_functions  # SHIM
from sim.compiling.introspection.references import Reading as Reading  # SHIM
from sim.compiling.introspection.references import reachable as reachable  # SHIM
from sim.compiling.introspection.references import is_njit as is_njit  # SHIM
from sim.compiling.introspection.references import cell_value as cell_value  # SHIM
from sim.compiling.introspection.owners import OUR_FOLDER as OUR_FOLDER  # SHIM
from sim.compiling.introspection.owners import is_ours as is_ours  # SHIM
from sim.compiling.introspection.owners import is_users as is_users  # SHIM
from sim.compiling.introspection.owners import is_installed as is_installed  # SHIM
from sim.compiling.introspection.owners import file_of as file_of  # SHIM
from sim.compiling.introspection.owners import is_followed as is_followed  # SHIM
from sim.compiling.modes import Obstacle as Obstacle  # SHIM
