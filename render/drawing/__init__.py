"""Colours, text, shapes and controls, at any scale. Nothing here knows about simulations."""
