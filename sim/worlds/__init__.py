"""The contract of a world, and the built-in worlds."""
