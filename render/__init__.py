"""Drawing, the window and video. Reads a simulation, and changes it only through edits."""
