"""The step loop, and the plain data that it works on. The engine knows no world and no learner.

Read loop.py first, and then layout.py for the records that the loop reads and writes.

- tables.py stores the learned values, and journal.py undoes changes to them.
- grid.py, senses.py and streams.py hold the arithmetic of cells, senses and random numbers.
- curves.py, recorder.py and watches.py take notes after each episode or step.
"""
