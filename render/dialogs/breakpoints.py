"""This dialog sets breakpoints: the conditions at which playing and training stop."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from render.commands.table import command_button
from render.dialogs.base import Dialog
from render.dialogs.text_field import TextField
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, FIGURES, SMALL
from render.drawing.widgets import Button
from render.state.player import Player
from sim.engine.layout import agent_label
from sim.engine.watches import CELL_ENTERED
from sim.history.breakpoints import Breakpoint, StopCondition, conditions
from sim.inspection.replays.budget import agents_on_show

_ROW = 32
_MOST_ROWS = 15
_BELOW_THE_ROWS = 104
_LONGEST_VALUE = 15


class BreakpointsDialog(Dialog):
    title = "Stop when"
    command = "breakpoints"

    def __init__(
        self, player: Player, find_worst: Callable[[list[int]], None], chosen: int = 0
    ) -> None:
        """Of a crowd, it offers to watch only the `chosen` agent, and one that is being watched."""
        self._player, self._scenario = player, player.run.simulation.scenario
        self._find_worst_of, self._chosen = find_worst, chosen
        self._conditions = list(conditions(self._scenario.world).values())
        self._values = {each.name: self._usual_value(each) for each in self._conditions}
        self._values |= {each.condition.name: each.value_text for each in self._player.breakpoints}
        self._agent = next((each.agent for each in self._player.breakpoints), None)
        watched = [] if self._agent is None else [self._agent]
        self._offered = sorted({*agents_on_show(player.run.simulation, chosen), *watched})
        self._editing: StopCondition | None = None
        self._columns = min(math.ceil(len(self._conditions) / _MOST_ROWS), 3)
        self._rows = math.ceil(len(self._conditions) / self._columns)
        self.size = min(560 * self._columns, 1260), _ROW * min(self._rows, _MOST_ROWS) + 218

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(26, 8)
        agents = {agent_label(agent): agent for agent in self._offered}
        choices = widgets.choices({"any agent": None, **agents}, self._agent, self._watch)
        canvas.text("Watch", widgets.tabs(canvas, row, choices), BODY, canvas.theme.muted)
        grid, box = box.cut_top(box.height - _BELOW_THE_ROWS)
        slots = (row for each in grid.columns(self._columns, 8) for row in each.rows(self._rows))
        for condition, row in zip(self._conditions, slots, strict=False):
            self._draw_condition(canvas, row, condition)
        row, box = box.cut_bottom(widgets.BUTTON_HEIGHT, 8)
        search = Button("Find the worst choice", action=self._find_worst)
        row = widgets.button_row(canvas, row, [search])
        words = "where what it believed and what really follows differ most"
        canvas.text(words, row.inset(4, 0), SMALL, canvas.theme.muted)
        row, box = box.cut_bottom(widgets.BUTTON_HEIGHT, 6)
        searches = [command_button("find-previous"), command_button("find-next")]
        widgets.button_row(canvas, row, searches)
        note = "Playing and training stop on the very step. Or search from here:"
        canvas.text(note, box.cut_bottom(20)[0], SMALL, canvas.theme.muted)

    def takes(self, key: str, typed: str) -> bool:
        if not self.field:
            return super().takes(key, typed)
        if key == "Esc":
            self._editing = self.field = None
        elif key in ("Enter", "Tab"):
            self._commit()
        else:
            return self.field.takes(key) or not key.startswith("Ctrl+")
        return True

    def _draw_condition(self, canvas: Canvas, row: Box, condition: StopCondition) -> None:
        theme = canvas.theme
        on = any(each.condition == condition for each in self._player.breakpoints)
        widgets.list_row(canvas, row, "", partial(self._switch, condition, not on))
        mark, row = row.inset(6, 0).cut_left(18, 10)
        fill = theme.accent if on else theme.background
        canvas.rect(Box.around(mark.center, 18, 18), fill, 4, theme.line)
        if on:
            canvas.shape(shapes.tick, mark.center, 18, theme.on_color)
        before, has_value, after = condition.words.partition("{}")
        if condition.of_an_agent:
            before = f"{'an agent' if self._agent is None else agent_label(self._agent)} {before}"
        row = row.cut_left(canvas.text(before, row).width, 4)[1]
        if has_value:
            width = 130 if self._columns < 3 else 70
            field, row = row.inset(0, 3 if row.height > 24 else 1).cut_left(width, 4)
            if self.field and condition is self._editing:
                self.field.draw(canvas, field, self._values[condition.name])
            else:
                canvas.rect(field, theme.background, 5, theme.line)
                canvas.text(self._values[condition.name], field.inset(7, 0), FIGURES)
            is_cell = condition.kind == CELL_ENTERED
            hint = "Row and column, from 0" if is_cell else "Click, type, and press Enter"
            widgets.hotspot(canvas, field, hint, partial(self._edit, condition))
            canvas.text(after, row)

    def _usual_value(self, condition: StopCondition) -> str:
        if condition.kind == CELL_ENTERED:
            layout = self._player.run.simulation.world.layout
            row, column = (layout.goals or layout.starts)[0]
            return f"{row},{column}"
        number = condition.number
        return number.show(number.default_in(self._scenario.world_name)) if number else ""

    def _switch(self, condition: StopCondition, on: bool) -> None:
        self._commit()
        kept = [each for each in self._player.breakpoints if each.condition != condition]
        if on:
            kept.append(self._parse(condition, self._values[condition.name]))
        self._player.breakpoints = kept

    def _parse(self, condition: StopCondition, value: str) -> Breakpoint:
        parsed = Breakpoint.parse(f"{condition.name}={value}", self._scenario)
        return replace(parsed, agent=self._agent)

    def _edit(self, condition: StopCondition) -> None:
        self._commit()
        self._editing, self.field = condition, TextField(longest=_LONGEST_VALUE)

    def _commit(self) -> None:
        """Use the typed value, if it is valid. If nothing was typed, keep the old value."""
        if self.field and (condition := self._editing):
            value = self.field.words or self._values[condition.name]
            self._values[condition.name] = self._parse(condition, value).value_text
            self._editing = self.field = None
            self._switch(condition, True)

    def _find_worst(self) -> None:
        self.closed = True
        simulation, agent = self._player.run.simulation, self._agent
        if agent is not None and agent < len(simulation.agents):
            self._find_worst_of([agent])
        else:
            self._find_worst_of(agents_on_show(simulation, self._chosen))

    def _watch(self, agent: int | None) -> None:
        self._agent = agent
        self._player.breakpoints = [replace(each, agent=agent) for each in self._player.breakpoints]
