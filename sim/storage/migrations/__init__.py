"""Everything that is needed only for the saved runs and results of earlier releases.

earlier_rules.py  lets an old run go on under the rules that it was saved with
rule_changes.py   tells which old runs and results each change of a rule affects
format_1*.py      read the first format of saved runs: its run.json, and its states
results_*.py      read old results folders
"""
