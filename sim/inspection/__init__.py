"""Reads a run, and says what happened in it and why. Read present/explanation.py first."""
