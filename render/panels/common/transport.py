"""The transport has the controls that move the run: playback, speed, and steering."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial

from render.charts.measure import counts_steps
from render.commands.table import command_button, key_label
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import SMALL, STRONG
from render.drawing.widgets import Button
from render.seeds.progress import learner_episode
from render.state.player import FLAT_OUT, SPEEDS, Player
from render.state.view import View
from sim.history.comparison import MOST_BOARDS
from sim.running.simulation import Simulation
from sim.worlds.contract.declarations import Action

_LEAST_SPEED = 170  # the room for the speed. Buttons are left out to keep it.
_LEAST_FOR_ONE_ROW = 900  # With less width, the slim timeline has a row of its own.
_MOST_ROWS = 6


def describe_step(shown: Simulation) -> str:
    world = shown.world
    step = f"step {world.episode_step:,}"
    return step if counts_steps(world) else f"{step} of {world.setting_max_steps:,}"


def describe_speed(speed: float) -> str:
    if speed == FLAT_OUT:
        return "flat out"
    return "1 step/s" if speed == 1 else f"{speed:,g} steps/s"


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
