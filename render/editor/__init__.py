"""The map editor paints a draft of a map, and starts a run on it."""
