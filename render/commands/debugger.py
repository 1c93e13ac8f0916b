"""These commands turn to one of Debug's pages, or take the run to what a page has found."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from render.board.geometry import Geometry
from render.commands.group import CommandGroup
from render.commands.navigator import Navigator
from render.state import view as views
from render.state.notices import Prompt
from render.state.questions import Questions, chosen_episodes
from render.state.tracked_value import TrackedValue
from sim.engine.layout import agent_label
from sim.history.playhead import Log
from sim.history.timeline import Timeline
from sim.inspection.questions import searches
from sim.inspection.questions.habits import EpisodeKind, finding_episode
from sim.inspection.questions.no_return import NoReturn, finding_no_return
from sim.inspection.questions.provenance import finding_last_write
from sim.inspection.replays.rescuers import Rescuers
from sim.inspection.replays.stretches import latest_episodes
from sim.inspection.wording import episode_range, figure
from sim.running.simulation import Simulation
from sim.support.errors import UserError, quoted
from sim.support.slicing import Job

_CLOSE_CELL = 26  # In cells of this size, the board's labels have room.
_EPISODES = re.compile(r"\s*([0-9]+)(?:(?:\s*(?:to|-|–)\s*|\s+)([0-9]+))?\s*")


class WorstChoices(NamedTuple):
    """These are the choices that a search found, the worst first."""

    log: Log
    episodes: tuple[int, int]
    found: Sequence[searches.Misjudgement | searches.CostlyChoice]
    for_others: bool  # They are the costliest for the others, and not the worst judged.


class _Doom(NamedTuple):
    timeline: Timeline
    log: Log
    agent: int
    found: NoReturn


@dataclass
class Debugger(CommandGroup):
    _questions: Questions
    _navigator: Navigator
    worst_choices: WorstChoices | None = None
    _doom: _Doom | None = None
    _rescuers: Rescuers = field(default_factory=Rescuers)

    # Pages

    def show_page(self, page: str, *, pause: bool = False) -> None:
        view = self._view
        view.layout, view.page, view.tracked, view.scroll.first_row = views.DEBUG, page, None, 0
        self._doom = None
        self.ask_again()
        if page != views.STEP:
            self._player.settle()
        if pause:
            self._player.halt()

    def ask_again(self) -> None:
        self._questions.resume()

    def show_life(self, tracked: TrackedValue) -> None:
        self._player.refuse_during_outcome()
        self.show_page(views.LIFE, pause=True)
        self._view.tracked = tracked

    def life_of(self, find: Callable[[Simulation, int], TrackedValue]) -> Callable[[], None]:
        """Return the click on a number in the inspector, which `find` looks up when needed."""

        def moment() -> object:
            timeline = self._run.timeline
            return timeline.simulation, timeline.step, timeline.log, self._view.agent

        def click() -> None:
            self._player.refuse_during_outcome()
            if moment() == drawn:  # An event just before the click may have moved the run on.
                self.show_life(find(self._run.simulation, self._view.agent))

        drawn = moment()
        return click

    def show_settings(self) -> None:
        self.show_page(views.STEP)
        self._view.tab = views.SETTINGS

    # Agents

    def next_agent(self, by: int) -> None:
        self._turn_to((self._view.agent + by) % len(self._run.simulation.agents))

    def type_agent(self) -> None:
        def accept(typed: str) -> None:
            self._turn_to(self._run.simulation.scenario.agent_index(typed))

        help = f"Its letter, or its number from 0 to {len(self._run.simulation.agents) - 1}."
        self._notices.prompt = Prompt("Agent to inspect", str(self._view.agent), help, accept)

    def _turn_to(self, agent: int) -> None:
        """Choose an agent. On a zoomed board it may be out of view, so the camera goes to it."""
        self._navigator.pick(agent)
        self._view.camera.follows |= self._view.camera.zoom > 1

    def look_closely(self, geometry: Geometry) -> None:
        """Zoom in on the chosen agent and follow it, or else show the whole map again."""
        camera = self._view.camera
        camera.follows = not camera.follows
        if camera.follows:
            geometry.zoom_to(_CLOSE_CELL)
        else:
            camera.zoom = 1.0

    # Episodes

    def type_episodes(self) -> None:
        first, last = chosen_episodes(self._run.timeline, self._view.episodes)
        now, help = f"{first} to {last}", "The first and the last, or just one."
        self._notices.prompt = Prompt("Episodes to look at", now, help, self._choose_episodes)

    def _choose_episodes(self, typed: str) -> None:
        most = self._run.timeline.furthest_simulation.episode
        found = _EPISODES.fullmatch(typed.replace(",", ""))
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= most:
            wanted = f"episodes from 1 to {most:,}, as in “1 to {most}”"
            raise UserError(f"Give {wanted}, not {quoted(typed)}.")
        self._view.episodes = first, last

    def play_episode(self, kind: EpisodeKind) -> None:
        """Find a typical, the best or the worst of the recent episodes, and play it."""
        run = self._run

        def playing() -> Job[None]:
            episode = yield from finding_episode(run.timeline, kind)
            yield from run.seeking(episode.first_step)
            self._view.steering = False
            self._player.play_to(episode.last_step)
            unedited, end = self._notices.until_edited(), run.timeline.end
            self._notices.say(str(episode), is_true=lambda: unedited() and run.timeline.end == end)

        self._player.jump("Seeking", playing())

    # The worst choices

    def find_worst_choice(self, agents: list[int] | None = None) -> None:
        """Go to the recent choice in which belief and fact differ most."""
        self._player.jump("Searching", self._finding_worst(agents or [self._view.agent], False))

    def find_costliest_choice(self) -> None:
        """Go to the recent choice that costs the other agents most."""
        if len(self._run.simulation.agents) == 1:
            raise UserError("There are no others in this run. Add an agent to the map.")
        self._player.jump("Searching", self._finding_worst([self._view.agent], True))

    def go_to_worst_choice(self, choices: WorstChoices, rank: int) -> None:
        self._player.jump("Seeking", self._going_to_choice(choices, rank % len(choices.found)))

    def _finding_worst(self, agents: list[int], for_others: bool) -> Job[None]:
        timeline = self._run.timeline
        if timeline.step <= timeline.start:
            raise UserError("No choice has been made yet. Play or train first.")
        span = latest_episodes(timeline.simulation, searches.SEARCHED_EPISODES)
        search = searches.finding_costly_choices if for_others else searches.finding_misjudgements
        if found := (yield from search(timeline, agents, span)):
            yield from self._going_to_choice(WorstChoices(timeline.log, span, found, for_others), 0)
            return
        what = "clearly costs the others" if for_others else "made any difference"
        who = f" of {agent_label(agents[0])}'s" if len(agents) == 1 else ""
        words = f"In {episode_range(*span)}, no choice{who} was found that {what}."
        in_crowd = timeline.simulation.scenario.is_crowd
        self._notices.say(f"{words} {searches.FEW_TRIED}" if in_crowd else words)

    def _going_to_choice(self, choices: WorstChoices, rank: int) -> Job[None]:
        yield from self._judging_at(choices.found[rank].step, choices.found[rank].agent)
        self.worst_choices = choices

    def _judging_at(self, step: int, agent: int) -> Job[None]:
        yield from self._run.seeking(step)
        self._navigator.pick(agent)
        view, self._doom = self._view, None
        view.layout, view.page, view.tracked = views.DEBUG, views.RIGHT, None

    # The point of no return

    def find_no_return(self) -> None:
        """Go to the step after which even a better learner could not save the agent's episode."""
        self._player.jump("Rescuing", self._finding_no_return(self._view.agent))

    @property
    def no_return(self) -> NoReturn | None:
        """Return the last answer, while its agent and its episode are on show."""
        timeline, doom = self._run.timeline, self._doom
        if not doom or doom[:3] != (timeline, timeline.log, self._view.agent):
            return None
        found = doom.found
        return found if found.outlooks[0].step < timeline.step <= found.last_step else None

    def take_over(self, other: "Debugger") -> None:
        """Keep the point of no return that another session has found in the same run."""
        if found := other.no_return:
            self._doom = _Doom(self._run.timeline, self._run.timeline.log, self._view.agent, found)

    def _finding_no_return(self, agent: int) -> Job[None]:
        timeline = self._run.timeline
        found = yield from finding_no_return(timeline, agent, self._rescuers)
        step = found.step or max(timeline.step, found.outlooks[0].step + 1)
        yield from self._judging_at(step, agent)
        self._doom = _Doom(timeline, timeline.log, agent, found)

    # Where a value came from

    def go_to_reward(self, tracked: TrackedValue) -> None:
        """Follow a value back, and go to the update in which the reward behind it was paid."""
        self._player.jump("Following", self._going_to_reward(tracked))

    def go_to_last_update(self, tracked: TrackedValue) -> None:
        """Go to the last update of a value before it was clicked, and show that update's sums."""
        self._player.jump("Seeking", self._going_to_last_update(tracked))

    def _going_to_reward(self, tracked: TrackedValue) -> Job[None]:
        chain = yield from tracked.following_back(self._run.timeline)
        self._view.page, self._view.tracked = views.LIFE, tracked
        if not chain.links:
            self._notices.say(chain.origin.value)
            return
        last = chain.links[-1]
        paid = f"Here {last.agent} got {figure(last.update.reward)} for “{last.action}”."
        yield from self._leaving_a_bookmark(last.step, f"{paid} {chain.origin.value}")

    def _going_to_last_update(self, tracked: TrackedValue) -> Job[None]:
        run, view, state = self._run, self._view, tracked.states[0]
        step = yield from finding_last_write(run.timeline, state, tracked.place, tracked.step)
        if step is None:
            self._notices.say("Nothing had written that value yet: it is the starting one.")
        elif step < run.timeline.start:
            when = f"at step {step:,}, before this run's history starts"
            self._notices.say(f"That value was written {when}.")
        else:
            yield from self._leaving_a_bookmark(step, "This update wrote it.")
            view.page, view.tab = views.STEP, views.WHY
            view.table = dict(state.readers(run.simulation)).get(tracked.agent)

    def _leaving_a_bookmark(self, step: int, words: str) -> Job[None]:
        """Go to a step, and put a bookmark on the step that is left so that it can be found."""
        run, left = self._run, self._run.timeline.step
        yield from run.seeking(step)
        run.timeline.bookmarks = {left: "", **run.timeline.bookmarks}
        words += " The step that you left has a bookmark."
        self._notices.say(words, is_true=lambda: run.timeline.step == step)
