"""The questions that a `Run` answers. Asking a question never changes the run."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import EpisodeRows
from sim.inspection.present.choices import table_names
from sim.inspection.present.explanation import Explanation
from sim.inspection.present.survey import survey
from sim.inspection.questions import habits, searches
from sim.inspection.questions.aliasing import Aliasing, finding_choice_aliasing
from sim.inspection.questions.events import EventCounts, Lane, counting_events, listing_events
from sim.inspection.questions.no_return import NoReturn, finding_no_return
from sim.inspection.questions.provenance import Chain, following_choice
from sim.inspection.questions.searches import SEARCHED_EPISODES
from sim.inspection.questions.sways import Sways, explaining, finding_sways
from sim.inspection.questions.tables import ORDERS, USUAL_STATES, TablePage, browsing
from sim.inspection.questions.value_history import ValueHistory, recording_history, subject_named
from sim.inspection.questions.what_if import (
    Prospect,
    WhatIf,
    judging_coming_choice,
    judging_last_choice,
)
from sim.inspection.replays.rescuers import Rescuers
from sim.inspection.replays.stretches import EpisodeRange, latest_episodes, recent_episodes
from sim.inspection.wording import Printed
from sim.plugins.built_in import WORLDS
from sim.running import outcomes
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import Setting
from sim.support.slicing import Job, Result, finish
from symbiolab.api.arguments import Agent, RunBase

Episodes: TypeAlias = int | EpisodeRange  # how many of the latest, or the first and the last

_EPISODE = Setting("an episode's number, or a count of them,", "", 1, 1, 10**15)


class _Answers(dict[str, Result], Printed):
    """A dict of answers that prints as one text."""

    def __init__(self, answers: Mapping[str, Result], text: str) -> None:
        super().__init__(answers)
        self._text = text

    def __str__(self) -> str:
        return self._text


class RunQuestions(RunBase):
    """The part of `Run` that answers questions. The work is done in sim/inspection."""

    def explain(self, agent: Agent) -> Explanation:
        """Return what the agent saw, chose and learned in the last step, to print or to read."""
        if found := self._finish(explaining(self._timeline, self._agent(agent))):
            return found
        raise UserError("there is no step to explain yet. Call step() first.")

    def values(self, agent: Agent) -> NDArray[np.float64]:
        """Return the agent's values as (rows, columns, tables, actions), with −∞ if not legal."""
        return survey(self._simulation, self._agent(agent)).values

    def outcome(self) -> outcomes.Outcome:
        """Return the run's result so far, as `train --json` reports it."""
        return outcomes.outcome(self._simulation)

    def curve(self) -> EpisodeRows:
        """Return the mean `steps`, `score` and each tally, over stretches of `episodes`.

        A tally of another built-in world, such as `delivered`, reads 0.
        """
        curve = self._simulation.state.learning_curve()
        others = (each.name for world in WORLDS.values() for each in world.code.tallies)
        return replace(
            curve,
            tallies={each: np.zeros_like(curve.score) for each in others} | dict(curve.tallies),
        )

    # About a choice

    def what_if(self, agent: Agent, replays: int | None = None) -> dict[str, Prospect]:
        """Return what each legal action of the coming step is believed to be worth, and really is.

        `mean` is the discounted mixed reward to the episode's end, with a 95% interval from `low`
        to `high`. After that action, all agents go on as now. They explore, but do not learn.
        `own` and `others` are the unmixed rewards that follow, to the agent and to all the rest.
        By default there are 200 replays, or for a crowd as many as take a few seconds.
        """
        job = judging_coming_choice(self._simulation, self._agent(agent), replays)
        found = self._finish(job)
        return _Answers(found.prospects, str(found))

    def was_it_right(self, agent: Agent, replays: int | None = None) -> WhatIf:
        """Return what `what_if` would have said of the agent's last choice, with a verdict."""
        return self._finish(judging_last_choice(self._timeline, self._agent(agent), replays))

    def sways(self, agent: Agent) -> Sways:
        """Return what a network saw at its last choice, and how much each input swayed that."""
        return self._finish(finding_sways(self._timeline, self._agent(agent)))

    def value_history(self, agent: Agent, of: str | None = None) -> ValueHistory:
        """Return how the values behind the agent's last choice changed over the run.

        `of` may be a table's name, "tables" for the best value in each table, "weights" for the
        strategy's weights, or the name of a number that the learner keeps, such as "w".
        """
        subject = subject_named(self._simulation, self._agent(agent), of)
        return self._finish(recording_history(self._timeline, subject))

    def follow_value(
        self, agent: Agent, action: str | None = None, table: str | None = None
    ) -> Chain:
        """Follow a value of the agent's last choice back, update by update, to a reward."""
        number = None if action is None else self._action(action)
        job = following_choice(self._timeline, self._agent(agent), table, number)
        return self._finish(job)

    def where_else(
        self,
        agent: Agent,
        action: str | None = None,
        table: str | None = None,
        episodes: Episodes | None = None,
    ) -> Aliasing:
        """Return the cells where the agent met its last state, and the action's worth in each."""
        number = None if action is None else self._action(action)
        span = None if episodes is None else self._episodes(episodes)
        job = finding_choice_aliasing(self._timeline, self._agent(agent), table, number, span)
        return self._finish(job)

    # About habits

    def misjudgements(
        self, agent: Agent | None = None, episodes: Episodes = SEARCHED_EPISODES
    ) -> list[searches.Misjudgement]:
        """Return the choices where belief and fact differ most, the widest gap first."""
        agents, span = list(self._agents(agent)), self._episodes(episodes)
        job = searches.finding_misjudgements(self._timeline, agents, span)
        return searches.Misjudgements(self._finish(job))

    def costly_choices(
        self, agent: Agent | None = None, episodes: Episodes = SEARCHED_EPISODES
    ) -> list[searches.CostlyChoice]:
        """Return the choices that cost the other agents most, each with its `judgement`."""
        agents, span = list(self._agents(agent)), self._episodes(episodes)
        job = searches.finding_costly_choices(self._timeline, agents, span)
        found = searches.CostlyChoices(self._finish(job))
        found.of_crowd = self.scenario.is_crowd
        return found

    def point_of_no_return(self, agent: Agent) -> NoReturn:
        """Return the `step` after which even a better learner could not save the agent's episode.

        It is None if neither the present episode nor the worst recent one has such a step.
        """
        return self._finish(finding_no_return(self._timeline, self._agent(agent), self._rescuers))

    def routes(self, agent: Agent, episodes: Episodes | None = None) -> habits.AgentRoutes:
        """Return where the agent really went, as counts of its moves from cell to cell."""
        index, span = self._agent(agent), self._episodes(episodes)
        return self._finish(habits.following_routes(self._timeline, span, [index]))[0]

    def events(self, agent: Agent) -> Lane:
        """Return what happened to the agent in the present episode."""
        index = self._agent(agent)
        return self._finish(listing_events(self._timeline, [index]))[0]

    def event_counts(self, agent: Agent, episodes: Episodes | None = None) -> EventCounts:
        """Return how often each event happened to the agent, and when it last did."""
        index, span = self._agent(agent), self._episodes(episodes)
        return self._finish(counting_events(self._timeline, index, span))

    def find_episode(self, kind: str = "typical") -> habits.Episode:
        """Return the "typical", "best" or "worst" of the latest episodes, with its steps."""
        known: Any = known_name("kind of episode", kind, habits.KINDS)
        return self._finish(habits.finding_episode(self._timeline, known))

    def decisions(self, agent: Agent, episodes: Episodes | None = None) -> habits.Decisions:
        """Return the share of the agent's decisions that each of its tables made."""
        index, span = self._agent(agent), self._episodes(episodes)
        return self._finish(habits.counting_decisions(self._timeline, index, span))

    def tables(
        self, agent: Agent, by: str = "visits", count: int = USUAL_STATES
    ) -> dict[str, TablePage]:
        """Return the top states of each of the agent's tables, by "visits" or by "value"."""
        simulation, index = self._simulation, self._agent(agent)
        order: Any = known_name("order", by, ORDERS)
        pages = {
            name: self._finish(browsing(simulation, index, name, order, count))
            for name in table_names(simulation, index)
        }
        return _Answers(pages, "\n\n".join(map(str, pages.values())))

    @cached_property
    def _rescuers(self) -> Rescuers:
        return Rescuers()

    def _finish(self, job: Job[Result]) -> Result:
        """Run a job. The command line overrides this to show a progress bar."""
        return finish(job)

    def _episodes(self, given: Episodes | None) -> EpisodeRange:
        if given is None:
            return recent_episodes(self._simulation)
        if not isinstance(given, tuple | list):
            return latest_episodes(self._simulation, int(_EPISODE.parse(given)))
        if len(given) != 2:
            raise UserError(f"episodes are a count, or (first, last), not {quoted(given)}.")
        return int(_EPISODE.parse(given[0])), int(_EPISODE.parse(given[1]))
