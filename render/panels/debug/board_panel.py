"""In Debug and on slides, a board's panel adds a heading, rewards, and a key or Touch's tools."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from render.board import overlays
from render.board.geometry import Geometry, cell_size
from render.board.overlays import HeatMap
from render.board.rulers import draw_rulers, room_within_rulers
from render.commands.boards import Boards
from render.commands.debugger import Debugger
from render.commands.navigator import Navigator
from render.commands.table import command_button
from render.commands.touch import WALLS, Touch
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BOLD, SMALL, STRONG, TITLE, Style
from render.drawing.widgets import Button
from render.panels.common.board import ShownBoard, draw_board_key
from render.panels.debug import picker
from render.seeds.pretrained import all_use_pretrained
from render.seeds.progress import is_untrained
from render.state.player import Player
from render.state.view import DEBUG, OFF, View, board_name, describe_board
from render.worlds.built_in import look_of
from render.worlds.look import ARRIVED, Sprite
from sim.engine.layout import agent_label
from sim.history.set_ups import strategy_word_of
from sim.learners.external.policy import Policy
from sim.plugins.failures import result_or_error
from sim.running.alike import grouped
from sim.running.edits.momentary import gauge_range, loose_things
from sim.running.groups import present_groups
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.mapless import has_map

_REWARD_WIDTH, _REWARD_HEIGHT = 66, 26
_LEAST_BOARD, _LEAST_RULED = 30, 100
_NOTE, _RESULT = Style(11, BOLD), Style(14, BOLD)
_WIDEST_SLID = 10**6  # A gauge with a wider range has no slider, and can only be typed.


def describe_learners(simulation: Simulation) -> str:
    agents = _one_of_each_kind(simulation)
    learners = [simulation.learner(agent) for agent in agents]
    titles = dict.fromkeys(each.title for each in learners)
    title = " and ".join(titles) if len(titles) <= 2 else "Mixed learners"
    words, *others = dict.fromkeys(_describe_strategy(simulation, agent) for agent in agents)
    return " · ".join(filter(None, [title, "mixed strategies" if others else words]))


def _one_of_each_kind(simulation: Simulation) -> Sequence[int]:
    """Return all of a few agents, or of a crowd one for each learner and group."""
    if not simulation.scenario.is_crowd:
        return range(len(simulation.agents))
    state = simulation.state
    parts = state.turns["learner"], state.present("strategy"), present_groups(state)
    return [each[0] for each in grouped(zip(*(part.tolist() for part in parts), strict=True))]


def _describe_strategy(simulation: Simulation, agent: int) -> str:
    """Name an agent's strategy. A policy learns nothing, so its weights would say nothing."""
    code = simulation.learner(agent).code
    return "" if issubclass(code, Policy) else strategy_word_of(simulation, agent)


