"""The tools that questions are made of. They work on copies, so a run stores nothing for them.

- stretches.py: replays some past steps, and records chosen numbers. Read this first.
- visits.py: finds the choices and updates of one state in such a recording.
- rollouts.py: tries an action many times, to measure what it is really worth.
"""
