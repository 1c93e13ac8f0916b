"""Drawing, the window and video. Reads a simulation, and changes it only through edits."""

import os

# pygame greets on standard output, which belongs to results.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
