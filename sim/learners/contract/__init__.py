"""The contract between a learner and the engine. Read base.py first, for the class `Learner`.

A learner's `choose` is given a `Situation` (situation.py), and its `learn` a `Transition`
(transition.py). Both extend `AgentContext` (context.py), and both write the inspector's trace.
explanations.py turns that trace into sums, and building.py prepares a learner for the engine.
"""