@dataclass
class BoardPanel:
    board: ShownBoard
    player: Player
    view: View
    navigator: Navigator
    boards: Boards
    debugger: Debugger

    def draw_frame(self, canvas: Canvas, box: Box) -> tuple[Geometry, Box]:
        """Draw the heading and the rewards. Return where the board goes, and where its key goes."""
        run, (number, simulation, *_) = self.player.run, self.board
        interactive = self.view.layout == DEBUG and canvas.has_controls
        takes_edits = interactive and run.forked and number == run.current
        border = canvas.theme.accent if takes_edits else None
        heading, inside = widgets.panel(canvas, box, border).inset(-4, 0).cut_top(26, 8)
        widgets.hotspot(canvas, box, "", partial(self.boards.switch, number))
        self._draw_heading(canvas, heading, interactive)
        footer, inside = inside.cut_bottom(26, 6)
        if simulation.scenario.is_crowd:
            row, room = inside.cut_bottom(picker.HEIGHT, 6)
        else:
            row, room = None, _draw_rewards(canvas, inside, simulation, self.navigator.inspect)
        layout = simulation.world.plan.layout
        # Only Debug names cells by their row and column.
        ruled = self.view.layout == DEBUG and min(room.width, room.height) >= _LEAST_RULED
        ruled &= has_map(type(simulation.world))
        room = room_within_rulers(canvas, room, layout) if ruled else room
        geometry = Geometry(room, layout, self.view.camera, canvas.scale)
        if ruled:
            draw_rulers(canvas, geometry)
        if row:
            agent = self.board.focus.agent
            picker.draw_picker(canvas, row, simulation, agent, geometry, self.debugger)
        return geometry, footer

    def draw_footer(self, canvas: Canvas, box: Box, heat: HeatMap | None) -> None:
        """Draw the key to the board or, at the end of an episode, its result."""
        board, player = self.board, self.player
        world = player.shown(board.number).world
        if board.notes and (board.notes.title or (board.notes.sways and not world.over)):
            canvas.text_or_hint(board.notes.key, box, SMALL, canvas.theme.muted, CENTER)
        elif world.over and player.phase >= ARRIVED and not player.blurred:
            words = str(result_or_error(world.name, world.describe_episode))
            pill = widgets.pill_box(canvas, words, box.center, _RESULT)
            pill = Box.around(box.center, min(pill.width, box.width), pill.height)
            widgets.pill(canvas, pill, words, canvas.theme.accent, _RESULT)
        else:
            draw_board_key(canvas, box, board.simulation, board.focus, heat)

    def _draw_heading(self, canvas: Canvas, row: Box, interactive: bool) -> None:
        number, count = self.board.number, len(self.player.run.boards)
        subject = self.board.notes.title if self.board.notes else ""
        title = subject or describe_learners(self.player.shown(number))
        if count > 2:
            title = f"{board_name(number, count)} {title}"
        if interactive and count > 1:
            row = widgets.button_row(canvas, row, self._board_buttons(), from_right=True, gap=4)
        elif interactive:
            overlay = command_button("overlay", active=self.view.overlay != OFF)
            row = widgets.button_row(canvas, row, [overlay], from_right=True)
        if self.view.touching and interactive and number == self.player.run.current:
            done = command_button("touch", "Done", active=True)
            row = widgets.button_row(canvas, row, [done], from_right=True)
        if count <= 2 and not subject and (note := self._note(interactive)):
            piece, row = row.cut_right(widgets.pill_box(canvas, note, row.center, _NOTE).width, 6)
            widgets.pill(canvas, piece.inset(0, 3.5), note, canvas.theme.mark, _NOTE)
        row, style = row.inset(2, 0), STRONG if interactive else TITLE
        if canvas.fits(title, row, style) or " · " not in title:
            canvas.text_or_hint(title, row, style)
        else:
            for words, line in zip(title.split(" · ", 1), row.inset(0, -3).rows(2), strict=True):
                canvas.text_or_hint(words, line, SMALL)

    def _note(self, interactive: bool) -> str:
        shown = self.player.shown(self.board.number)
        if self.player.outcomes:
            return "outcome"
        if all_use_pretrained(shown):
            return "pretrained"
        untrained = [is_untrained(shown, agent) for agent in _one_of_each_kind(shown)]
        if self.player.training or not any(untrained):
            return ""
        note = "untrained" if all(untrained) else "some untrained"
        return f"{note}: press T" if interactive and self.view.caption is None else note

    def _board_buttons(self) -> list[Button]:
        number, count = self.board.number, len(self.player.run.boards)
        name = describe_board(number, count)
        keep, close = partial(self.boards.keep, number), partial(self.boards.close, number)
        buttons = [Button("Keep", hint=f"Go on with {name} alone", action=keep)]
        if count > 2:
            buttons.append(Button("×", hint=f"Close {name}", action=close))
        return buttons


