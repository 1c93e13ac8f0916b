"""The built-in strategies. Mabu's six have constant weights, and go in order round the pad."""

from sim.strategies.base import Strategy
from sim.strategies.reciprocity import Reciprocity


class SelfImprovement(Strategy):
    own_weight, others_weight = 1.0, 0.0


class Mutualism(Strategy):
    own_weight, others_weight = 1.0, 1.0


class Altruism(Strategy):
    own_weight, others_weight = -1.0, 1.0


class SelfDeterioration(Strategy):
    own_weight, others_weight = -1.0, 0.0


class Harm(Strategy):
    own_weight, others_weight = -1.0, -1.0


class Predation(Strategy):
    own_weight, others_weight = 1.0, -1.0


BUILT_IN_STRATEGIES: dict[str, type[Strategy]] = {
    "self-improvement": SelfImprovement,
    "mutualism": Mutualism,
    "altruism": Altruism,
    "self-deterioration": SelfDeterioration,
    "harm": Harm,
    "predation": Predation,
    "reciprocity": Reciprocity,
}
