"""Mabu's world."""
