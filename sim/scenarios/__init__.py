"""A scenario says what to simulate. Read scenario.py first, and then reading.py."""
