"""What can be read from the present state at once, with no replay and no change to the state."""
