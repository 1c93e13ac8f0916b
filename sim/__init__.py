"""Worlds, learners and the engine that runs them. Nothing here draws."""
