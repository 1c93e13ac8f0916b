"""Two pages show a learned value's life. This is what they share: the title, plot and places."""

from functools import partial

from render.board.annotations import Annotations
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.panels.pages import parts
from render.panels.pages.life_plot import draw_life_plot
from render.panels.pages.page import Page
from render.state.questions import Answer, Questions, episodes_on_this_map, within_this_map
from render.state.tracked_value import WEIGHTS, TrackedValue
from sim.engine.layout import agent_label
from sim.inspection.questions.aliasing import Aliasing, cell_name, finding_aliasing, usual_episodes
from sim.inspection.questions.value_history import Subject, ValueHistory, recording_history
from sim.inspection.wording import episode_range, figure

LEAST_PLOT = 76


class ValuePage(Page):
    tracked: TrackedValue
    subject: Subject
    history: Answer[ValueHistory]
    meetings: Answer[Aliasing] | None = None  # the cells where the agent meets the same state

    def ask_where_else(self, questions: Questions) -> None:
        timeline, tracked = self.timeline, self.tracked
        if not tracked.is_one_entry:
            return
        # The episodes run up to the run's end, so following a value back keeps the same answer.
        ends_here = episodes_on_this_map(timeline)[1] == timeline.furthest_simulation.episode
        latest = timeline.furthest_simulation if ends_here else timeline.simulation
        span = within_this_map(timeline, usual_episodes(latest))
        topic = state, action, cell = tracked.states[0], tracked.place, tracked.cell
        question = partial(finding_aliasing, timeline, state, action, span, cell)
        self.meetings = questions.about_the_run("where", question, topic, span)

    def ask_history(self, questions: Questions) -> None:
        tracked = self.tracked
        topic = tracked.agent, tracked.states, tracked.field, self.subject.names
        question = partial(recording_history, self.timeline, self.subject)
        self.history = questions.about_the_run("life", question, topic, self.timeline.end)

    @property
    def name(self) -> str:
        return self.tracked.name(self.simulation, self.subject)

    @property
    def value(self) -> float:
        return self.tracked.value(self.simulation, self.subject)

    def draw_title(self, canvas: Canvas, row: Box) -> None:
        name, value, field = self.name, figure(self.value), self.tracked.field
        if field == WEIGHTS:
            titles = f"How its weight on {name} came to be {value}", f"Weight on {name}: {value}"
        elif field:
            name = name if name.startswith(field) else f"{field} of {name}"
            titles = f"How {name} came to be {value}", f"{name}: {value}"
        else:
            titles = f"How “{name}” came to be worth {value}", f"“{name}”: {value}"
        canvas.regions.append(Region(row, self.subject.title))
        parts.draw_title(canvas, row, self.tracked.agent, *titles)

    def draw_plot(self, canvas: Canvas, box: Box) -> None:
        def choose(name: str) -> None:
            self.view.tracked = self.tracked.rival(self.simulation, self.subject, name)

        def seek(time: int, by_episode: bool) -> None:
            self.debugger.show_life(self.tracked)  # or the page would turn to that step's value
            (self.navigator.seek_episode if by_episode else self.navigator.seek)(time)

        if history := self.result(canvas, box, self.history):
            now, color = self.simulation, canvas.theme.agents[self.view.agent]
            draw_life_plot(
                canvas, box, history, self.name, color, self.subject.best_is, now, choose, seek
            )

    def describe_meetings(self, meetings: Aliasing) -> tuple[str, str]:
        """Return a headline and details on whether the state hides a difference that counts."""
        count, when = len(meetings.places), episode_range(*meetings.episodes)
        if meetings.contrast:
            world = self.simulation.scenario.world
            here, there = (cell_name(world, each.cell) for each in meetings.contrast)
            low, high = (figure(each.target or 0.0) for each in meetings.contrast)
            return (
                f"Its table “{meetings.table}” cannot tell {here} from {there}.",
                f"Steps from the one teach it {low}, and from the other {high}. {meetings.source}",
            )
        if count < 2:
            return "", f"It met this state in {'one cell only' if count else 'no cell'}, in {when}."
        return "", f"It met this state in {count:,} cells, with no clear gap in worth between them."

    def meetings_on_the_board(self) -> Annotations | None:
        if not (self.meetings and self.meetings.result):
            return None
        return Annotations(
            f"Where {agent_label(self.tracked.agent)} meets this same state",
            f"Brighter is more often, in {episode_range(*self.meetings.result.episodes)}",
            origin=self.tracked.cell,
            meetings=self.meetings.result,
        )
