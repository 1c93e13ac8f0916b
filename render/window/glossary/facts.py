"""These sentences give a term's numbers in the run on show. One that does not apply is empty."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from render.charts.measure import unit_of, written
from render.worlds.built_in import look_of
from sim.engine.layout import NONE, agent_label, own_party
from sim.experiments.samples import SAMPLE_SEEDS, USUAL_PERCENTILES, Sample
from sim.history.set_ups import strategy_word, strategy_word_of
from sim.inspection.present.choices import goal_costs, party_labels, table_names
from sim.inspection.present.explanation import Explanation, explain, relationships
from sim.inspection.wording import figure, listed, possessive
from sim.learners.contract.explanations import Update
from sim.running.groups import present_groups
from sim.running.outcomes import latest_result
from sim.running.simulation import Simulation
from sim.support.errors import counted

_LATER = 10  # steps, in the example of discounting


@dataclass
class RunFacts:
    simulation: Simulation
    agent: int  # the chosen one, whose numbers are given
    sample: Sample  # the seeds of its set-up

    @property
    def _who(self) -> str:
        return agent_label(self.agent)

    @property
    def _agents(self) -> range:
        return range(len(self.simulation.agents))

    def _named(self, agents: list[int]) -> str:
        """Name some agents, or in a crowd count them."""
        if self.simulation.scenario.is_crowd:
            return f"{len(agents)} of the {len(self._agents)} agents"
        return listed(map(agent_label, agents))

    # The run

    def step(self) -> str:
        world, steps = self.simulation.world, counted(self.simulation.step, "step")
        return f"This run has taken {steps}, {world.episode_step:,} of them in this episode."

    def episode(self) -> str:
        ended, most = counted(self.simulation.episodes, "episode"), self._number("max_steps")
        return f"This run has finished {ended}, of at most {most:,.0f} steps each."

    def reward(self) -> str:
        earned = figure(self.simulation.agents[self.agent].score)
        return f"{self._who} has been paid {earned} so far in this episode."

    def result(self) -> str:
        world, count = self.simulation.world, len(self.simulation.state.recent_episodes().episodes)
        if not count:
            return ""
        result = f"{written(world, latest_result(self.simulation))} {unit_of(world)}"
        return f"This run's is {result}, over its last {counted(count, 'episode')}."

    def training(self) -> str:
        episodes = counted(self.simulation.learner_state(self.agent).episodes, "episode")
        return f"{self._who} has had {episodes} with this learner."

    def stranded(self) -> str:
        is_spent = look_of(type(self.simulation.world)).is_spent
        who = [each.index for each in self.simulation.agents if is_spent(each)]
        return f"Stranded now: {self._named(who)}." if who else ""

    # Settings

    def setting(self, name: str) -> str:
        simulation = self.simulation
        of_world = name in simulation.scenario.world_settings
        in_use = simulation.learner(self.agent).name, simulation.adaptation(self.agent)
        own = (each.name for each in simulation.scenario.settings_of(*in_use))
        if not (of_world or name in own):
            return ""
        setting, whose = simulation.scenario.catalog[name], "Here" if of_world else f"{self._who}'s"
        return f"{whose} {setting.symbol} is {setting.show(simulation.value(name, self.agent))}."

    def _number(self, name: str) -> float:
        return float(self.simulation.value(name, self.agent))

    def exploring(self) -> str:
        # The last choice says what the chance really was, whatever the learner made of its setting.
        turn = self.simulation.turns[self.agent]
        if turn.chooser == NONE:
            return self.setting("epsilon")
        if turn.epsilon == NONE:
            return f"{self._who}'s last choice did not use ε."
        often = f"about {figure(100 * turn.epsilon)} steps in 100" if turn.epsilon else "no step"
        return f"{self._who} last chose with ε = {figure(turn.epsilon)}, so it explores in {often}."

    def rate(self) -> str:
        learner = self.simulation.learner(self.agent).code
        if "alpha" in learner.idle_settings(partial(self.simulation.value, agent=self.agent)):
            return f"{self._who}'s learner does not use α."
        alpha = self._number("alpha")
        return f"{self._who}'s α is {figure(alpha)}: {figure(100 * alpha)}% of the way."

    def discount(self) -> str:
        gamma = self._number("gamma")
        later = f"a reward of 100 that is {_LATER} steps away counts as"
        return f"{self._who}'s γ is {figure(gamma)}, so {later} {figure(100 * gamma**_LATER)}."

    # The last step

    def _last(self) -> Explanation | None:
        return explain(self.simulation, self.agent)

    def _update(self) -> Update | None:
        last = self._last()
        return last.tables[last.winner or 0].update if last and last.tables else None

    def learner(self) -> str:
        return f"{self._who}'s is {self.simulation.learner(self.agent).title}."

    def state(self) -> str:
        last = self._last()
        return f"{self._who} last saw: {'; '.join(last.saw)}." if last and last.saw else ""

    def tables(self) -> str:
        if not self.simulation.learner_state(self.agent).table_count:
            return f"{self._who}'s learner has none."
        names = [f"“{name}”" for name in table_names(self.simulation, self.agent)]
        return f"{self._who} has {counted(len(names), 'table')}: {listed(names)}."

    def value(self) -> str:
        if not (last := self._last()) or (value := last.deciding[last.action]) is None:
            return ""
        return f"{self._who} last chose “{last.actions[last.action]}”, at {figure(value)}."

    def greedy(self) -> str:
        if not (last := self._last()) or (value := last.deciding[last.best_action]) is None:
            return ""
        best = listed(f"“{last.actions[each]}”" for each in last.best_actions)
        return f"{self._who}'s highest value was {figure(value)}, for {best}."

    def target(self) -> str:
        if not (update := self._update()):
            return ""
        _, terms, result = update.equations(3)[1]
        return f"{self._who}'s last target was {' + '.join(terms)} = {result}."

    def update(self) -> str:
        if not (update := self._update()):
            return ""
        old, new = figure(update.old_value), figure(update.new_value)
        return f"{self._who}'s last update took a value from {old} to {new}."

    def aim(self) -> str:
        last = self._last()
        aim = last.aim if last else None
        return f"{self._who} aims for {aim.goal}, {aim.reason}." if aim else ""

    def costs(self) -> str:
        costs = goal_costs(self.simulation, self.agent)
        if not costs:
            return ""
        each = listed(f"{figure(cost)} for {goal}" for goal, cost in costs.items())
        return f"{self._who}'s is now {each}. Here the cost is {self.simulation.world.cost_name}."

    # Strategies

    def weights(self) -> str:
        weights = self.simulation.weights(self.agent)
        whose = list(map(possessive, party_labels(self.simulation, self.agent)))
        whose[own_party(self.agent, len(self._agents))] = "its own"
        parts = (f"{name} × {figure(weight)}" for name, weight in zip(whose, weights, strict=True))
        return f"Of the rewards, {self._who} counts {listed(parts)}."

    def followers(self, strategy: str) -> str:
        names = self._groups() or map(self.simulation.strategy_name, self._agents)
        who = [agent for agent, name in enumerate(names) if name == strategy]
        return f"In this run, that is the strategy of {self._named(who) if who else 'no agent'}."

    def trust(self) -> str:
        found = relationships(self.simulation, self.agent)
        parts = [f"{each.called} {each.agent} is {figure(each.weight)}" for each in found]
        return f"{self._who}'s {listed(parts)}." if parts else ""

    # Crowds

    def _groups(self) -> list[str]:
        """Return the name of each agent's group, if the agents are a crowd."""
        names = self.simulation.scenario.groups
        return [names[each] for each in present_groups(self.simulation.state)] if names else []

    def population(self) -> str:
        return f"This run has {counted(len(self._agents), 'agent')}."

    def groups(self) -> str:
        sizes = Counter(map(strategy_word, self._groups())).most_common()
        return f"Now: {listed(f'{size} {name}' for name, size in sizes)}." if sizes else ""

    def imitators(self) -> str:
        who = [each for each in self._agents if self.simulation.adaptation(each) == "imitation"]
        return f"In this run, it is used by {self._named(who) if who else 'no agent'}."

    # Seeds

    def seed(self) -> str:
        return f"This run has seed {self.simulation.seed}."

    def set_up(self) -> str:
        simulation = self.simulation
        learners = [simulation.learner(each) for each in self._agents]
        words = (
            f"{learner.title} ({strategy_word_of(simulation, agent)})"
            for agent, learner in enumerate(learners)
        )
        return f"This run has {listed(words)}, on “{simulation.scenario.name}”."

    def median(self) -> str:
        if not self.sample.done:
            return ""
        world, run = self.simulation.world, self.sample.typical
        result = f"{written(world, run.value)} {unit_of(world)}"
        return f"Of this set-up's {SAMPLE_SEEDS} seeds, that is seed {run.seed}, with {result}."

    def middle(self) -> str:
        if not self.sample.done:
            return ""
        world, ends = self.simulation.world, np.percentile(self.sample.values, USUAL_PERCENTILES)
        low, high = (written(world, each) for each in ends)
        return f"For this set-up's results, it is {low} to {high} {unit_of(world)}."
