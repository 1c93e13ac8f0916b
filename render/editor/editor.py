"""The editor holds a draft of a run's map, and can save it or put it into the run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from render.commands.table import command_button, key_label
from render.commands.touch import draft_of
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, BOLD, SMALL, Style
from render.drawing.widgets import Button
from render.editor.drawings import Drawing
from render.editor.tools import Painter, draw_sizes
from render.state.notices import Notices, Prompt
from render.state.undo import UNDO_KEYS
from render.worlds.built_in import look_of
from sim.engine.layout import MAX_AGENTS, MAX_PARTIES
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import ChangeMap, SetNewMaps
from sim.running.edits.set_up import LONGEST_NAME
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario, lost_tables, with_map
from sim.scenarios.maps.draft import MapDraft
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import save_scenario
from sim.support.errors import UserError, counted
from sim.worlds.contract import maps
from sim.worlds.contract.maps import Map


class Editor:
    def __init__(
        self,
        run: Comparison,
        notices: Notices,
        play_on: Callable[[ChangeMap], None],
        leave: Callable[[Timeline | None], None],
        new_path: Callable[[str], Path],
    ) -> None:
        """`play_on` puts a new map into the run. `leave` takes a new run, or None to go back."""
        self._run, self._notices = run, notices
        self._play_on, self._leave, self._new_path = play_on, leave, new_path
        self.draft = draft_of(run.simulation)
        self._painter = Painter(look_of(self.draft.world.code))
        self._safe = self.drawing  # the latest that is kept in a file or a run
        self._of_the_run = self.drawing  # the run's when the editor was last open
        self._name = ""
        self._losses_cache: tuple[object, int] = None, 0

    @property
    def drawing(self) -> Drawing:
        return Drawing.of(self.draft)

    @property
    def unsaved_drawing(self) -> Drawing | None:
        return None if self.drawing[1:] == self._safe[1:] else self.drawing

    def load(self, layout: Map, population: int = 0) -> None:
        """Continue with a map that is already kept in a file or a run."""
        self.draft = MapDraft(self.draft.world, layout, population, self._run.simulation.seed)
        self._safe = self.drawing

    def follow_the_run(self) -> None:
        """Load the run's map if that has changed, as after an undo, unless work would be lost."""
        drawing = Drawing.of(draft_of(self._run.simulation))
        if drawing[1:] != self._of_the_run[1:] and not self.unsaved_drawing:
            self.load(drawing.map, drawing.population)
            self._name = ""
        self._of_the_run = drawing

    def clear(self) -> None:
        """Erase everything but the starts, and the things that are numbered or owned."""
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

    def ask_for_agents(self) -> None:
        now = str(self.draft.population or self.draft.agent_count)
        help = f"From 1 to {MAX_AGENTS}. More than {MAX_PARTIES} are a crowd."
        self._notices.prompt = Prompt("How many agents", now, help, self.draft.set_agents)

    def takes(self, key: str) -> bool:
        if key in UNDO_KEYS:
            self.draft.undo(redo=UNDO_KEYS[key])
        elif action := {"Ctrl+S": self.save, "Enter": self.play, "E": self.play}.get(key):
            action()
        else:
            return False
        return True

    def play(self, *, afresh: bool = False) -> None:
        simulation, layout = self._run.simulation, self._playable()
        scenario = simulation.scenario
        name = self._name or scenario.name
        if afresh:
            run = Timeline(Simulation(replace(self._scenario(), name=name), simulation.seed))
            self._leave(run)  # The drawing is still unsaved, so it gets a recovery copy.
            return
        if name != scenario.name or self.drawing != Drawing.of(draft_of(simulation)):
            edit = ChangeMap.to(simulation, layout, self._name)
            if scenario.value("new_maps"):  # Otherwise the drawing would never be played.
                edit = SetNewMaps(edit.agents, edit.map, edit.name, on=False)
            if self.draft.population or scenario.population:
                edit = replace(edit, population=self.draft.population)
            self._play_on(edit)
            self._safe = self._of_the_run = self.drawing
        self._leave(None)

    def save(self) -> None:
        scenario = self._scenario()
        path = self._new_path(self._name)
        save_scenario(replace(scenario, name=self._name or path.stem), path)
        self._safe = self.drawing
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
        unnamed = f"the map of the {self.draft.world.name} world"
        subject = f"“{self._name}”" if self._name else unnamed
        canvas.text(f"Editing {subject}", header, Style(17, BOLD))
        tools, board = box.cut_right(420, widgets.GAP)
        self._painter.draw_board(canvas, widgets.panel(canvas, board).inset(0, 6), self.draft)
        tools = widgets.panel(canvas, tools).inset(0, 4)
        tools = self._painter.draw_palette(canvas, tools, self.draft)
        self._draw_status(canvas, draw_sizes(canvas, tools, self.draft, self.ask_for_agents))

    def _draw_status(self, canvas: Canvas, box: Box) -> None:
        """Say whether the map can be played, and if so, draw the buttons that play it."""
        draft, theme = self.draft, canvas.theme
        row, box = box.cut_top(10)[1].cut_bottom(36, 8)
        try:
            problems = draft.problems
            lost = 0 if problems else self._lost_tables()
        except UserError as error:  # A user's world may refuse a map only when it is built.
            problems, lost = [str(error)], 0
        if problems:
            canvas.paragraph("Not playable yet:\n" + "\n".join(problems[:5]), box, BODY, theme.bad)
            return
        words = "Playable. The agents keep all that they have learned, so you can watch them adapt."
        if lost:
            words = (
                f"{lost} of the learned tables will not fit, as the agents see other things "
                "on this map. The rest are kept."
            )
        box = canvas.paragraph(words, box, BODY, theme.mark if lost else theme.good)
        movable = f" or a {draft.numbered.name}" if draft.numbered else ""
        words = f"Drag an agent{movable} to move it. The wheel zooms, and Pan moves a zoomed map."
        if added := max(draft.population - draft.agent_count, 0):
            words = f"The run's seed places {counted(added, 'more agent')}, shown as dots. {words}"
        canvas.paragraph(words, box.cut_top(8)[1], SMALL, theme.muted)
        label = "Play without those" if lost else "Play"
        play = Button(label, "Enter", action=self.play, active=True)
        afresh = Button("Play untrained", action=partial(self.play, afresh=True))
        widgets.button_row(canvas, row, [play, afresh])

    def _lost_tables(self) -> int:
        """Return how many learned tables would not fit the draft. The answer is cached."""
        layout, timeline = self.draft.map, self._run.timeline
        sizes = len(layout.starts), len(layout.goals), layout.height, layout.width
        key = sizes, self.draft.population, timeline.step, timeline.log
        if self._losses_cache[0] != key:
            scenario = self._scenario()
            for agent, plan in enumerate(scenario.agents):
                scenario.check_pairing(agent, plan.learner)
            self._losses_cache = key, lost_tables(self._run.simulation, scenario)
        return self._losses_cache[1]

    def _playable(self) -> Map:
        if problems := self.draft.problems:
            raise UserError(problems[0])
        return self.draft.map

    def _scenario(self) -> Scenario:
        scenario = current_scenario(self._run.simulation)
        drawn = with_map(scenario, self._playable(), self.draft.population)
        return drawn.with_setting("new_maps", False) if drawn.value("new_maps") else drawn
