"""These commands play a run, move through its history, and choose what to look at."""

from render.commands.group import CommandGroup
from render.state import view as views
from sim.engine.layout import NONE, agent_label
from sim.history.branches import Branch
from sim.history.breakpoints import to_watches
from sim.history.timeline import Timeline
from sim.inspection.questions.finishing import finding_last_choice
from sim.inspection.wording import listed
from sim.running.simulation import FOREVER
from sim.support.errors import UserError
from sim.support.slicing import Job, finish
from sim.worlds.contract.mapless import require_map

_LAST_CHOICE_SECONDS = 60


class Navigator(CommandGroup):
    # Playing

    def toggle_play(self) -> None:
        player = self._player
        if player.outcome_over:
            player.settle()
            player.play()
        elif not player.at_rest:
            player.halt()
        else:
            self._view.steering = False
            player.play()

    def toggle_outcome(self) -> None:
        player, self._view.steering = self._player, False
        player.drop_job()
        if player.outcomes and not player.outcome_over:
            player.settle()
        else:
            player.show_outcome()

    # Moving through time

    def seek(self, step: int) -> None:
        self._player.jump("Seeking", self._run.seeking(step))

    def seek_episode(self, episode: int) -> None:
        """Go to an episode's last step, where its result can be seen."""
        job = self._run.seeking(FOREVER if episode > 0 else 0, max(episode, 1))
        self._player.jump("Seeking", job)

    def step_back(self) -> None:
        if self._player.outcomes:
            self._player.step_back_in_outcome()
        else:
            self.seek(self._run.timeline.step - 1)

    def search(self, *, forward: bool) -> None:
        """Go to the next step at which a breakpoint holds, or back to the last such step."""
        run, player = self._run, self._player
        if not player.breakpoints:
            raise UserError("There is no breakpoint to search for. Press B and pick one.")

        def searching() -> Job[None]:
            watches = to_watches(player.breakpoints)
            if forward:
                yield from run.searching_forward(watches)
            elif not (yield from run.searching_back(watches)):
                self._notices.say(f"No breakpoint held before step {run.timeline.step:,}.")
                return
            player.stop_at_breakpoint()

        player.jump("Searching", searching())

    # Branches

    def undo(self, *, redo: bool = False) -> None:
        self._player.jump("Undoing", self._leaving_branch(self._run.undoing(redo=redo)))

    def switch_branch(self, branch: Branch, step: int) -> None:
        self._player.jump("Switching", self._leaving_branch(self._run.switching(branch, step)))

    def delete_branch(self, branch: Branch) -> None:
        self._player.drop_job()
        self._run.delete(branch)
        self._notices.offer_undo("The branch is deleted. Undo brings it back.")

    def _leaving_branch(self, job: Job[None]) -> Job[None]:
        left = self._run.timeline.log
        yield from job
        self._view.last_steer = None

        def is_kept() -> bool:
            return any(each.log is left for each in self._run.branches)

        if is_kept():
            words = "The future that you left is kept as a branch."
            self._notices.say(words, command="branches", is_true=is_kept)

    # Bookmarks

    def toggle_bookmark(self) -> None:
        timeline = self._run.timeline
        step, caption = timeline.step, timeline.bookmarks.get(timeline.step)
        timeline.toggle_bookmark()
        if caption:
            self._notices.offer_undo("The bookmark is cleared. Undo brings back its caption.")
        elif caption is None:
            words = f"Step {step:,} has a bookmark, for the run's film."
            self._notices.say(
                words, "caption-last", is_true=lambda: timeline.bookmarks.get(step) == ""
            )

    def bookmark_before(self, step: int) -> int:
        """Return the last bookmark before a step. If there is none, return the last of all."""
        marks = sorted(self._run.timeline.bookmarks)
        if not marks:
            raise UserError("There is no bookmark yet. Press K to set one.")
        return max((mark for mark in marks if mark < step), default=marks[-1])

    def previous_bookmark(self) -> None:
        self.seek(self.bookmark_before(self._run.timeline.step))

    # Choosing what to look at

    def zoom_timeline(self, notches: float, anchor: int | None = None) -> None:
        """Zoom the timeline about the step `anchor`, or else about the present."""
        timeline = self._run.timeline
        anchor = timeline.step if anchor is None else anchor
        self._view.timeline.zoom(timeline, self._view.timeline_end(self._run), notches, anchor)

    def pick(self, agent: int) -> None:
        """Choose the agent to inspect."""
        view, agent = self._view, min(agent, len(self._run.simulation.agents) - 1)
        if agent != view.agent:
            view.tracked = None
        view.agent, view.table = agent, None

    def inspect(self, agent: int) -> None:
        """Pause on an agent in Debug. If it has finished, go back to its last real choice."""
        player, view = self._player, self._view
        view.layout = views.DEBUG
        self.pick(agent)
        if view.steering or view.touching or player.training or player.job:
            return
        if player.outcomes:
            player.pause()
            self._inspect_in_outcome(view.agent)
        else:
            stopped_by = player.stopped_by
            player.jump("Seeking", self._going_to_last_choice(view.agent, stopped_by))

    def _going_to_last_choice(self, agent: int, stopped_by: str) -> Job[None]:
        if step := (yield from finding_last_choice(self._run.timeline, agent)):
            yield from self._run.seeking(step)
            self._announce_last_choice(agent)
        else:
            self._player.stopped_by = stopped_by

    def _inspect_in_outcome(self, agent: int) -> None:
        """Do the same in the outcome episode, which has no history and so is played again."""
        player, reached = self._player, self._player.shown().world.episode_step
        outcome = Timeline(self._run.simulation.outcome_copy())
        outcome.advance(reached)
        if step := finish(finding_last_choice(outcome, agent)):
            player.show_outcome()
            for _ in range(step - outcome.start):
                player.step()
            player.playing, player.phase = False, 1.0
            self._announce_last_choice(agent)

    def _announce_last_choice(self, agent: int) -> None:
        player, view, shown = self._player, self._view, self._player.shown()
        world, step, unedited = shown.world, shown.step, self._notices.until_edited()
        events = [each for each in world.happened(shown.agents[agent]) if each in world.events]
        words = f"Back at step {world.episode_step:,}, {agent_label(agent)}'s last real choice"
        self._notices.say(
            f"{words}: it {listed(each.words for each in events)}." if events else f"{words}.",
            "no-return" if shown.agents[agent].goal == NONE and not player.outcomes else "",
            seconds=_LAST_CHOICE_SECONDS,
            is_true=lambda: (player.shown().step, view.agent) == (step, agent) and unedited(),
        )

    def next_target(self) -> None:
        """Make edits go to each agent in turn, and then to all of them again."""
        view = self._view
        if self._run.simulation.scenario.is_crowd:  # It has too many to go through.
            view.edits_one_agent = not view.edits_one_agent
            return
        agent = view.agent + 1 if view.edits_one_agent else 0
        view.edits_one_agent = agent < len(self._run.simulation.agents)
        if view.edits_one_agent:
            self.pick(agent)

    def next_overlay(self) -> None:
        require_map(self._run.simulation.world, "draw on")
        view = self._view
        view.page = views.STEP  # The other pages draw on the board themselves.
        tables = int(self._run.simulation.learner_state(view.agent).table_count)
        modes: list[tuple[str, int | None]] = [(name, None) for name in views.OVERLAYS]
        if tables > 1:  # Each table's values follow those that the agent acts on.
            modes[2:2] = [(views.VALUES, table) for table in range(tables)]
        now = view.overlay, view.table
        place = modes.index(now if now in modes else (view.overlay, None))
        view.overlay, view.table = modes[(place + 1) % len(modes)]

    def next_tab(self) -> None:
        """Show the inspector or, if it is on show, turn to its next tab."""
        view, tabs = self._view, self._view.tabs(self._run)
        if view.is_presentation or view.page != views.STEP:
            view.layout, view.page = views.DEBUG, views.STEP
        else:
            place = tabs.index(view.tab) if view.tab in tabs else 0
            view.tab = tabs[(place + 1) % len(tabs)]
