"""The tools that questions are made of. They work on copies. Read stretches.py first."""
