"""This panel says in large type how the episode on show is going."""

from render.board.overlays import brief
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, BOLD, HEADING, STRONG, Style
from render.panels.common.board import ShownBoard
from render.panels.common.transport import describe_step
from render.seeds.progress import learner_episode
from render.state.player import Player
from render.worlds.look import Standing
from sim.engine.layout import agent_label
from sim.running.simulation import Simulation

_LARGE = Style(26, BOLD)
_ROOM_FOR_LARGE, _ROOM_FOR_A_BADGE = 380, 52
_WITHOUT_TASK = 60  # the height of the words and the tokens
_TOKEN, _LEAST_TOKEN = 28, 13


def tally_height(canvas: Canvas, width: float, shown: Simulation) -> float:
    lines = canvas.wrap(shown.scenario.world_plugin.idea, width - 2 * widgets.PADDING)
    return 16 + _WITHOUT_TASK + min(len(lines), 3) * BODY.line_height


def draw_tally(canvas: Canvas, box: Box, board: ShownBoard, player: Player) -> None:
    theme, shown = canvas.theme, board.simulation
    if player.training:
        standing = Standing(f"Learning: episode {learner_episode(shown):,}")
    else:
        standing = board.standing(theme)
    box, task = widgets.panel(canvas, box).inset(0, -2).cut_top(_WITHOUT_TASK)
    canvas.paragraph(shown.scenario.world_plugin.idea, task, BODY, theme.muted)
    row, below = box.cut_top(32)
    step = "" if player.blurred else describe_step(shown)
    styles = (_LARGE, HEADING) if row.width >= _ROOM_FOR_LARGE else (HEADING,)
    style = next((each for each in styles if canvas.fits(standing.words, row, each)), STRONG)
    if canvas.width_of(standing.words, style) + canvas.width_of(step) < row.width - 12:
        canvas.text(step, row, BODY, theme.muted, RIGHT)
    elif canvas.lost_width or not standing.tokens:
        below = below.cut_right(canvas.text(step, below, BODY, theme.muted, RIGHT).width, 8)[1]
    canvas.text_or_hint(standing.words, row, style)
    if player.training:
        bar = Box.around(below.center, below.width, 8)
        widgets.meter(canvas, bar, player.training_progress)
    elif standing.tokens:
        _draw_tokens(canvas, below, standing)
    elif shown.scenario.is_crowd:
        rewards = shown.agents["score"]
        spread = (
            f"{brief(rewards.mean())} each, from {brief(rewards.min())} to {brief(rewards.max())}"
        )
        canvas.text(f"reward {spread}", below, BODY, theme.muted)
    else:
        _draw_rewards(canvas, below, shown)


def _draw_tokens(canvas: Canvas, box: Box, standing: Standing) -> None:
    count = max(sum(many for _, _, many in standing.tokens), 1)
    if box.width - canvas.width_of(standing.note) > 12 + 20 * min(count, 11):
        note = canvas.text(standing.note, box, BODY, canvas.theme.muted, RIGHT)
        box = box.cut_right(note.width, 12)[1]
    canvas.regions.append(Region(box, standing.note))
    pitch, x = min(_TOKEN, box.width / count), box.x
    for sprite, color, many in standing.tokens:
        if pitch < _LEAST_TOKEN:  # There are too many to tell apart, so they make a bar.
            canvas.rect(Box(x, box.center[1] - 7, max(pitch * many - 1, 0), 14), color, 3)
        for place in range(many) if pitch >= _LEAST_TOKEN else ():
            sprite.draw(canvas, (x + pitch * (place + 0.4), box.center[1]), min(pitch * 1.6, 38))
        x += pitch * many


def _draw_rewards(canvas: Canvas, box: Box, shown: Simulation) -> None:
    count = len(shown.agents)
    if count <= 4:
        box = box.cut_left(canvas.text("reward", box, BODY, canvas.theme.muted).width, 10)[1]
    slots = box._replace(width=min(box.width, 76 * count)).columns(count, 2)
    for agent, slot in zip(shown.agents, slots, strict=True):
        letter, (mark, rest) = agent_label(agent.index), slot.cut_left(20, 3)
        color = canvas.theme.agents[agent.index]
        if slot.width >= _ROOM_FOR_A_BADGE:
            widgets.badge(canvas, mark.center, 20, agent.index)
            canvas.text(brief(agent.score), rest, STRONG)
        else:
            canvas.text(brief(agent.score), slot, STRONG, color)
        hint = f"{letter}'s reward in this episode: {agent.score:,.10g}"
        canvas.regions.append(Region(slot, hint))
