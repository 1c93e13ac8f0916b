"""Nagayuki's world."""
