"""A report shows what an experiment found. Read `contents.py` first.

- `contents.py` defines a report as sections of text, tables and pictures.
- `sections.py` and `set_up_section.py` build the sections that several experiments share.
- The files whose names end in `figures.py` draw the pictures.
- `exports.py` gives the rows for CSV and JSON, and `run_commands.py` a command for each run.
- `writing.py` writes all of these into a results folder.
"""
