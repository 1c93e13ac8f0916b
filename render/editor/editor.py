"""The editor shows a draft to paint on, and the tools for it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from render.board.board import draw_map
from render.board.geometry import Geometry
from render.commands.table import command_button, key_label
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.sprites import outline
from render.drawing.text import BODY, BOLD, SMALL, STRONG, Style
from render.drawing.widgets import Button
from render.editor.drawings import Drawing
from render.state.notices import Notices, Prompt
from render.state.undo import UNDO_KEYS
from render.state.view import Camera
from render.worlds.built_in import look_of
from sim.engine.layout import AGENT_NAMES
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import ChangeMap
from sim.running.edits.set_up import LONGEST_NAME
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario, lost_tables, with_map
from sim.scenarios.maps.draft import MapDraft
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import save_scenario
from sim.support.errors import UserError
from sim.worlds import maps
from sim.worlds.maps import Map, Position

_PAN = "pan"
_NAMES = {maps.FLOOR: "Erase", maps.WALL: "Wall"}
_TOOL = 42
_TOOLS_IN_A_ROW = 8
_BELOW_THE_PALETTE = 270


class Editor:
    def __init__(
        self,
        run: Comparison,
        notices: Notices,
        play_on: Callable[[ChangeMap], None],
        leave: Callable[[Timeline | None], None],
        new_path: Callable[[str], Path],
    ) -> None:
        """Edit a run's map.

        `play_on` takes the edit that puts the new map into the run. `leave` takes a new run to
        play, or None to go back to the old one.
        """
        self._run, self._notices = run, notices
        self._play_on, self._leave, self._new_path = play_on, leave, new_path
        scenario = run.simulation.scenario
        self.draft = MapDraft(scenario.world_plugin, scenario.map)
        self._look, self._legend = look_of(scenario.world_plugin.code), scenario.world.legend
        self._paints = _NAMES | {
            each.characters: each.name.capitalize()
            for each in self._legend
            if len(each.characters) == 1
        }
        self.tool = maps.WALL
        self._camera = Camera()
        self._safe = scenario.map  # the latest that is in a file or a run
        self._of_the_run = scenario.map  # as it was when the editor was last open
        self._name = ""
        self._last_cell: Position | None = None
        self._carried = ""  # the start or goal that the stroke moves, if any
        self._grabbed: Point = 0, 0
        self._losses_cache: tuple[object, int] = None, 0

    @property
    def drawing(self) -> Drawing:
        return Drawing(self.draft.world, self.draft.map)

    @property
    def unsaved_drawing(self) -> Drawing | None:
        return None if self.draft.map == self._safe else self.drawing

    def load(self, layout: Map) -> None:
        """Go on with a drawing that is in a file."""
        self.draft, self._safe = MapDraft(self.draft.world, layout), layout

    def follow_the_run(self) -> None:
        """Take the run's map if that has changed, as after an undo, and nothing would be lost."""
        layout = self._run.simulation.scenario.map
        if layout != self._of_the_run and not self.unsaved_drawing:
            self.load(layout)
            self._name = ""
        self._of_the_run = layout

    def clear(self) -> None:
        """Rub out all but the starts, and the things that are numbered or owned."""
        layout = self.draft.map
        marks = set(str(layout)) - {maps.FLOOR, "\n", *self.draft.unique}
        self.draft.paint([cell for each in marks for cell in layout.find(each)], maps.FLOOR)

    def ask_for_name(self) -> None:
        self._notices.prompt = Prompt(
            "The map's name",
            self._name or self._run.simulation.scenario.name,
            "The run and a saved scenario will go by it.",
            lambda typed: setattr(self, "_name", typed.strip()),
            LONGEST_NAME,
        )

    def takes(self, key: str) -> bool:
        actions: dict[str, Callable[[], None]] = {
            **{each: partial(self.draft.undo, redo=redo) for each, redo in UNDO_KEYS.items()},
            "Ctrl+S": self.save,
            "Enter": self.play,
            "E": self.play,
        }
        actions.get(key, lambda: None)()
        return key in actions

    def play(self, *, afresh: bool = False) -> None:
        simulation, layout = self._run.simulation, self._playable()
        scenario = simulation.scenario
        name = self._name or scenario.name
        if afresh:
            run = Timeline(Simulation(replace(self._scenario(), name=name), simulation.seed))
            self._leave(run)  # the drawing is still unsaved, so it gets a recovery copy
            return
        if (layout, name) != (scenario.map, scenario.name):
            self._play_on(ChangeMap.to(simulation, layout, self._name))
            self._safe = self._of_the_run = layout
        self._leave(None)

    def save(self) -> None:
        scenario = self._scenario()
        path = self._new_path(self._name)
        save_scenario(replace(scenario, name=self._name or path.stem), path)
        self._safe = scenario.map
        self._notices.say(f"Saved {path}")

    def draw(self, canvas: Canvas) -> None:
        canvas.surface.fill(canvas.theme.background)
        header, box = canvas.box.inset(widgets.PADDING, 10).cut_top(30, 10)
        buttons = [
            Button("Name", hint="Give the map a name", action=self.ask_for_name),
            Button("Clear", hint="Rub out the walls and all loose things", action=self.clear),
            Button("Undo", key_label("Ctrl+Z"), action=self.draft.undo),
            Button("Redo", key_label("Ctrl+Y"), action=partial(self.draft.undo, redo=True)),
            Button("Save scenario", key_label("Ctrl+S"), action=self.save),
            command_button("escape", "Back to the run"),
        ]
        header = widgets.button_row(canvas, header, buttons, from_right=True)
        subject = (
            f"“{self._name}”" if self._name else f"the map of the {self.draft.world.name} world"
        )
        canvas.text(f"Editing {subject}", header, Style(17, BOLD))
        tools, board = box.cut_right(420, widgets.GAP)
        self._draw_board(canvas, widgets.panel(canvas, board).inset(0, 6))
        self._draw_tools(canvas, widgets.panel(canvas, tools).inset(0, 4))

    def _draw_board(self, canvas: Canvas, box: Box) -> None:
        geometry = Geometry(box, self.draft.map, self._camera, canvas.scale)

        def draw() -> None:
            draw_map(canvas, geometry, self._look)

        canvas.layer("draft", (self.draft.map, geometry.whole), geometry.window, draw)
        if canvas.hovering(geometry.window) and (
            cell := canvas.pointer and geometry.cell_under(canvas.pointer)
        ):
            canvas.shape(outline, geometry.center(*cell), geometry.size, canvas.theme.text)
        canvas.regions.append(
            Region(geometry.window, drag=partial(self._drag, geometry), wheel=geometry.zoom)
        )

    def _drag(self, geometry: Geometry, point: Point, continuing: bool) -> None:
        if self.tool == _PAN:
            self._grabbed = self._grabbed if continuing else geometry.whole.fractions(point)
            geometry.pan(self._grabbed, point)
            return
        cell, last = geometry.cell_under(point), self._last_cell if continuing else None
        if cell and not (cell[0] < self.draft.map.height and cell[1] < self.draft.map.width):
            cell = None  # the map has shrunk since it was drawn
        self._last_cell = cell
        under = self.draft.map.rows[cell[0]][cell[1]] if cell else maps.FLOOR
        if not continuing:
            self.draft.paint([], maps.FLOOR)  # begins a stroke, even off the map
            grabs = under in self.draft.unique and self.tool != maps.FLOOR
            self._carried = under if grabs else self.tool if self.tool in self.draft.unique else ""
        if cell and not self._carried:
            self.draft.paint(_between(last or cell, cell), self.tool, continuing=True)
        elif cell and under not in self.draft.unique:
            self.draft.paint([cell], self._carried, continuing=True)

    def _tool_groups(self) -> dict[str, str]:
        draft = self.draft
        groups = {"Paint": "".join(self._paints), "Starts": AGENT_NAMES[: draft.agent_count]}
        for thing in self._legend:
            if len(marks := thing.characters) > 1:
                placed = (count for count, mark in enumerate(marks, 1) if draft.map.find(mark))
                least = draft.agent_count if thing is draft.numbered else 0
                count = draft.agent_count if thing.owned else max([least, *placed]) + 1
                groups[thing.many.capitalize()] = marks[:count]
        return groups

    def _draw_palette(self, canvas: Canvas, box: Box) -> Box:
        """Draw the tools, smaller where a world has many, and return the room below them."""
        groups = self._tool_groups()
        rows = sum(math.ceil(len(tools) / _TOOLS_IN_A_ROW) for tools in groups.values())
        side = max(min(_TOOL, (box.height - _BELOW_THE_PALETTE - 30 * len(groups)) / rows - 6), 14)
        across = int((box.width + 6) // (side + 6))
        for title, tools in groups.items():
            label, box = box.cut_top(20, 4)
            if title == "Paint":
                pan = [self._tool_button(_PAN, "Pan")]
                label = widgets.button_row(canvas, label.inset(0, -2), pan, from_right=True)
                name = self._paints.get(self.tool, "")
                canvas.text(name, label.cut_left(48)[1], BODY, canvas.theme.muted)
            canvas.text(title, label, STRONG)
            for first in range(0, len(tools), across):
                row, box = box.cut_top(side, 6)
                for tool in tools[first : first + across]:
                    slot, row = row.cut_left(side, 6)
                    widgets.button(canvas, slot, self._tool_button(tool, ""))
                    picture = Geometry(slot.inset(side / 8.4), Map((tool,)), Camera(), canvas.scale)
                    draw = partial(draw_map, canvas, picture, self._look)
                    canvas.layer(("tool", tool), None, picture.window, draw)
            box = box.cut_top(6)[1]
        return box

    def _draw_tools(self, canvas: Canvas, box: Box) -> None:
        draft, theme, box = self.draft, canvas.theme, self._draw_palette(canvas, box)
        height, width = draft.map.height, draft.map.width
        steppers: dict[str, tuple[int, Callable[[int], None]]] = {
            "Rows": (height, lambda change: draft.resize(height + change, width)),
            "Columns": (width, lambda change: draft.resize(height, width + change)),
            "Agents": (
                draft.agent_count,
                lambda change: (draft.add_agent if change > 0 else draft.remove_agent)(),
            ),
        }
        for title, (value, change) in steppers.items():
            row, box = box.cut_top(widgets.BUTTON_HEIGHT, 6)
            label, row = row.cut_left(120)
            canvas.text(title, label)
            far_less, less, figure, more, far_more = row.columns(5, 6)
            canvas.text(str(value), figure, STRONG, align=CENTER)
            slots = {-1: less, 1: more} | ({} if title == "Agents" else {-8: far_less, 8: far_more})
            for amount, slot in slots.items():
                widgets.button(
                    canvas,
                    slot,
                    Button(f"{amount:+}".replace("-", "−"), action=partial(change, amount)),
                )

        row, box = box.cut_top(10)[1].cut_bottom(36, 8)
        try:
            problems = draft.problems
            lost = 0 if problems else self._lost_tables()
        except UserError as error:  # a user's world may refuse a map only as it is built
            problems, lost = [str(error)], 0
        if problems:
            canvas.paragraph("Not playable yet:\n" + "\n".join(problems[:5]), box, BODY, theme.bad)
            return
        if lost:
            words = (
                f"{lost} of the learned tables will not fit, as the agents see other things "
                "on this map. The rest are kept."
            )
        else:
            words = (
                "Playable. The agents keep all that they have learned, so you can watch them adapt."
            )
        box = canvas.paragraph(words, box, BODY, theme.mark if lost else theme.good)
        movable = f" or a {draft.numbered.name}" if draft.numbered else ""
        canvas.paragraph(
            f"Drag an agent{movable} to move it. The wheel zooms, and Pan moves a zoomed map.",
            box.cut_top(8)[1],
            SMALL,
            theme.muted,
        )
        play = Button(
            "Play without those" if lost else "Play", "Enter", action=self.play, active=True
        )
        widgets.button_row(
            canvas, row, [play, Button("Play untrained", action=partial(self.play, afresh=True))]
        )

    def _tool_button(self, tool: str, label: str) -> Button:
        return Button(
            label,
            hint=self._paints.get(tool, ""),
            action=partial(setattr, self, "tool", tool),
            active=tool == self.tool,
        )

    def _lost_tables(self) -> int:
        layout = self.draft.map
        moment = (
            len(layout.starts),
            len(layout.goals),
            layout.height,
            layout.width,
            self._run.timeline.step,
            self._run.timeline.log,
        )
        if self._losses_cache[0] != moment:
            scenario = self._scenario()
            for agent, plan in enumerate(scenario.agents):
                scenario.check_pairing(agent, plan.learner)
            self._losses_cache = moment, lost_tables(self._run.simulation, scenario)
        return self._losses_cache[1]

    def _playable(self) -> Map:
        if problems := self.draft.problems:
            raise UserError(problems[0])
        return self.draft.map

    def _scenario(self) -> Scenario:
        return with_map(current_scenario(self._run.simulation), self._playable())


def _between(start: Position, end: Position) -> list[Position]:
    """Return the cells on a line, since a quick stroke skips some and should leave no gaps."""
    count = max(math.ceil(2 * math.dist(start, end)), 1)
    return [
        (
            round(start[0] + (end[0] - start[0]) * part / count),
            round(start[1] + (end[1] - start[1]) * part / count),
        )
        for part in range(count + 1)
    ]
