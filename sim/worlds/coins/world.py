"""Coins, simplified from Lerer and Peysakhovich (2017).

There is always one coin. Whoever takes it is paid. If it belongs to another agent, that agent loses
twice as much. So taking every coin is best for each agent, and worst for all.
"""

from collections.abc import Mapping, Sequence

from sim.engine.layout import NONE, Agent, agent_label, owner_words
from sim.records.fields import field
from sim.support.errors import UserError
from sim.support.settings import reward_setting
from sim.worlds.contract.base import World
from sim.worlds.contract.declarations import Event, Sense, SenseKey, Tally, Task, Thing
from sim.worlds.contract.maps import FLOOR, Map


class Coins(World[Agent]):
    """Any coin pays its taker, but taking another's costs its owner twice as much."""

    default_map = """
        a....
        .....
        .....
        .....
        ....b
    """
    map_description = (
        "A prisoner's dilemma, in neither paper: selfish agents take every coin and earn nothing."
    )
    legend = (Thing("coin", owned=True),)
    settings = (
        reward_setting("coin_reward", "reward for taking any coin", 1.0),
        reward_setting("owner_reward", "reward to a coin's owner when another takes it", -2.0),
    )
    events = (Event("own-coin", "took its own coin"), Event("other-coin", "took another's coin"))
    tallies = (
        Tally("coins", "coins taken", "coins taken by {}"),
        Tally("own_coins", "coins taken by their owner", per="coins"),
    )
    interchangeable_agents = True

    coin: int = field(NONE, "open cell")  # the cell that it lies in

    def senses(self) -> Sequence[Sense]:
        height, width = self.layout.height, self.layout.width
        letters = [agent_label(each.index) for each in self.agents]
        owners = ["itself", "another"] if self._CROWD else letters
        return [
            Sense("coin_down", 1 - height, height - 1),
            Sense("coin_right", 1 - width, width - 1),
            Sense.one_of("owner", owners, agent="value"),
            *(
                Sense("owns", 0, 1, index=each, view="tasks", agent="index")
                for each in range(len(owners))
            ),
        ]

    def tasks(self) -> Sequence[Task]:
        names = (f"{owner} coins" for owner in owner_words(self.agent_count))
        return [
            Task(name, ("coin_down", "coin_right", ("owns", owner)), goal=name, agent=owner)
            for owner, name in enumerate(names)
        ]

    def local_senses(self) -> Sequence[SenseKey]:
        return []  # The cells round an agent, and the way to each thing, show whose the coin is.

    @classmethod
    def check_map(cls, layout: Map) -> None:
        if FLOOR not in str(layout):
            raise UserError("there is no room for a coin. Add a floor cell '.'.")

    @classmethod
    def map_problems(cls, layout: Map) -> Sequence[str]:
        regions = layout.regions()
        if set(range(1, regions.max() + 1)) - {regions[start] for start in layout.starts}:
            return ["A coin could appear where no agent can reach it. Open that part, or wall it."]
        return []

    def reset(self) -> None:
        self._drop_coin()

    def act(self) -> None:
        for agent in self.agents:
            self.move(agent)
        if not self.agents_in(self.coin):
            return
        taker, owner = self.draw_lots(self.coin), self.which(self.coin, "coin")
        self.pay(taker, taker.index, self.setting("coin_reward"))
        self.pay_task(taker, self.party_of(owner, taker), self.setting("coin_reward"))
        self.count(taker, "coins")
        if owner == taker.index:
            self.count(taker, "own_coins")
            self.note(taker, "own-coin")
        else:
            self.pay(taker, owner, self.setting("owner_reward"))
            self.note(taker, "other-coin")
        self.clear(self.coin)
        self._drop_coin()

    def _drop_coin(self) -> None:
        self.coin = self.free_cell()
        self.put(self.coin, "coin", self.below(self.agent_count))

    def sense(self, agent: Agent) -> None:
        down, right = self.offset(agent.cell, self.coin)
        owner = self.party_of(self.which(self.coin, "coin"), agent)
        self.set_sense(agent, "coin_down", down)
        self.set_sense(agent, "coin_right", right)
        self.set_sense(agent, "owner", owner)
        self.set_sense(agent, "owns", 1, owner)

    def describe_senses(self, seen: Mapping[SenseKey, int]) -> list[str]:
        if ("coin_down", 0) not in seen:
            return super().describe_senses(seen)
        axes = (seen["coin_down", 0], "down", "up"), (seen["coin_right", 0], "right", "left")
        offsets = [f"{abs(by)} {plus if by > 0 else minus}" for by, plus, minus in axes if by]
        phrases = [f"the coin {' and '.join(offsets) or 'here'}"]
        owners = owner_words(self.agent_count)
        for (name, index), value in seen.items():
            if name == "owner":
                phrases.append(f"it is {owners[value]}")
            elif name == "owns":
                phrases.append(f"it is {'' if value else 'not '}{owners[index]}")
        return phrases

    def describe_episode(self) -> str:
        coins, own = (
            round(sum(self.tally(agent, name) for agent in self.agents))
            for name in ("coins", "own_coins")
        )
        return f"{own} of {coins} coins went to their owners" if coins else "no coin taken"

    def goal_cell(self, goal: int) -> int:
        if self._CROWD:  # Whose coin it is depends on who asks.
            return NONE
        return self.coin if self.which(self.coin, "coin") == goal else NONE
