"""A stag hunt (after Rousseau, and Skyrms 2004), as a world of your own. It draws nothing itself.

A hare can be caught alone, and pays a little. The stag pays much more, but only to hunters who
reach it together, and it gores one who comes alone. So both all-hares and all-stag are stable.

    symbiolab examples/stag_hunt.py:StagHunt
    symbiolab train examples/stag_hunt.py:StagHunt --strategy mutualism --seeds 20
"""

import symbiolab
from symbiolab import Event, Sense, Setting, Tally, Task, Thing

STAG, HARES = range(2)  # its tasks
SIGHT = 2  # an offset is seen as at most this many cells each way


def seen(offset: int) -> int:
    return max(-SIGHT, min(offset, SIGHT))


class StagHunt(symbiolab.World):
    """A hare feeds one hunter. The stag feeds all who reach it together, and gores one alone."""

    default_map = """
        a...*
        .....
        ..s..
        .....
        *...b
    """
    legend = (
        Thing("stag", "s", shape="star", colour="yellow"),
        Thing("hare", "*", shape="diamond", colour="grey"),
    )
    settings = (
        Setting("stag_reward", "pay to each hunter of the stag", 5.0, 0, 1000),
        Setting("hare_reward", "pay for a hare", 1.0, 0, 1000),
        Setting("goring", "what the stag costs a lone hunter", 0.5, 0, 1000),
    )
    events = (
        Event("stag", "caught the stag"),
        Event("hare", "caught a hare"),
        Event("gored", "was gored"),
    )
    tallies = (
        Tally("stags", "shares of a stag", "{}'s shares of a stag"),
        Tally("hares", "hares caught", "hares caught by {}"),
    )

    def senses(self) -> list[Sense]:
        ways = ("stag_down", "stag_right", "hare_down", "hare_right")
        return [*(Sense(way, -SIGHT, SIGHT) for way in ways), Sense("help_away", 0, SIGHT + 1)]

    def tasks(self) -> list[Task]:
        return [
            Task("for the stag", ("stag_down", "stag_right", "help_away"), goal="the stag"),
            Task("for hares", ("hare_down", "hare_right"), goal="hares"),
        ]

    def act(self) -> None:
        for hunter in self.agents:
            self.move(hunter)
        for hunter in self.agents:
            if self.has(hunter.cell, "hare"):
                catcher = self.draw_lots(hunter.cell)
                self.reward(catcher, HARES, self.setting("hare_reward"))
                self.note(catcher, "hare")
                self.count(catcher, "hares")
                self.flee(hunter.cell, "hare")
            elif self.has(hunter.cell, "stag") and self.agents_in(hunter.cell) > 1:
                self.share_stag(hunter.cell)
            elif self.has(hunter.cell, "stag"):
                self.reward(hunter, STAG, -self.setting("goring"))
                self.note(hunter, "gored")

    def share_stag(self, cell: int) -> None:
        for hunter in self.agents:
            if hunter.cell == cell:
                self.reward(hunter, STAG, self.setting("stag_reward"))
                self.note(hunter, "stag")
                self.count(hunter, "stags")
        self.flee(cell, "stag")

    def reward(self, hunter: symbiolab.Agent, task: int, amount: float) -> None:
        self.pay(hunter, hunter.index, amount)
        self.pay_task(hunter, task, amount)

    def flee(self, cell: int, animal: str) -> None:
        """Let another such animal appear elsewhere, if there is room."""
        self.clear(cell)
        elsewhere = self.free_cell()
        if elsewhere >= 0:
            self.put(elsewhere, animal)

    def sense(self, hunter: symbiolab.Agent) -> None:
        stag = self.nearest(hunter.cell, "stag")
        down, right = self.offset(hunter.cell, stag)
        self.set_sense(hunter, "stag_down", seen(down))
        self.set_sense(hunter, "stag_right", seen(right))
        down, right = self.offset(hunter.cell, self.nearest(hunter.cell, "hare"))
        self.set_sense(hunter, "hare_down", seen(down))
        self.set_sense(hunter, "hare_right", seen(right))
        help_away = SIGHT + 1
        for other in self.agents:
            if other.index != hunter.index:
                help_away = min(help_away, self.distance(other.cell, stag))
        self.set_sense(hunter, "help_away", help_away)