def _draw_rewards(
    canvas: Canvas, box: Box, simulation: Simulation, pick: Callable[[int], None]
) -> Box:
    """Draw the rewards beside or below the board, whichever leaves it more room. Return that."""
    theme, count, layout = canvas.theme, len(simulation.agents), simulation.scenario.map
    across = min(count, int(box.width // (_REWARD_WIDTH + 8)) - 1)
    lines = math.ceil(count / across)
    columns = math.ceil((count + 1) / max(box.height // _REWARD_HEIGHT, 1))
    down = math.ceil((count + 1) / columns)
    column, beside = box.cut_right(columns * _REWARD_WIDTH, 8)
    strip, above = box.cut_bottom(lines * _REWARD_HEIGHT, 4)
    if max(beside.width, above.height) < _LEAST_BOARD:
        return box  # The board matters more than the rewards.
    if cell_size(beside, layout) > cell_size(above, layout):
        board, height = beside, min(cell_size(beside, layout) * layout.height, box.height)
        column = Box.around(column.center, column.width, max(height, down * _REWARD_HEIGHT))
        lists = column._replace(height=down * _REWARD_HEIGHT).columns(columns)
        label, *slots = (slot for each in lists for slot in each.rows(down))
    else:
        board = above
        strip = Box.around(strip.center, 50 + across * (_REWARD_WIDTH + 8), strip.height)
        label, strip = strip.cut_left(50)
        slots = [slot for line in strip.rows(lines) for slot in line.columns(across, 8)]
    canvas.text("reward", label, SMALL, theme.muted)
    for index, (agent, slot) in enumerate(zip(simulation.agents, slots, strict=False)):
        who, strategy = agent_label(index), _describe_strategy(simulation, index)
        about = ", ".join(filter(None, [simulation.learner(index).title, strategy]))
        hint = f"{who}'s reward in this episode. {about}. Click to inspect it."
        widgets.list_row(canvas, slot, hint, partial(pick, index))
        mark, slot = slot.cut_left(20, 5)
        widgets.badge(canvas, mark.center, 19, index)
        canvas.text(overlays.brief(agent.score), slot, STRONG)
    return board


def draw_things_in_hand(canvas: Canvas, box: Box, world: AnyWorld, touch: Touch) -> Box:
    """Draw a button for each thing to put down, and one for walls. Return the room that is left."""
    theme, look = canvas.theme, look_of(type(world))
    things = loose_things(world)[: int(box.width // 90)]
    sprites = {each.name: look.sprite(theme, each, 0) for each in things}
    for name, sprite in (sprites | {WALLS: Sprite(shapes.wall, (theme,))}).items():
        slot, box = box.cut_left(box.height, 4)
        hint = f"A click on the board puts down {name}, or takes away what is there"
        choose = partial(touch.take_in_hand, name)
        button = Button("", hint=hint, action=choose, active=name == touch.thing_in_hand)
        widgets.button(canvas, slot, button)
        canvas.shape(sprite.shape, slot.center, sprite.key_size, *sprite.style)
    return box


def draw_touch_tools(canvas: Canvas, box: Box, world: AnyWorld, agent: int, touch: Touch) -> None:
    """Draw the things to put down and the gauges to set, in place of the board's key."""
    theme, box = canvas.theme, draw_things_in_hand(canvas, box, world, touch)
    for gauge in world.gauges[: int(box.width // 190)]:
        slot, box = box.cut_right(190, 6)
        limits, now = gauge_range(world, gauge.name), world.agents[agent][gauge.name]
        hint = f"{agent_label(agent)}'s {gauge.name}"
        ask = partial(touch.type_gauge, agent, gauge.name)
        typed = Button(f"{now:,}", hint=f"Type {hint}", action=ask)
        label, slot = widgets.button_row(canvas, slot, [typed], from_right=True).cut_left(46)
        canvas.text(gauge.name, label, SMALL, theme.muted)
        if 0 < limits.high - limits.low <= _WIDEST_SLID:
            share = (now - limits.low) / (limits.high - limits.low)
            slide = partial(touch.slide_gauge, agent, gauge.name)
            widgets.slider(canvas, slot, min(share, 1), slide, hint)
    box = box.inset(4, 0)
    advice = (
        "Click a cell to put down or take away. Drag an agent.",
        "Click a cell, or drag an agent.",
    )
    if words := canvas.first_that_fits([*advice, ""], box, SMALL):
        canvas.text(words, box, SMALL, theme.muted)
