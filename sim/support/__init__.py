"""Small tools that every other part uses. They know nothing of worlds or learners.

Read errors.py first, and then settings.py.

    errors.py        errors that a user can fix, and the wording that they share
    settings.py      what a setting is, and those that all worlds and learners have
    input_files.py   reads a user's text and TOML files
    output_files.py  writes a file completely or not at all
    csv_cells.py     formats the cells of CSV files quickly
    slicing.py       cuts long work into short slices, so that the window keeps drawing
    pool.py          sends work to other cores
    memo.py          caches what is worked out from a class
    collector.py     pauses Python's garbage collector
"""
