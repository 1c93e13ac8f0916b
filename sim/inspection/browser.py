# ruff: noqa
# fmt: off
from sim.inspection.questions.tables import Order as Order  # SHIM
from sim.inspection.questions.tables import ORDERS as ORDERS  # SHIM
from sim.inspection.questions.tables import USUAL_STATES as USUAL_STATES  # SHIM
from sim.inspection.questions.tables import STATES as STATES  # SHIM
from sim.inspection.questions.tables import TableRow as TableRow  # SHIM
Entry = TableRow  # SHIM
from sim.inspection.questions.tables import TablePage as TablePage  # SHIM
Page = TablePage  # SHIM
from sim.inspection.present.choices import table_names as table_names  # SHIM
from sim.inspection.questions.tables import browsing as browsing  # SHIM
from sim.inspection.questions.decisions import Decisions as Decisions  # SHIM
from sim.inspection.questions.decisions import counting_decisions as counting_decisions  # SHIM
