"""Learning with other libraries: what their agents observe, and how to play a trained policy."""
