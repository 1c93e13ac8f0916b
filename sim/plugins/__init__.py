"""Loading and checking the worlds, learners and strategies that users write."""
