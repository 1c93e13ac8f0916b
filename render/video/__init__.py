"""Clips: encoding them, scripting them and performing the scripts."""
