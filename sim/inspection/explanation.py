# ruff: noqa
# fmt: off
from sim.inspection.present.explanation import MANNERS as MANNERS  # SHIM
from sim.inspection.present.explanation import TEXT_DIGITS as TEXT_DIGITS  # SHIM
from sim.inspection.present.explanation import ConsultedTable as ConsultedTable  # SHIM
Table = ConsultedTable  # SHIM
from sim.inspection.present.explanation import Relationship as Relationship  # SHIM
from sim.inspection.present.explanation import Explanation as Explanation  # SHIM
from sim.inspection.present.explanation import explain as explain  # SHIM
from sim.inspection.present.explanation import relationships as relationships  # SHIM
from sim.inspection.present.choices import chosen_row as chosen_row  # SHIM
from sim.inspection.present.explanation import event_words as event_words  # SHIM
from sim.inspection.present.choices import describe_view as describe_view  # SHIM
seen_words = describe_view  # SHIM
