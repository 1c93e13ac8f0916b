"""The questions that a `Run` answers. Asking changes nothing in it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Measures
from sim.history.replay import RECENT_EPISODES, latest_episodes
from sim.inspection import aliasing, browser, histories, provenance
from sim.inspection.episodes import (
    KINDS,
    Episode,
    EventCounts,
    Lane,
    counting_events,
    finding_episode,
    listing_events,
)
from sim.inspection.explanation import Explanation, explain
from sim.inspection.misjudgements import (
    SEARCHED_EPISODES,
    Misjudgement,
    Misjudgements,
    finding_misjudgements,
)
from sim.inspection.routes import Routes, following_routes
from sim.inspection.survey import survey
from sim.inspection.what_if import (
    USUAL_REPLAYS,
    Prospect,
    WhatIf,
    judging_coming_choice,
    judging_last_choice,
)
from sim.inspection.wording import Printed
from sim.plugins.built_in import WORLDS
from sim.running import outcomes
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import Setting
from sim.support.slicing import Job, Result, finish
from symbiolab.run_base import Agent, RunBase

Episodes: TypeAlias = int | tuple[int, int]  # how many of the latest, or the first and the last

_EPISODE = Setting("an episode's number, or a count of them,", "", 1, 1, 10**15)


class _Answers(dict[str, Result], Printed):
    """These are several answers by their names, which print as one."""

    def __init__(self, answers: Mapping[str, Result], text: str = "") -> None:
        super().__init__(answers)
        self._text = text

    def __str__(self) -> str:
        return self._text


class Questions(RunBase):
    def explain(self, agent: Agent) -> Explanation:
        """Return what the agent saw, chose and learned in the last step, to print or to read."""
        if found := explain(self._simulation, self._agent(agent)):
            return found
        raise UserError("there is no step to explain yet. Call step() first.")

    def values(self, agent: Agent) -> NDArray[np.float64]:
        """Return its values in each cell, as (rows, columns, tables, actions); −∞ if not legal."""
        return survey(self._simulation, self._agent(agent)).values

    def outcome(self) -> outcomes.Outcome:
        """Return what the run has come to, as `train --json` reports it."""
        return outcomes.outcome(self._simulation)

    def curve(self) -> Measures:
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

    def what_if(self, agent: Agent, replays: int = USUAL_REPLAYS) -> dict[str, Prospect]:
        """Return what each legal action of the coming step is believed to be worth, and really is.

        `mean`, from `low` to `high`, is the discounted mixed reward to the episode's end if the
        agent takes that action and all go on as they now behave, exploring but not learning.
        """
        job = judging_coming_choice(self._simulation, self._agent(agent), replays)
        found = self._finish(job)
        return _Answers(found.prospects, str(found))

    def was_it_right(self, agent: Agent, replays: int = USUAL_REPLAYS) -> WhatIf:
        """Return the same for the choice that it has just made, with a verdict."""
        return self._finish(judging_last_choice(self._timeline, self._agent(agent), replays))

    def value_history(self, agent: Agent, of: str | None = None) -> histories.ValueHistory:
        """Return how the values behind its last choice changed over the run.

        `of` may name one table, "tables" for the best value in each, "weights" for its strategy's,
        or a number that its learner keeps, such as "w".
        """
        subject = histories.subject_named(self._simulation, self._agent(agent), of)
        return self._finish(histories.tracing(self._timeline, subject))

    def follow_value(
        self, agent: Agent, action: str | None = None, table: str | None = None
    ) -> provenance.Chain:
        """Follow a value of its last choice back, update by update, to the reward that paid."""
        number = None if action is None else self._action(action)
        job = provenance.following_choice(self._timeline, self._agent(agent), table, number)
        return self._finish(job)

    def where_else(
        self,
        agent: Agent,
        action: str | None = None,
        table: str | None = None,
        episodes: Episodes | None = None,
    ) -> aliasing.Meetings:
        """Return the cells in which it met the state of its last choice, and its worth in each."""
        number = None if action is None else self._action(action)
        span = None if episodes is None else self._episodes(episodes)
        job = aliasing.meeting_choice(self._timeline, self._agent(agent), table, number, span)
        return self._finish(job)

    # About habits

    def misjudgements(
        self, agent: Agent | None = None, episodes: Episodes = SEARCHED_EPISODES
    ) -> list[Misjudgement]:
        """Return the choices where belief and fact differ most, the widest gap first."""
        agents, span = list(self._agents(agent)), self._episodes(episodes)
        return Misjudgements(self._finish(finding_misjudgements(self._timeline, agents, span)))

    def routes(self, agent: Agent, episodes: Episodes = RECENT_EPISODES) -> Routes:
        """Return where the agent really went, as counts of its moves from cell to cell."""
        index, span = self._agent(agent), self._episodes(episodes)
        return self._finish(following_routes(self._timeline, span))[index]

    def events(self, agent: Agent) -> Lane:
        """Return what happened to the agent in the episode on show."""
        index = self._agent(agent)
        return self._finish(listing_events(self._timeline))[index]

    def event_counts(self, agent: Agent, episodes: Episodes = RECENT_EPISODES) -> EventCounts:
        """Return how often each event befell the agent, and when it last did."""
        index, span = self._agent(agent), self._episodes(episodes)
        return self._finish(counting_events(self._timeline, index, span))

    def find_episode(self, kind: str = "typical") -> Episode:
        """Return the "typical", "best" or "worst" of the latest episodes, with its steps."""
        known: Any = known_name("kind of episode", kind, KINDS)
        return self._finish(finding_episode(self._timeline, known))

    def decisions(self, agent: Agent, episodes: Episodes = RECENT_EPISODES) -> browser.Decisions:
        """Return each of its tables' share of its decisions."""
        index, span = self._agent(agent), self._episodes(episodes)
        return self._finish(browser.counting_decisions(self._timeline, index, span))

    def tables(
        self, agent: Agent, by: str = "visits", count: int = browser.USUAL_STATES
    ) -> dict[str, browser.Page]:
        """Return each of its tables' first states in words, by "visits" or by "value"."""
        simulation, index = self._simulation, self._agent(agent)
        order: Any = known_name("order", by, browser.ORDERS)
        pages = {
            name: self._finish(browser.browsing(simulation, index, name, order, count))
            for name in browser.table_names(simulation, index)
        }
        return _Answers(pages, "\n\n".join(map(str, pages.values())))

    def _finish(self, job: Job[Result]) -> Result:
        return finish(job)

    def _episodes(self, given: Episodes) -> tuple[int, int]:
        if not isinstance(given, tuple | list):
            return latest_episodes(self._simulation, int(_EPISODE.parse(given)))
        if len(given) != 2:
            raise UserError(f"episodes are a count, or (first, last), not {quoted(given)}.")
        return int(_EPISODE.parse(given[0])), int(_EPISODE.parse(given[1]))
