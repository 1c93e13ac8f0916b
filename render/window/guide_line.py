"""One line of the window says what is going on, or what to try next. Clips leave it out."""

from render.commands import key_label
from render.drawing.box import Box
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.session.session import Session
from render.session.view import COMPARE, WATCH, describe_board
from render.window.guide import Hint
from render.worlds.built_in import look_of
from sim.engine.layout import agent_label
from sim.worlds.building import AnyWorld


def draw_guide(canvas: Canvas, box: Box, session: Session, hint: Hint) -> None:
    theme, simulation, view = canvas.theme, session.simulation, session.view
    if banner := _banner(session):
        place = _full_width(canvas, box, session)
        lines = len(canvas.wrap(banner, place.width - 20, STRONG))
        place = grown(canvas, place, lines * STRONG.line_height + 6)
        canvas.rect(place, theme.raised, 7)
        canvas.paragraph(banner, place.inset(10, 3), STRONG, theme.mark, CENTER)
        return
    if session.player.outcomes and not (
        session.player.outcome_over and canvas.fits(hint.words, box, STRONG)
    ):
        hint = Hint("No exploring, and no learning.")
    if not view.for_a_hall:
        if session.run.forked and not session.player.training:
            board = describe_board(session.run.current, len(session.run.boards))
            hint = Hint(f"Changes go to {board}; X switches.", "next-board")
        room = box._replace(width=box.width - canvas.width_of(hint.words, STRONG) - 8)
        task = simulation.scenario.world_plugin.idea
        context = f"{task} {simulation.learner(view.agent).idea}"
        # The learner's button has its idea too.
        used = canvas.text(context if canvas.fits(context, room) else task, room, BODY, theme.muted)
        box = box.cut_left(used.width, 7)[1]
    if canvas.fits(hint.words, box, STRONG):
        used = canvas.text(
            hint.words, box, STRONG, theme.mark, RIGHT if view.layout == COMPARE else LEFT
        )
        canvas.regions.append(Region(used.inset(-3), command=hint.command))


def notice_box(canvas: Canvas, session: Session) -> Box | None:
    """Return the line for a notice, unless a banner needs it."""
    free = canvas.guide and not _banner(session)
    return _full_width(canvas, canvas.guide, session) if canvas.guide and free else None


def grown(canvas: Canvas, line: Box, height: float) -> Box:
    """Return a line made as tall as asked, towards the middle of the window."""
    low = line.y > canvas.box.center[1]
    return line._replace(y=line.bottom + 5 - height if low else line.y - 2, height=height)


def _full_width(canvas: Canvas, guide: Box, session: Session) -> Box:
    if session.view.layout == COMPARE:
        margin = canvas.box.right - guide.right
        return Box(margin, guide.y - 2, canvas.box.width - 2 * margin, guide.height)
    return guide.inset(-12, 0) if session.view.layout == WATCH else guide


def _banner(session: Session) -> str:
    player = session.player
    if session.controlled is not None:
        keys = _describe_steering(session.simulation.world)
        return (
            f"You steer {agent_label(session.controlled)}, and its learner learns from you. "
            f"{keys}: one step a press. Esc lets go."
        )
    if player.stopped_by:
        keys = "Space goes on, J finds the time before, and B changes the stops."
        return f"Stopped: {player.stopped_by}. {keys}"
    if player.outcomes and session.view.layout != COMPARE:  # there, it would hide the verdict
        back = "Space" if player.outcome_over else "Esc"
        return (
            "The outcome: one episode on a copy, with no exploring and no learning. "
            f"{back} goes back. Runs differ: N tries the next seed."
        )
    return ""


def _describe_steering(world: AnyWorld) -> str:
    if not all(each.keys for each in world.actions):
        return "Click an action, or press its key"
    listed = ", ".join(f"{key_label(each.keys[0])} {each.name}" for each in world.actions)
    return look_of(type(world)).steering() or listed
