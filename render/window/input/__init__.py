"""A key press gets a name in keys.py, a command in controls.py, and its effect in actions.py."""
