"""Coins, a prisoner's dilemma on a grid. It is in neither paper."""
