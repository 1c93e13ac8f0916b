"""The window and the videos. State flows one way: input, then update, then draw.

1. Input. window/input turns a key or a click into one of the commands in commands/.
2. Update. Commands and the clock change state/, seeds/ and the run. session.py connects them.
3. Draw. layouts/ hands a few values to each of the panels/, which draw with board/, charts/ and
   drawing/. Drawing changes nothing.

video/ takes the same three steps, with a storyboard's scenes in place of a person's input.
"""

import os

# pygame greets on standard output, which belongs to results.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
