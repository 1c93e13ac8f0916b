"""Everything that is needed only for the saved runs and results of earlier releases.

earlier_rules.py     lets an old run go on under the rules that it was saved with
rule_changes.py      tells which old runs and results each change of a rule affects
format_1.py          upgrades run.json from the first format of saved runs
format_1_state.py    reads a state in that format
format_1_results.py  upgrades a results folder from its first format
"""

import sim.storage.compatibility  # noqa: F401  (for the shim there)
