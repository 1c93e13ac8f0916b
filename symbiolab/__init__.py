"""Watch, question and film agents learning to cooperate."""
