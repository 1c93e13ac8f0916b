"""A simulation in progress, and the edits that change it. Read simulation.py first.

The simulation
    simulation.py   what the rest of the program steps, copies and asks
    state.py        its state, as one block of bytes and the tables
    digest.py       a hash of that state
    stepping/       runs the engine on a state
    edits/          every way to change a run from outside

Reading it
    outcomes.py     how well the agents do
    addresses.py    names a state in a table
    recording.py    records chosen numbers after every step
    external.py     a world whose actions come from outside, for PettingZoo

Moving what was learned
    transfer.py     carries a run over to another map, or to edited code
    warm_starts.py  starts agents with what they learned in another run
    table_keys.py   converts tables for both of those
"""
