"""These are the built-in worlds and their contract. Read coins/world.py, the shortest, first."""
