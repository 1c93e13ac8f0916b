"""Records hold all the state of a run as plain bytes, which can be copied, hashed and saved.

A world, an agent, a learner and a strategy are each a record: a class that declares its fields, as
in `score = field(0.0)`. Python and machine code read and write the same bytes.

Read record.py first. fields.py has the types of field.
"""
