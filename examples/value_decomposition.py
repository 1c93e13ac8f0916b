"""Value decomposition (Sunehag et al. 2018), with tables in place of networks.

The team's value is taken to be the sum of its agents' values. All learn from the error of that sum,
so an agent is not credited with a reward that a partner had already expected.

    symbiolab garbage --learner examples/value_decomposition.py:ValueDecomposition
"""

import symbiolab


class ValueDecomposition(symbiolab.Learner):
    """Value decomposition shares one error among the team, whose value is the sum of theirs."""

    default_strategy = "mutualism"

    @classmethod
    def defaults_in(cls, world: symbiolab.World) -> dict[str, str]:
        return {"credit": "all"}  # with mutualism, step.reward is then the team's whole reward

    def learn(self, step: symbiolab.Transition) -> None:
        team_value = team_next_value = 0.0
        for agent in range(step.agent_count):
            team_value += step.value_of(agent)
            team_next_value += step.best_next_of(agent)
        step.update(next_value=team_next_value, estimate=team_value)
