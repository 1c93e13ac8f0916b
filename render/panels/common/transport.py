"""The transport has the controls that move the run: playback, speed, and steering."""

import re
from collections.abc import Callable, Sequence

from render.charts.measure import counts_steps
from render.commands.table import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, SMALL, STRONG
from render.panels.common.game import draw_actions
from render.seeds.progress import learner_episode
from render.state.player import FLAT_OUT, Player
from render.state.view import WATCH, View
from sim.running.simulation import Simulation
from sim.worlds.contract.declarations import Action

_SPEED_WIDTH = 116
_FILM_WIDTH = 84  # The time of a recording fits there too.


def describe_step(shown: Simulation) -> str:
    world = shown.world
    step = f"step {world.episode_step:,}"
    return step if counts_steps(world) else f"{step} of {world.setting_max_steps:,}"


def describe_speed(speed: float) -> str:
    if speed == FLAT_OUT:
        return "flat out"
    return "1 step/s" if speed == 1 else f"{speed:,g} steps/s"


def describe_moment(player: Player, by_learner: bool = False) -> str:
    """Name the episode on show and its step.

    Watch and Compare count the episodes `by_learner`, as their curves do.
    """
    simulation = player.run.simulation
    episode = learner_episode(simulation) if by_learner else simulation.episode
    words = "outcome" if player.outcomes else f"episode {episode:,}"
    return words if player.blurred else f"{words} · {describe_step(player.shown())}"


def draw_slim_transport(canvas: Canvas, box: Box, player: Player, view: View) -> tuple[Box, Box]:
    """Draw the foot of Watch and Compare. Return the room for the timeline, and the room above."""
    simulation = player.run.simulation
    foot, box = box.cut_bottom(38, widgets.NARROW_GAP)
    row = _draw_play_buttons(canvas, widgets.panel(canvas, foot).inset(-10, -5), player, ["play"])
    touch = [command_button("touch", active=view.touching)] if view.layout == WATCH else []
    row = _draw_buttons(canvas, row, player, touch)
    episode = learner_episode(simulation)
    words = "outcome" if player.outcomes else f"episode {episode:,}"
    # Digits differ in width, and the timeline must stay still as they change.
    width = canvas.width_of(re.sub(r"\d", "0", f"episode {max(episode, 1000):,}"))
    moment, line = row.cut_left(5)[1].cut_left(width + 4, 8)
    canvas.text(words, moment, BODY, canvas.theme.muted)
    if (whole := simulation.episode) != episode:
        hint = f"Counted for this learner, as on the curve. It is episode {whole:,} of the run."
        canvas.regions.append(Region(moment, hint))
    return Box.around(line.center, line.width - 8, 22), box


def draw_transport(canvas: Canvas, box: Box, player: Player, has_range: bool) -> Box:
    """Draw the foot of Debug, and return the room in it for the lanes and the timeline."""
    run = player.run
    row, below = widgets.panel(canvas, box).cut_top(34, 4)
    row = _draw_play_buttons(canvas, row, player, ("back", "play", "step"))
    extras = ["tools", "export-video"] if has_range else ["tools"]
    row = _draw_buttons(canvas, row.inset(0, 2), player, list(map(command_button, extras)))
    above, under = row.cut_left(10)[1].inset(0, -2).rows(2)
    canvas.text(describe_moment(player), above, STRONG)
    facts = f"seed {run.simulation.seed} · {run.timeline.step:,} steps in all"
    canvas.text(facts, under, SMALL, canvas.theme.muted)
    return below


def _draw_buttons(
    canvas: Canvas, row: Box, player: Player, extras: Sequence[widgets.Button]
) -> Box:
    """Draw the speed, Train, any extra commands and Film. Return the room left of them."""
    film, row = row.cut_right(_FILM_WIDTH, 4)
    widgets.button(canvas, film, command_button("output"))
    buttons = [command_button("train", active=bool(player.training)), *extras]
    row = widgets.button_row(canvas, row, buttons, from_right=True, gap=4)
    words = describe_speed(player.speed)
    speed = command_button("speed", words)
    slot, row = row.cut_right(max(speed.width(canvas), _SPEED_WIDTH), 4)
    if job := player.job:
        _draw_progress(canvas, slot, job.label, job.progress)
    elif player.training:
        _draw_progress(canvas, slot, "training", player.training_progress)
    else:
        hurrying = player.playing and player.hurrying and not player.blurred
        widgets.button(canvas, slot, speed._replace(label="hurrying on" if hurrying else words))
    return row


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


def _draw_progress(canvas: Canvas, box: Box, words: str, share: float) -> None:
    """Draw how far some long work has come. A click stops it."""
    bar, label = box.inset(4, 1).cut_bottom(5, 2)
    canvas.text(words, label, SMALL, align=CENTER)
    widgets.meter(canvas, bar, share)
    canvas.regions.append(Region(box, "Click, or press Esc, to stop.", "escape"))


def needs_action_buttons(simulation: Simulation, view: View) -> bool:
    """Say whether a person steers in a world where some actions have no key."""
    return view.steering and not all(each.keys for each in simulation.world.actions)


def draw_action_buttons(
    canvas: Canvas, box: Box, actions: Sequence[Action], steer: Callable[[int], None]
) -> None:
    draw_actions(canvas, widgets.panel(canvas, box), actions, steer)
