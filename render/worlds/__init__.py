"""A look says how a world is drawn. A world that has none of its own gets the general one."""
