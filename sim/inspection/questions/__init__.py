"""The questions that a user can ask about a run. `counting_decisions` in habits.py is a short one.

A question is a job (see sim/support/slicing.py) that leaves the run unchanged. Its answer is a
dataclass that prints itself. The names of the answer's fields are also its keys in JSON.

docs/reference/tour.md says how to show a question in Debug. For Python and the command line, give
`Run` a method in symbiolab/api/questions.py, and list that method in symbiolab/commands/explain.py.
"""
