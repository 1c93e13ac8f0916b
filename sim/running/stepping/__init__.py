"""Runs the engine on a state, and guards against faults in users' code. Read stepper.py first."""
