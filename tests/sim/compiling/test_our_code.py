"""Our own rules are ordinary Python, and numba's machine code for them does as Python does."""

import textwrap

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError

from sim.compiling.linking import link
from sim.compiling.primitives import HOOK
from sim.compiling.reflection import OUR_FOLDER
from sim.records.fields import ChoiceField, array, field
from sim.records.record import Records, Sealed, extended

SOURCE = """
from sim.compiling.primitives import Names, index_of, setting_of

class Ours(Base):
    NAMES = Names(("left", "right"))

    @staticmethod
    def twice(number):
        return 2 * number

    def first_row(self):
        return self.grid[0]

    def run(self):
{}
"""


class Fields(Sealed):
    count, total = field(0), field(0.5)
    grid = array(np.zeros((2, 2)))
    setting_rate = field(0.25)
    setting_mode = ChoiceField(start=1, options=("off", "on"))


def compiled(body, name):
    """Return a class whose method `run` seems to be in a file of ours, and its machine code."""
    names = {"__name__": "sim.ours", "Base": extended(Fields, {"kept": field(3.0)})}
    source = SOURCE.format(textwrap.indent(textwrap.dedent(body), " " * 8))
    exec(compile(source, str(OUR_FOLDER / "ours.py"), "exec"), names)
    with global_compiler_lock:
        return names["Ours"], link({name: (names["Ours"], "run")})


BODIES = {
    "writes_after_a_comprehension": """
        ones = [1.0 for _ in range(2)]
        for row in self.grid:
            row[0] = ones[0]
        part = self.first_row()
        part[1] = 5.0
    """,
    "fields_by_name": "self['kept'] += self['total']; self['grid'] = 1.5",
    "records_are_compared": "self.count = self.twice(1 if self == self and self is self else 5)",
    "a_whole_float_fits_an_int": "self['count'] = self.total * 4",
    "settings": "self.total = setting_of(self, 'rate') if setting_of(self, 'mode') == 'on' else 9",
    "a_chosen_name": "self.count = index_of(self.NAMES, 'right' if self.total else 'left')",
}


@pytest.mark.parametrize("name", BODIES)
def test_it_changes_a_record_as_python_does(name):
    kind, library = compiled(BODIES[name], name)
    by_machine, by_python, untouched = (Records.new(kind, 1) for _ in range(3))
    assert HOOK(library.get_pointer_to_function(name))(by_machine.data.ctypes.data) == 0
    by_python[0].run()
    assert by_machine.data.tobytes() == by_python.data.tobytes() != untouched.data.tobytes()


@pytest.mark.parametrize(
    ("name", "body"),
    [("fraction", "self['count'] = self.total"), ("unknown", "self.total = setting_of(self, 'x')")],
)
def test_it_fails_where_python_raises(name, body):
    kind, library = compiled(body, name)
    row = Records.new(kind, 1)
    assert HOOK(library.get_pointer_to_function(name))(row.data.ctypes.data) == 1


def test_the_name_of_a_setting_must_be_a_constant():
    with pytest.raises(TypingError, match="a setting's name must be a constant"):
        compiled("self.total = setting_of(self, 'rate' if self.count else 'mode')", "chosen")
