"""Our own learner, which is in neither paper."""
