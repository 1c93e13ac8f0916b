"""Strategies decide how much each agent's reward counts for a learner."""
