"""Imitation, our own strategy: weights that earn more spread from agent to agent.

After an episode, an agent may look at one other, and take its weights if it earned more. All copy
at once, from the weights that were played. A mutation makes it selfish or a mutualist, by lot.
"""

from sim.engine.layout import NONE, TRACE, agent_label
from sim.learners.contract.context import Payoffs
from sim.learners.contract.explanations import number
from sim.records.fields import field
from sim.strategies.base import Strategy
from sim.support.settings import Setting


class Imitation(Strategy):
    """An imitator copies the weights of an agent that earned more than it did."""

    own_weight, others_weight = 1.0, 1.0
    names_group = False
    settings = (
        Setting("imitation_rate", "the chance of looking at another after an episode", 0.25),
        Setting("imitation_range", "how many cells away it looks; 0 is anywhere", 0, high=1024),
        Setting("imitation_mutation", "the chance of turning selfish or mutualist by lot", 0.01),
    )

    # For the inspector.
    mutated: bool = field(False, role=TRACE)
    model: int = field(NONE, NONE, "last agent", role=TRACE)  # the agent that it last looked at
    models_reward: float = field(0.0, role=TRACE)
    own_reward: float = field(0.0, role=TRACE)

    def adapt(self, step: Payoffs) -> None:
        if not (step.terminated or step.truncated):
            return
        if step.uniform() < step.setting("imitation_mutation"):
            self.mutated = True
            self.take(step, 1.0, float(step.below(2)))
        elif step.uniform() < step.setting("imitation_rate"):
            model = self.someone_in_range(step)
            if model != NONE:
                self.mutated, self.model = False, model
                self.models_reward = step.reward_so_far(model)
                self.own_reward = step.reward_so_far(step.agent)
                if self.models_reward > self.own_reward:
                    own, others = step.weights_of(model)
                    self.take(step, own, others)

    def someone_in_range(self, step: Payoffs) -> int:
        """Return another agent, or NONE. Each that is in range has the same chance."""
        reach, seen, chosen = step.setting("imitation_range"), 0, NONE
        for other in range(step.agent_count):
            if other != step.agent and (reach == 0 or step.distance_to(other) <= reach):
                seen += 1
                if step.below(seen) == 0:
                    chosen = other
        return chosen

    def take(self, step: Payoffs, own: float, others: float) -> None:
        for party in range(step.party_count):
            step.set_weight(party, own if party == step.own_party else others)

    def explain_weight(self, other: int, name: str) -> str:
        if self.mutated:
            return "Drawn by lot, in a mutation."
        if self.model == NONE:
            return "It has not yet looked at another agent."
        verb = "Copied from" if self.models_reward > self.own_reward else "Kept after a look at"
        theirs, own = number(self.models_reward, 3), number(self.own_reward, 3)
        return f"{verb} {agent_label(self.model)}, who earned {theirs} to its own {own}."
