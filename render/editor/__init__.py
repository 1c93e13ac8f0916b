"""The map editor lets a person paint a map, and then play on it. Read editor.py first."""
