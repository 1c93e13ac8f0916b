"""Learners that users write in plain Python, and how they take their turn in the engine."""
