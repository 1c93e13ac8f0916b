"""The repeated prisoner's dilemma, a world with no map, and a scripted opponent to play it against.

Against tit for tat, a learner that looks ahead comes to cooperate. With `--set gamma=0` it defects.

    symbiolab examples/matrix_game.py:PrisonersDilemma --learner q,examples/matrix_game.py:TitForTat
"""

import symbiolab
from symbiolab import Action, Sense

COOPERATE, DEFECT = range(2)
PAY = ((3.0, 0.0), (5.0, 1.0))  # by the player's own action, and then by the other's


class PrisonersDilemma(symbiolab.World):
    """Defecting pays more whatever the other does, but both earn more if both cooperate."""

    actions = (Action("cooperate", did="cooperated"), Action("defect", did="defected"))
    has_idle_action = False
    setting_defaults = {"max_steps": 20, "episodes": 500, "credit": "all"}

    def senses(self):
        moves = ("none", "cooperate", "defect")
        return [Sense.one_of("my_move", moves), Sense.one_of("their_move", moves)]

    def other(self, player):
        return self.agents[(player.index + 1) % self.agent_count]

    def act(self):
        for player in self.agents:
            self.pay(player, player.index, PAY[player.action][self.other(player).action])

    def sense(self, player):
        if self.episode_step > 0:
            self.set_sense(player, "my_move", 1 + player.action)
            self.set_sense(player, "their_move", 1 + self.other(player).action)


class TitForTat(symbiolab.Learner):
    """Tit for tat cooperates at first, and then does what the other did last. It learns nothing."""

    tables = "none"

    def choose(self, now):
        now.because("it cooperates at first, and then copies the other")
        last = now.last_actions[(now.agent + 1) % now.agent_count]
        return COOPERATE if last < 0 else last

    def learn(self, step):
        pass
