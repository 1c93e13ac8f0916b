"""Saved runs are written and read here."""
