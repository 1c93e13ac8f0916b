"""A prisoner's dilemma on a grid."""
