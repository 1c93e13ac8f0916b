"""The chrome is drawn only for the person at the window. It stays out of pictures and clips."""

from collections.abc import Callable

from render.commands.table import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas, Region
from render.drawing.text import BODY, SMALL, STRONG, Style
from render.drawing.theme import Color
from render.panels.common.game import describe_game, describe_keys
from render.session import Session
from render.state.notices import Notice
from render.state.view import COMPARE, describe_board
from render.window.guide import Hint
from sim.engine.layout import agent_label

_HINT_WIDTH = 340


def draw_guide(canvas: Canvas, box: Box, session: Session, hint: Hint) -> Box | None:
    """Draw the line that says what is going on.

    Return the place for a notice, or None if a banner has taken that place.
    """
    player, view = session.player, session.view
    theme, run, simulation = canvas.theme, player.run, player.run.simulation
    whole = box  # With less room, a notice would wrap and cover the buttons below.
    if banner := _banner(canvas, box, session):
        place = _on_the_transport(canvas, banner, 20, STRONG) or box
        lines = canvas.wrap(banner, place.width - 20, STRONG)
        place = _grown(canvas, place, len(lines) * STRONG.line_height + 6)
        _cover(canvas, place)
        words = Box.around(place.center, place.width - 20, len(lines) * STRONG.line_height)
        canvas.paragraph(banner, words, STRONG, theme.mark, CENTER)
        return None
    if player.outcomes and not (player.outcome_over and canvas.fits(hint.words, box, STRONG)):
        hint = Hint("No exploring, and no learning.")
    if not view.is_presentation:
        if run.forked and not player.training:
            board = describe_board(run.current, len(run.boards))
            hint = Hint(f"Changes go to {board}; X switches.", "next-board")
        room = box._replace(width=box.width - canvas.width_of(hint.words, STRONG) - 8)
        task = simulation.scenario.world_plugin.idea
        context = f"{task} {simulation.learner(view.agent).idea}"
        # The learner's idea can be left out, as its button's hint has it too.
        used = canvas.text(context if canvas.fits(context, room) else task, room, BODY, theme.muted)
        box = box.cut_left(used.width, 7)[1]
    if canvas.fits(hint.words, box, STRONG):
        align = RIGHT if view.layout == COMPARE else LEFT
        used = canvas.text(hint.words, box, STRONG, theme.mark, align)
        canvas.regions.append(Region(used.inset(-3), command=hint.command))
    return whole


def _grown(canvas: Canvas, line: Box, height: float) -> Box:
    """Return a line's box, grown to this height towards the middle of the window."""
    height = max(height, line.height)
    low = line.y > canvas.box.center[1]
    return line._replace(y=line.bottom - height if low else line.y - 2, height=height)


def _cover(canvas: Canvas, box: Box, border: Color | None = None) -> None:
    canvas.texts[:] = [each for each in canvas.texts if not box.holds(each[1].center)]
    canvas.rect(box, canvas.theme.raised, 8, border)


def _on_the_transport(canvas: Canvas, words: str, margin: float, style: Style) -> Box | None:
    """Return the place for a message in Watch and Compare, where it hides no result.

    It lies on the timeline, and if that is too short for two lines, on the buttons too.
    """
    places = {each.command: each.box for each in canvas.regions}
    if "back" in places or not {"play", "train", "output"} <= places.keys():
        return None
    play, left = places["play"], places["play"].right + 6
    for right in places.get("speed", places["train"]).x - 6, places["output"].right + 4:
        if len(canvas.wrap(words, right - left - margin, style)) <= 2:
            break
    return Box(left, play.y - 5, right - left, play.height + 10)


def _banner(canvas: Canvas, box: Box, session: Session) -> str:
    """Return the words for a mode that the person must know how to leave, if one is on."""
    player, view, world = session.player, session.view, session.simulation.world
    if game := session.steering.game:
        you, results = f"You steer {agent_label(view.agent)}", describe_game(game, world)
        lines = (
            f"{you}, and its learner learns from you. {describe_keys(world)}. {results}",
            f"{you}. {describe_keys(world)}. {results}",
            f"{you}. {results}",
        )
        whole = [f"{each} Esc lets go." for each in lines]
        fitting = (each for each in whole if canvas.width_of(each, STRONG) <= box.width - 22)
        return next(fitting, whole[-1])
    if player.stopped_by:
        keys = "Space goes on, J finds the time before, and B changes the stops."
        return f"Stopped: {player.stopped_by}. {keys}"
    if player.outcomes and view.layout != COMPARE:  # There, it would hide the verdict.
        back = "Space" if player.outcome_over else "Esc"
        return (
            "The outcome: one episode on a copy, with no exploring and no learning. "
            f"{back} goes back. Runs differ: N tries the next seed."
        )
    return ""


