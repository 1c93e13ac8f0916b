"""The commands. cli.py says which module has which command. Read options.py first.

A command imports slow libraries only when it runs, so that `--help` stays quick.
"""

from symbiolab.packages import import_ours

import_ours("render")
