"""A world with no senses. pasture.symbio holds a run of it that the second release saved."""

import symbiolab


class Pasture(symbiolab.World):
    """Standing on the clover pays."""

    default_map = "a..*\n...b"
    legend = (symbiolab.Thing("clover", "*"),)

    def act(self):
        for cow in self.agents:
            self.move(cow)
            if self.has(cow.cell, "clover"):
                self.pay(cow, cow.index, 1.0)
