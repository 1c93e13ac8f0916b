"""Settings as fields of a record, so that compiled code reads them and they rewind."""

from collections.abc import Iterable

from sim.compiling.fields import Choice, Field, field
from sim.compiling.primitives import SETTING_PREFIX
from sim.compiling.records import Record, fields_of
from sim.engine.layout import STATE, TRACE
from sim.support.settings import NOT_SIMULATED, Setting


def setting_fields(parent: type[Record], settings: Iterable[Setting]) -> dict[str, Field]:
    """Return a field for each of `settings` that `parent` does not have yet."""
    made = {SETTING_PREFIX + each.name: _field(each) for each in settings}
    return {name: each for name, each in made.items() if name not in fields_of(parent)}


def _field(setting: Setting) -> Field:
    role = TRACE if setting.name in NOT_SIMULATED else STATE
    if setting.choices:
        return Choice(options=tuple(setting.choices), low=0, high=len(setting.choices) - 1)
    made: Field = field(setting.kind(), role=role)
    return made
