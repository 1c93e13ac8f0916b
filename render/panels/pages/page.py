"""A page first asks its questions, and then draws the answers as far as they have come.

class StepsPage(Page):
    def ask(self, questions):
        self._answer = questions.about_episodes("steps", counting_steps)

    def draw(self, canvas, box):
        body = widgets.panel(canvas, box)
        if steps := self.result(canvas, body, self._answer):
            canvas.text(f"It took {steps} steps.", body)
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from render.board.annotations import Annotations
from render.commands.debugger import Debugger
from render.commands.navigator import Navigator
from render.commands.touch import Touch
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import TITLE
from render.drawing.theme import Color
from render.drawing.widgets import Button
from render.panels.pages import parts
from render.state.player import Player
from render.state.questions import Answer, Questions
from render.state.view import View
from render.worlds.colors import agent_colors
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.support.slicing import Result


@dataclass
class Page(ABC):
    """A page is made anew for each frame. Its commands are only for clicks to call."""

    pauses: ClassVar[bool] = True  # Turning to the page stops the run.

    player: Player
    view: View
    navigator: Navigator
    debugger: Debugger
    touch: Touch

    @abstractmethod
    def ask(self, questions: Questions) -> None:
        """Ask the page's questions, and keep the answers for `draw`."""

    @abstractmethod
    def draw(self, canvas: Canvas, box: Box) -> Annotations | None:
        """Draw the page, and return anything that is to be shown on the board."""

    @property
    def timeline(self) -> Timeline:
        return self.player.run.timeline

    @property
    def simulation(self) -> Simulation:
        return self.player.run.simulation

    def color(self, canvas: Canvas, agent: int) -> Color:
        return agent_colors(canvas.theme, self.simulation)[agent]

    def draw_heading(self, canvas: Canvas, row: Box, agent: int, *titles: str) -> None:
        """Draw an agent's badge, and the first title that fits."""
        mark, row = row.cut_left(20, 8)
        widgets.badge(canvas, mark.center, 20, agent, self.color(canvas, agent))
        canvas.text_or_hint(canvas.first_that_fits(titles, row, TITLE), row, TITLE)

    def result(self, canvas: Canvas, box: Box, answer: Answer[Result]) -> Result | None:
        """Return an answer's result. Until there is one, draw its progress or problem instead."""
        if answer.result is not None:
            if answer.job and self.player.at_rest:  # A newer result is on its way.
                line = Box(box.x, box.y - 3, box.width, 2)
                widgets.meter(canvas, line, answer.job.progress)
        elif answer.job and not answer.on_hold:
            parts.draw_progress(canvas, box, "Replaying", answer.job.progress)
        elif job := self.player.job:
            parts.draw_progress(canvas, box, job.label, job.progress)
        elif answer.cancelled:
            again = Button("Ask again", hint="You cancelled this", action=self.debugger.ask_again)
            widgets.button(canvas, Box.around(box.center, 110, parts.BUTTONS), again)
        else:
            parts.draw_note(canvas, box, answer.problem or "Pause, and the answer appears.")
        return answer.result
