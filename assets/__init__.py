"""Fonts, themes, and the built-in scenarios and storyboards."""