def draw_notice(
    canvas: Canvas, notice: Notice, dismiss: Callable[[], None], place: Box | None
) -> None:
    """Draw a notice where it hides no result: on the transport, in `place`, or at the foot."""
    theme = canvas.theme
    canvas.has_controls = True
    buttons = [command_button(notice.command)] if notice.command else []
    extra = sum(each.width(canvas) + 12 for each in buttons)
    place = _on_the_transport(canvas, notice.text, 28 + extra, BODY) or place
    whole = place or canvas.box.inset(widgets.PADDING, 4)
    lines = canvas.wrap(notice.text, whole.width - 28 - extra)[:8]
    width = max(map(canvas.width_of, lines), default=0) + 2
    height = len(lines) * BODY.line_height
    if place:
        box = _grown(canvas, place, height + 6)
    else:
        box = Box.around(whole.cut_bottom(height + 10)[0].center, width + extra + 28, height + 10)
    _cover(canvas, box, theme.bad if notice.is_error else theme.accent)
    widgets.hotspot(canvas, box, "", dismiss)
    words, rest = Box.around(box.center, width + extra, height).cut_left(width, 12)
    canvas.paragraph("\n".join(lines), words)
    widgets.button_row(canvas, Box.around(rest.center, rest.width, 22), buttons)


def draw_recording(canvas: Canvas, seconds: float) -> None:
    """Draw a red frame, and the time recorded in place of the Film button."""
    theme, whole = canvas.theme, canvas.box
    for edge in whole.cut_top(3), whole.cut_bottom(3), whole.cut_left(3), whole.cut_right(3):
        canvas.rect(edge[0], theme.bad)
    corner = Box(whole.right - 132, whole.bottom - 92, 100, 30)
    slot = next((each.box for each in canvas.regions if each.command == "output"), corner)
    _cover(canvas, slot)
    canvas.rect(slot, theme.bad, 8)
    dot, words = slot.inset(5, 0).cut_left(10, 4)
    canvas.shape(shapes.disc, dot.center, 9, theme.on_color)
    minutes, rest = divmod(int(seconds), 60)
    canvas.text(f"REC {minutes}:{rest:02}", words, STRONG, theme.on_color)
    canvas.regions.append(command_button("record").region(slot))


def draw_export(canvas: Canvas, name: str, share: float) -> None:
    """Draw an export's progress over the controls at the foot, so that notices stay visible."""
    theme, words = canvas.theme, f"Making {canvas.shortened(name, 400, STRONG)}; Esc stops"
    box = canvas.box.inset(widgets.PADDING * 0.8, 8).cut_bottom(38)[0]
    canvas.rect(box, theme.raised, 10, theme.accent)
    canvas.regions.append(Region(box))
    label, bar = box.inset(14, 0).cut_left(canvas.width_of(words, STRONG), 14)
    canvas.text(words, label, STRONG)
    widgets.meter(canvas, Box.around(bar.center, bar.width, 7), share)


def draw_wait(canvas: Canvas, words: str, share: float) -> None:
    """Dim the window, and draw a bar that sweeps to and fro while the person waits."""
    theme = canvas.theme
    canvas.veil(canvas.box, theme.background, 0.6)
    box = Box.around(canvas.box.center, canvas.width_of(words, STRONG) + 120, 56)
    canvas.rect(box, theme.raised, 10, theme.accent)
    label, bar = box.inset(16, 10).cut_top(22, 7)
    canvas.label(words, label.center, STRONG)
    widgets.meter(canvas, bar, 0)
    canvas.rect(Box(bar.x + share * (bar.width - 80), bar.y, 80, bar.height), theme.accent, 4)


def draw_hint(canvas: Canvas, hint: str) -> None:
    if canvas.pointer and hint:
        lines = canvas.wrap(hint, _HINT_WIDTH, SMALL)
        width = max(canvas.width_of(line, SMALL) for line in lines) + 20
        height = len(lines) * SMALL.line_height + 12
        x, y = canvas.pointer
        below = y + 22 + height < canvas.box.bottom
        top = y + 22 if below else y - 14 - height
        box = Box(x + 10, top, width, height).kept_in(canvas.box.inset(4))
        canvas.rect(box, canvas.theme.hover, 6, canvas.theme.line)
        canvas.paragraph("\n".join(lines), box.inset(9, 6), SMALL)
