"""Many steps of a run as one table: a CSV step log, or a trajectory of NumPy columns."""
