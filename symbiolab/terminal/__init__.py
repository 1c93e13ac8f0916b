"""Prints in the terminal, for both the commands and the Python API.

output.py has notices, JSON and progress bars. reports.py prints an experiment's report.
"""
