"""One line of the window says what is going on, or what to try next. Clips leave it out."""

from render.commands.table import key_label
from render.drawing.box import Box
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.state.board_names import describe_board
from render.state.player import Player
from render.state.view import COMPARE, WATCH, View
from render.window.hints.guide import Hint
from render.worlds.built_in import look_of
from sim.engine.layout import agent_label
from sim.worlds.contract.building import AnyWorld


def draw_guide(canvas: Canvas, box: Box, player: Player, view: View, hint: Hint) -> Box | None:
    """Draw the line. Return the place for a notice, or None if a banner has taken that place."""
    theme, run, simulation = canvas.theme, player.run, player.run.simulation
    place = _full_width(canvas, box, view.layout)
    if banner := _banner(player, view):
        lines = len(canvas.wrap(banner, place.width - 20, STRONG))
        place = grown(canvas, place, lines * STRONG.line_height + 6)
        canvas.rect(place, theme.raised, 7)
        canvas.paragraph(banner, place.inset(10, 3), STRONG, theme.mark, CENTER)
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
        used = canvas.text(
            hint.words, box, STRONG, theme.mark, RIGHT if view.layout == COMPARE else LEFT
        )
        canvas.regions.append(Region(used.inset(-3), command=hint.command))
    return place


def grown(canvas: Canvas, line: Box, height: float) -> Box:
    """Return a line's box, grown to this height towards the middle of the window."""
    low = line.y > canvas.box.center[1]
    return line._replace(y=line.bottom + 5 - height if low else line.y - 2, height=height)


def _full_width(canvas: Canvas, guide: Box, layout: str) -> Box:
    if layout == COMPARE:
        margin = canvas.box.right - guide.right
        return Box(margin, guide.y - 2, canvas.box.width - 2 * margin, guide.height)
    return guide.inset(-12, 0) if layout == WATCH else guide


def _banner(player: Player, view: View) -> str:
    """Return the words for a mode that the person must know how to leave, if one is on."""
    if view.steering:
        keys = _describe_steering(player.run.simulation.world)
        return (
            f"You steer {agent_label(view.agent)}, and its learner learns from you. "
            f"{keys}: one step a press. Esc lets go."
        )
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


def _describe_steering(world: AnyWorld) -> str:
    if not all(each.keys for each in world.actions):
        return "Click an action, or press its key"
    listed = ", ".join(f"{key_label(each.keys[0])} {each.name}" for each in world.actions)
    return look_of(type(world)).steering() or listed
