import symbiolab


class Grudging(symbiolab.Strategy):
    """Grudging agents care for another until it has cost them something."""

    own_weight, others_weight = 1.0, 1.0
    losses = symbiolab.array([0.0] * 8)

    def adapt(self, step):
        for agent, paid in enumerate(step.received_rewards):
            if paid < 0 and agent != step.agent:
                self.losses[agent] -= paid
                step.set_weight(agent, 0.0)

    def explain_weight(self, other, name):
        return f"{name} has cost it {self.losses[other]:g}."
