"""Runs the engine on a state, and guards against faults in users' code. Read stepper.py first.

binding.py        connects the engine to a state, and to the hooks of its world and learners
stepper.py        takes steps, and undoes a step that fails
safety_net.py     notices when compiled users' code can no longer be trusted
repeatability.py  checks that users' code gives the same run from the same state
"""
