"""The contract of a learner, and the built-in learners, which are written in it."""
