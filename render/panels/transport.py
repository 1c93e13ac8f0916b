"""The bottom of the window has the playback controls, the speed and the timeline."""

from render.commands import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import SMALL, STRONG
from render.panels.timeline import draw_timeline
from render.session.player import FLAT_OUT, SPEEDS
from render.session.session import Session
from sim.history.comparison import MOST_BOARDS


def describe_moment(session: Session) -> str:
    shown = session.player.shown()
    step = f"step {shown.world.episode_step:,}"
    if shown.world.headline != "steps":
        step += f" of {shown.world.setting_max_steps:,}"
    episode = "outcome" if session.player.outcomes else f"episode {shown.episode:,}"
    return episode if session.player.blurred else f"{episode} · {step}"


def draw_transport(canvas: Canvas, box: Box, session: Session) -> None:
    theme, player = canvas.theme, session.player
    row, below = widgets.panel(canvas, box).cut_top(34, 4)
    for name in "previous-episode", "back", "play", "step", "next-episode":
        seat, row = row.cut_left(34, 5)
        fill = (
            theme.accent
            if name == "play"
            else theme.hover
            if canvas.hovering(seat)
            else theme.raised
        )
        canvas.shape(shapes.disc, seat.center, 34, fill)
        running = (player.playing and not player.outcome_over) or player.training or session.job
        icon = "pause" if name == "play" and running else name
        canvas.shape(
            shapes.transport,
            seat.center,
            16,
            theme.on_color if name == "play" else theme.text,
            icon,
        )
        canvas.regions.append(command_button(name).region(seat))

    moment, row = row.cut_left(10)[1].cut_left(236, 8)
    above, under = moment.rows(2)
    canvas.text(describe_moment(session), above, STRONG)
    facts = f"seed {session.simulation.seed} · {session.timeline.step:,} steps in all"
    canvas.text(facts, under, SMALL, theme.muted)

    count = len(player.breakpoints)
    buttons = [
        command_button("breakpoints", f"Stops ({count})" if count else None, bool(count)),
        command_button("fork", active=session.run.forked),
        command_button("edit"),
        command_button("save"),
        command_button("record"),
    ]
    if session.marked_range:
        buttons[2:4] = [command_button("export-video")]
    if 1 < len(session.run.boards) < MOST_BOARDS:
        buttons.insert(2, command_button("add-board"))
    row = widgets.button_row(canvas, row.inset(0, 2), buttons, from_right=True)
    _draw_speed(canvas, row._replace(width=min(row.width - 6, 300)), session)
    draw_timeline(canvas, below, session)


def _draw_speed(canvas: Canvas, box: Box, session: Session) -> None:
    """Draw the speed or, while there is something to wait for, its progress."""
    theme, player = canvas.theme, session.player
    label, bar = box.cut_right(112, 4)
    if session.job:
        words, share = f"{session.job.label} (Esc)", session.job.progress
    elif training := player.training:
        words, share = "training", (session.simulation.episodes - training.start) / len(training)
    else:

        def move(share: float, continuing: bool) -> None:
            player.speed = SPEEDS[round(share * (len(SPEEDS) - 1))]

        notch = sum(speed < player.speed for speed in SPEEDS)
        widgets.slider(canvas, bar, notch / (len(SPEEDS) - 1), move, "Speed (↑ and ↓)")
        words = f"{player.speed:,g} step{'s' * (player.speed != 1)}/s"
        if player.speed == FLAT_OUT:
            words = "flat out"
        elif player.playing and player.hurrying and not player.blurred:
            words = "hurrying on"
        canvas.text(words, label, SMALL, theme.muted)
        return
    widgets.meter(
        canvas, Box.around(bar.center, bar.width - 14, 8), share, theme.accent, theme.line
    )
    canvas.text(words, label, SMALL)
