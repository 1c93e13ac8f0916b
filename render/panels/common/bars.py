"""The bars frame a layout: the header at the top, and the transport at the foot.

A clip has captions and title cards in place of those controls.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial

from render.charts.measure import counts_steps
from render.commands.table import LEARNER_NUMBERS, command_button, key_label
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BOLD, SMALL, STRONG, Style
from render.drawing.widgets import GAP, Button
from render.seeds.progress import learner_episode
from render.state.player import FLAT_OUT, SPEEDS, Player
from render.state.view import WINDOW_LAYOUTS, View
from sim.engine.layout import agent_label
from sim.history.comparison import MOST_BOARDS
from sim.running.simulation import Simulation
from sim.worlds.contract.declarations import Action

_TABS_WIDTH = 265
_LEAST_SPEED = 170  # the room for the speed. Buttons are left out to keep it.
_LEAST_FOR_ONE_ROW = 900  # With less width, the slim timeline has a row of its own.
_MOST_ROWS = 6
_CAPTION, _SMALLEST_CAPTION = Style(20, BOLD), 10


def draw_header(canvas: Canvas, box: Box, player: Player, view: View) -> Box:
    """Draw the header at the top of the box, and return the room below it."""
    simulation = player.run.simulation
    height, gap = (28, widgets.NARROW_GAP) if view.is_presentation else (30, 5)
    row, box = box.cut_top(height, gap)
    # The tabs are as wide in pixels in every layout, so the pointer stays on the clicked one.
    tabs, row = row.cut_left(_TABS_WIDTH * (0.8 if view.is_presentation else 1), 10)
    for name, slot in zip(WINDOW_LAYOUTS, tabs.columns(len(WINDOW_LAYOUTS), 2), strict=True):
        tab = command_button(name, active=name == view.layout)
        widgets.button(canvas, slot, tab._replace(key=""))

    left = [command_button("world", simulation.scenario.world_plugin.title)]
    in_use = {simulation.learner(agent).name for agent in view.targets(simulation)}
    for number, learner in zip(LEARNER_NUMBERS, simulation.learners.values(), strict=False):
        button = command_button(f"learner-{number}", learner.title, learner.name in in_use)
        left.append(button._replace(hint=learner.idea))
    right = [command_button("find")]
    # These go in if there is room at the usual text size. Find lists them all anyway.
    target = f"Agent {agent_label(view.agent)}" if view.edits_one_agent else "All agents"
    usual, room = canvas.usual(), row.width + canvas.lost_width
    for side, button in (
        (right, command_button("help")),
        (left, command_button("target", target, view.edits_one_agent)),
        (right, command_button("outcome", active=bool(player.outcomes))),
        (right, command_button("new")),
    ):
        if button.active or widgets.row_width(usual, [*left, *right, button]) <= room:
            side.insert(len(left) if side is left else 0, button)

    if widgets.row_width(canvas, left + right) <= row.width:
        widgets.button_row(canvas, widgets.button_row(canvas, row, right, from_right=True), left)
    elif widgets.least_row_width(canvas, left + right, 3) <= row.width:
        widgets.button_row(canvas, row, left + right, gap=3)
    else:
        widgets.button_row(canvas, row, right, from_right=True)
        row, box = box.cut_top(height - 4, gap)
        widgets.button_row(canvas, row, left)
    return box


def describe_step(shown: Simulation) -> str:
    world = shown.world
    step = f"step {world.episode_step:,}"
    return step if counts_steps(world) else f"{step} of {world.setting_max_steps:,}"


def describe_moment(player: Player, by_learner: bool = False, detail: str = "") -> str:
    """Name the episode on show and its step, or a `detail` in place of the step.

    Watch and Compare count the episodes `by_learner`, as their curves do.
    """
    simulation = player.run.simulation
    episode = learner_episode(simulation) if by_learner else simulation.episode
    words = "outcome" if player.outcomes else f"episode {episode:,}"
    if not (detail or player.blurred):
        detail = describe_step(player.shown())
    return f"{words} · {detail}" if detail else words


def draw_slim_transport(
    canvas: Canvas, box: Box, player: Player, view: View, seed: str
) -> tuple[Box, Box]:
    """Draw the foot of Watch and Compare. Return the room for the timeline, and the room above."""
    narrow, simulation = box.width < _LEAST_FOR_ONE_ROW, player.run.simulation
    foot, box = box.cut_bottom(56 if narrow else 38, widgets.NARROW_GAP)
    inside = widgets.panel(canvas, foot).inset(-10, -5)
    row, above = inside.cut_bottom(26 if narrow else inside.height)
    row = _draw_play_buttons(canvas, row, player, ("back", "play", "step"))
    train = command_button("train", active=bool(player.training))
    buttons = [train, command_button("output"), command_button("record")]
    buttons = widgets.without_keys(buttons) if narrow else buttons
    row = widgets.button_row(canvas, row, buttons, from_right=True)
    auto = command_button("auto-train", active=view.auto_train)
    row = widgets.switch(canvas, row, auto, live=player.playing and not view.steering)
    moment, row = row.cut_left(5)[1].cut_left(200, 4)
    canvas.text_or_hint(describe_moment(player, True, seed), moment)
    if (whole := simulation.episode) != learner_episode(simulation):
        hint = f"Counted for this learner, as on the curve. It is episode {whole:,} of the run."
        canvas.regions.append(Region(moment, hint))
    speed, row = row.cut_right(min(row.width, 160), 4)
    _draw_speed(canvas, speed, player, 76)
    line = above if narrow else row
    return Box.around(line.center, line.width, 22), box


def draw_transport(canvas: Canvas, box: Box, player: Player, has_range: bool) -> Box:
    """Draw the foot of Debug, and return the room in it for the lanes and the timeline."""
    run, large_text = player.run, bool(canvas.lost_width)
    row, below = widgets.panel(canvas, box).cut_top(34, 4)
    names = "previous-episode", "back", "play", "step", "next-episode"
    row = _draw_play_buttons(canvas, row, player, names)
    moment, row = row.cut_left(10)[1].cut_left(180 if large_text else 210, 8)
    above, under = moment.rows(2)
    canvas.text(describe_moment(player), above, STRONG)
    facts = f"seed {run.simulation.seed} · {run.timeline.step:,} steps in all"
    canvas.text(facts, under, SMALL, canvas.theme.muted)

    stops = len(player.breakpoints)
    names_after = [*(["export-video"] if has_range else ["edit", "save"]), "output", "record"]
    if 1 < len(run.boards) < MOST_BOARDS:
        names_after.insert(0, "add-board")
    buttons = [
        command_button("train", active=bool(player.training)),
        command_button("breakpoints", f"Stops ({stops})" if stops else None, bool(stops)),
        command_button("fork", active=run.forked),
        *map(command_button, names_after),
    ]
    while widgets.row_width(canvas.usual(), buttons) > row.width + canvas.lost_width - _LEAST_SPEED:
        del buttons[-3]  # Film and Record always stay.
    least, gap = (_LEAST_SPEED * 0.75, 3) if large_text else (_LEAST_SPEED, 6)
    room = row.inset(0, 2).cut_left(least)[1]
    spare = widgets.button_row(canvas, room, buttons, from_right=True, gap=gap).width
    speed = row._replace(width=min(least + spare - 6, 300))
    _draw_speed(canvas, speed, player, min(104, speed.width * 0.62))
    return below


def _draw_play_buttons(canvas: Canvas, row: Box, player: Player, names: Sequence[str]) -> Box:
    theme = canvas.theme
    running = (player.playing and not player.outcome_over) or player.training or player.job
    for name in names:
        slot, row = row.cut_left(row.height, 5)
        fill, ink = theme.hover if canvas.hovering(slot) else theme.raised, theme.text
        if name == "play":
            fill, ink = theme.accent, theme.on_color
        canvas.shape(shapes.disc, slot.center, slot.width, fill)
        icon = "pause" if name == "play" and running else name
        canvas.shape(shapes.transport, slot.center, slot.width * 0.47, ink, icon)
        canvas.regions.append(command_button(name).region(slot))
    return row


def _draw_speed(canvas: Canvas, box: Box, player: Player, words_width: float) -> None:
    """Draw the speed or, while there is something to wait for, the progress of that."""
    theme, job = canvas.theme, player.job
    label, bar = box.cut_right(words_width * (1.4 if job and canvas.least_text else 1), 4)
    if job or player.training:
        share = job.progress if job else player.training_progress
        widgets.meter(canvas, Box.around(bar.center, bar.width - 14, 8), share)
        canvas.text(f"{job.label} (Esc)" if job else "training", label, SMALL)
        return

    def move(share: float, continuing: bool) -> None:
        player.speed = SPEEDS[round(share * (len(SPEEDS) - 1))]

    notch = bisect_left(SPEEDS, player.speed)
    widgets.slider(canvas, bar, notch / (len(SPEEDS) - 1), move, "Speed (↑ and ↓)")
    words = "1 step/s" if player.speed == 1 else f"{player.speed:,g} steps/s"
    if player.speed == FLAT_OUT:
        words = "flat out"
    elif player.playing and player.hurrying and not player.blurred:
        words = "hurrying on"
    canvas.text(words, label, SMALL, theme.muted)


def needs_action_buttons(simulation: Simulation, view: View) -> bool:
    """Say whether a person steers in a world where some actions have no key."""
    return view.steering and not all(each.keys for each in simulation.world.actions)


def draw_action_buttons(
    canvas: Canvas, box: Box, actions: Sequence[Action], steer: Callable[[int], None]
) -> None:
    box = widgets.panel(canvas, box)
    across = max(math.ceil(len(actions) / _MOST_ROWS), 4)
    down = math.ceil(len(actions) / across)
    grid = Box.around(box.center, box.width, min(box.height, down * 34))
    slots = (slot for row in grid.rows(down, 3) for slot in row.columns(across, 4))
    for number, (action, slot) in enumerate(zip(actions, slots, strict=False)):
        key = key_label(action.keys[0]) if action.keys else ""
        button = Button(action.name, key, action.name, action=partial(steer, number))
        widgets.button(canvas, slot, button)


def draw_caption(canvas: Canvas, box: Box, caption: str | None) -> Box:
    """Draw any caption at the foot of the box, as large as fits, and return the room above it."""
    if caption is None:
        return box
    foot, above = box.cut_bottom(56, 6)

    def height(style: Style) -> float:
        return len(canvas.wrap(caption, foot.width, style)) * style.line_height

    style = _CAPTION
    while height(style) > foot.height and style.size > _SMALLEST_CAPTION:
        style = style._replace(size=style.size - 1)
    area = Box.around(foot.center, foot.width, min(height(style), foot.height))
    canvas.paragraph(caption, area, style, align=CENTER)
    return above


def draw_title_card(canvas: Canvas, title: str, caption: str) -> None:
    box = canvas.box.inset(canvas.box.width * 0.1, 20)
    style = Style(min(44, box.width / 16), BOLD)
    height = min(len(canvas.wrap(title, box.width, style)) * style.line_height, box.height - 110)
    area, below = Box.around(box.center, box.width, height + 110).cut_top(height, 14)
    canvas.paragraph(title, area, style, align=CENTER)
    canvas.rect(Box.around((box.center[0], below.y), 64, 4), canvas.theme.accent, 2)
    small = Style(style.size * 0.45)
    canvas.paragraph(caption, below.cut_top(16)[1], small, canvas.theme.muted, CENTER)


def draw_run_and_moment(canvas: Canvas, box: Box, simulation: Simulation, moment: str) -> None:
    """Draw a small line that names the run on the left, and the moment on the right."""
    line, muted = box.inset(4, 0), canvas.theme.muted
    used = canvas.text(moment, line, SMALL, muted, RIGHT)
    name = f"{simulation.scenario.name} · seed {simulation.seed}"
    canvas.text(name, line.cut_right(used.width, GAP)[1], SMALL, muted)
