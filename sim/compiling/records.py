# ruff: noqa
# fmt: off
from sim.records.record import Bytes as Bytes  # SHIM
from sim.records.record import Record as Record  # SHIM
from sim.records.record import Sealed as Sealed  # SHIM
from sim.records.record import Records as Records  # SHIM
from sim.records.record import size_of as size_of  # SHIM
from sim.records.record import fields_of as fields_of  # SHIM
from sim.records.record import column as column  # SHIM
from sim.records.record import structured_type as structured_type  # SHIM
from sim.records.record import blank as blank  # SHIM
from sim.records.record import extended as extended  # SHIM
