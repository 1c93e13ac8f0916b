"""One module for each command. Each imports what is slow to load only when it runs."""

from symbiolab.packages import import_ours

import_ours("render")
