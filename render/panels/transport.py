"""The bottom of the window has the playback controls, the speed and the timeline."""

from collections.abc import Sequence

from render.commands import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import SMALL, STRONG
from render.panels.lanes import draw_lanes, height_of_lanes
from render.panels.tally import describe_step
from render.panels.timeline import draw_timeline, height_of_branches
from render.session.player import FLAT_OUT, SPEEDS
from render.session.seeds import learner_episode
from render.session.session import Session
from render.session.verdicts import describe_seed
from render.session.view import WATCH
from sim.history.comparison import MOST_BOARDS

_LEAST_SPEED = 170  # room for the speed, which buttons give way to
_LEAST_FOR_ONE_ROW = 900  # with less width, the slim timeline has a row of its own


def describe_moment(session: Session) -> str:
    shown, episode = session.player.shown(), _describe_episode(session)
    return episode if session.player.blurred else f"{episode} · {describe_step(shown)}"


def _describe_episode(session: Session) -> str:
    """Name the episode on show, counted as the layout's curve counts them."""
    if session.player.outcomes:
        return "outcome"
    shown = session.simulation
    return f"episode {learner_episode(shown) if session.view.for_a_hall else shown.episode:,}"


def draw_slim_transport(canvas: Canvas, box: Box, session: Session) -> Box:
    """Draw the controls of Watch and Compare at the foot, and return the room above them."""
    narrow = box.width < _LEAST_FOR_ONE_ROW
    foot, box = box.cut_bottom(56 if narrow else 38, widgets.HALL_GAP)
    player, inside = session.player, widgets.panel(canvas, foot).inset(-10, -5)
    row, above = inside.cut_bottom(26 if narrow else inside.height)
    row = _draw_play_buttons(canvas, row, session, ("back", "play", "step"))
    buttons = [
        command_button("train", active=bool(player.training)),
        command_button("output"),
        command_button("record"),
    ]
    buttons = widgets.without_keys(buttons) if narrow else buttons
    row = widgets.button_row(canvas, row, buttons, from_right=True)
    auto = command_button("auto-train", active=session.view.auto_train)
    row = widgets.switch(canvas, row, auto, live=player.playing and session.controlled is None)
    episode = _describe_episode(session)
    detail = describe_step(player.shown()) * (not player.blurred)
    if session.view.layout == WATCH:
        detail = describe_seed(session, session.run.current)
    moment, row = row.cut_left(5)[1].cut_left(200, 4)
    canvas.text_or_hint(" · ".join(filter(None, [episode, detail])), moment)
    if (whole := session.simulation.episode) != learner_episode(session.simulation):
        hint = f"Counted for this learner, as on the curve. It is episode {whole:,} of the run."
        canvas.regions.append(Region(moment, hint))
    speed, row = row.cut_right(min(row.width, 160), 4)
    _draw_speed(canvas, speed, session, 76)
    line = above if narrow else row
    draw_timeline(canvas, Box.around(line.center, line.width, 22), session, slim=True)
    return box


def _draw_play_buttons(canvas: Canvas, row: Box, session: Session, names: Sequence[str]) -> Box:
    theme, player = canvas.theme, session.player
    running = (player.playing and not player.outcome_over) or player.training or session.job
    for name in names:
        seat, row = row.cut_left(row.height, 5)
        fill, ink = theme.hover if canvas.hovering(seat) else theme.raised, theme.text
        if name == "play":
            fill, ink = theme.accent, theme.on_color
        canvas.shape(shapes.disc, seat.center, seat.width, fill)
        icon = "pause" if name == "play" and running else name
        canvas.shape(shapes.transport, seat.center, seat.width * 0.47, ink, icon)
        canvas.regions.append(command_button(name).region(seat))
    return row


def height_of_transport(session: Session) -> float:
    return 54 + max(height_of_lanes(session), 40 + height_of_branches(session))


def draw_transport(canvas: Canvas, box: Box, session: Session) -> None:
    theme, player = canvas.theme, session.player
    row, below = widgets.panel(canvas, box).cut_top(34, 4)
    names = "previous-episode", "back", "play", "step", "next-episode"
    row = _draw_play_buttons(canvas, row, session, names)
    moment, row = row.cut_left(10)[1].cut_left(180 if canvas.lost_width else 210, 8)
    above, under = moment.rows(2)
    canvas.text(describe_moment(session), above, STRONG)
    facts = f"seed {session.simulation.seed} · {session.timeline.step:,} steps in all"
    canvas.text(facts, under, SMALL, theme.muted)

    count = len(player.breakpoints)
    buttons = [
        command_button("train", active=bool(player.training)),
        command_button("breakpoints", f"Stops ({count})" if count else None, bool(count)),
        command_button("fork", active=session.run.forked),
        command_button("edit"),
        command_button("save"),
        command_button("output"),
        command_button("record"),
    ]
    if session.marked_range:
        buttons[3:5] = [command_button("export-video")]
    if 1 < len(session.run.boards) < MOST_BOARDS:
        buttons.insert(3, command_button("add-board"))
    while widgets.row_width(canvas.usual(), buttons) > row.width + canvas.lost_width - _LEAST_SPEED:
        del buttons[-3]
    least = _LEAST_SPEED * (0.75 if canvas.lost_width else 1)
    room = row.inset(0, 2).cut_left(least)[1]
    spare = widgets.button_row(
        canvas, room, buttons, from_right=True, gap=3 if canvas.lost_width else 6
    ).width
    speed = row._replace(width=min(least + spare - 6, 300))
    _draw_speed(canvas, speed, session, min(104, speed.width * 0.62))
    # The episode lies under the board, and the whole run under its curve.
    lanes, below = below.cut_left(below.width * 0.45, 24)
    draw_lanes(canvas, lanes._replace(height=height_of_lanes(session)), session)
    draw_timeline(canvas, below, session)


def _draw_speed(canvas: Canvas, box: Box, session: Session, words_width: float) -> None:
    """Draw the speed or, while there is something to wait for, its progress."""
    theme, player = canvas.theme, session.player
    label, bar = box.cut_right(words_width * (1.4 if session.job and canvas.least_text else 1), 4)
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
