"""The header has the main controls, and below it one line says what is going on."""

from render.commands import command_button, key_label
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, BOLD, STRONG, Style
from render.session.session import Session, is_untrained
from render.session.view import describe_board
from render.worlds.built_in import look_of
from sim.engine.layout import agent_label
from sim.worlds.building import AnyWorld

_CAPTION = Style(20, BOLD)


def draw_header(canvas: Canvas, box: Box, session: Session) -> None:
    simulation, view, player = session.simulation, session.view, session.player
    logo, row = box.cut_left(96, 6)
    canvas.text("symbiolab", logo, Style(17, BOLD))
    in_use = {simulation.learner(agent).name for agent in session.targets}
    learners = list(simulation.learners.values())[:9]
    target = f"Agent {agent_label(view.agent)}" if view.only_that_agent else "All agents"
    left = [
        command_button("world", f"{simulation.scenario.world_plugin.title} world"),
        *(
            command_button(f"learner-{number}", each.title, each.name in in_use)._replace(
                hint=each.idea
            )
            for number, each in enumerate(learners, 1)
        ),
        command_button("target", target, view.only_that_agent),
    ]
    right = [
        command_button("train", f"Train {simulation.value('episodes'):,}", bool(player.training)),
        command_button("outcome", active=bool(player.outcomes)),
        command_button("new"),
        command_button("help"),
    ]
    needs = [sum(each.width(canvas) + 6 for each in group) for group in (left, right)]
    piece, row = row.cut_right(min(needs[1], row.width * needs[1] / sum(needs)), 6)
    widgets.button_row(canvas, piece, right, from_right=True)
    widgets.button_row(canvas, row, left)


def draw_guide(canvas: Canvas, box: Box, session: Session) -> None:
    theme, simulation = canvas.theme, session.simulation
    if banner := banner_for(session):
        canvas.rect(box, theme.raised, 7)
        canvas.text(banner, box.inset(10, 0), STRONG, theme.mark, CENTER)
        return
    advice = _advice(session)
    room = box._replace(width=box.width - canvas.width_of(advice, STRONG) - 8)
    task = simulation.scenario.world_plugin.idea
    context = f"{task} {simulation.learner(session.view.agent).idea}"
    if not canvas.fits(context, room):
        context = task  # the learner's button has its idea too
    used = canvas.text(context, room, BODY, theme.muted)
    canvas.text(advice, box.cut_left(used.width, 7)[1], STRONG)


def draw_caption(canvas: Canvas, box: Box, caption: str) -> None:
    """Draw a caption, centred and as large as fits."""
    style = _CAPTION
    while (height := len(canvas.wrap(caption, box.width, style)) * style.line_height) > box.height:
        if style.size <= 10:
            break
        style = style._replace(size=style.size - 1)
    area = Box.around(box.center, box.width, min(height, box.height))
    canvas.paragraph(caption, area, style, align=CENTER)


def banner_for(session: Session) -> str:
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
    if player.outcomes:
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


def _advice(session: Session) -> str:
    simulation, agent = session.simulation, session.view.agent
    if session.player.training:
        return "Training; Space stops."
    if session.run.forked:
        board = describe_board(session.run.current, len(session.run.boards))
        return f"Changes go to {board}; X switches."
    if is_untrained(simulation, agent):
        return "It is untrained: press T."
    if simulation.world.judged_by_outcome:
        return "Press G for the outcome, then try another learner."
    mutual = simulation.strategy_name(agent) == "mutualism"
    agents = look_of(type(simulation.world)).agents_are
    return f"Try M for {'selfish' if mutual else 'mutualist'} {agents}, then T."
