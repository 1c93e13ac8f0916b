"""Scenarios say what to simulate: a world, a map, settings, and how each agent learns."""
