# ruff: noqa
# fmt: off
from sim.records.fields import Item as Item  # SHIM
from sim.records.fields import Limit as Limit  # SHIM
from sim.records.fields import WORD as WORD  # SHIM
from sim.records.fields import Role as Role  # SHIM
from sim.records.fields import Span as Span  # SHIM
from sim.records.fields import Field as Field  # SHIM
from sim.records.fields import Whole as Whole  # SHIM
from sim.records.fields import Numbered as Numbered  # SHIM
from sim.records.fields import NumberedField as NumberedField  # SHIM
from sim.records.fields import Real as Real  # SHIM
from sim.records.fields import Flag as Flag  # SHIM
from sim.records.fields import Choice as Choice  # SHIM
from sim.records.fields import Array as Array  # SHIM
from sim.records.fields import RULES_RUNNING as RULES_RUNNING  # SHIM
from sim.records.fields import Link as Link  # SHIM
from sim.records.fields import field as field  # SHIM
from sim.records.fields import numbered_field as numbered_field  # SHIM
from sim.records.fields import array as array  # SHIM
from sim.records.fields import span as span  # SHIM
from sim.records.fields import link as link  # SHIM
