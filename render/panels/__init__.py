"""The parts of a frame. Each draws a session into a box."""
