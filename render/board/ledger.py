"""A world with no map is shown as a ledger: what the agents chose in each step, and their pay."""

from collections.abc import Sequence

import numpy as np

from render.board.figures import draw_figure
from render.drawing.box import Box
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas
from render.drawing.text import SMALL, STRONG, TITLE, Style
from render.drawing.theme import Color, mix
from render.state.trail import Motion
from render.worlds.built_in import look_of
from sim.engine.layout import SLIPPED, Agent
from sim.records.record import Records
from sim.worlds.contract.building import AnyWorld

_HEAD, _STEP_WIDTH, _WIDEST, _GAP = 64, 34, 260, 5
_ONE_LINE = 150  # A narrower column has the pay under the action.
_MOST_ACTIONS = 6  # of a crowd's, which has a column for each action and not for each agent


def column_boxes(room: Box, world: AnyWorld) -> list[Box]:
    """Return a column for each agent, or in a crowd for each action."""
    count = min(world.action_count, _MOST_ACTIONS) if world.is_crowd else world.agent_count
    width = min(room.width - 2 * _STEP_WIDTH, count * _WIDEST)
    return Box.around(room.center, width, room.height - 12).columns(count, _GAP)


def draw_ledger(canvas: Canvas, room: Box, world: AnyWorld, motion: Motion) -> None:
    """Draw the episode's latest steps, with the newest on top."""
    theme, columns = canvas.theme, column_boxes(room, world)
    steps = [each.agents for each in reversed(motion.trail)]
    steps = steps or ([world.agents] if world.episode_step else [])
    # A crowd with many actions shows those that it takes most.
    counts = np.bincount(_actions(world.agents), minlength=world.action_count)
    actions = sorted(np.argsort(-counts, kind="stable")[: len(columns)].tolist())
    head, height = min(_HEAD, room.height / 4), 30 if columns[0].width >= _ONE_LINE else 38
    for index, column in enumerate(columns):
        top = column.cut_top(head)[0]
        if world.is_crowd:
            canvas.text(world.action_names[actions[index]], top, TITLE, align=CENTER)
        else:
            size = min(head, column.width) * 0.9
            draw_figure(canvas, top.center, size, look_of(type(world)), index)
    rows = Box(room.x, columns[0].y, columns[0].x - room.x - 8, columns[0].height)
    rows = rows.cut_top(head, 6)[1]
    if not steps:
        line = rows.cut_top(height)[0]._replace(width=room.width)
        canvas.text("Nobody has chosen yet.", line, SMALL, theme.muted, CENTER)
    for age, agents in enumerate(steps[: int(rows.height // (height + _GAP))]):
        row, rows = rows.cut_top(height, _GAP)
        canvas.text(f"{world.episode_step - age:,}", row, SMALL, theme.muted, RIGHT)
        entries = _by_action(agents, actions) if world.is_crowd else _by_agent(agents, world)
        for column, (action, words, pay) in zip(columns, entries, strict=True):
            color = theme.boards[-1 - action % len(theme.boards)]  # The first are strategies'.
            fill = mix(theme.panel, color, 0.18 if age else 0.4)
            box = row._replace(x=column.x, width=column.width)
            _draw_entry(canvas, box, (words, pay), fill, SMALL if age else STRONG)


def _actions(agents: Records[Agent]) -> list[int]:
    """Return what each agent did, which after a slip is not what it chose."""
    slipped = agents["events"] & SLIPPED != 0
    return list(np.where(slipped, agents["slipped_into"], agents["action"]).tolist())


def _by_agent(agents: Records[Agent], world: AnyWorld) -> list[tuple[int, str, str]]:
    done = zip(_actions(agents), agents["reward"].tolist(), strict=True)
    return [(action, world.action_names[action], _pay(reward)) for action, reward in done]


def _by_action(agents: Records[Agent], actions: Sequence[int]) -> list[tuple[int, str, str]]:
    done = np.array(_actions(agents))
    rewards = {action: agents["reward"][done == action] for action in actions}
    return [
        (
            action,
            f"{len(paid)} of {len(agents)}",
            f"{_pay(round(paid.mean(), 2))} each" if len(paid) else "",
        )
        for action, paid in rewards.items()
    ]


def _pay(amount: float) -> str:
    return f"{amount:+.4g}".replace("-", "−") if amount else "0"


def _draw_entry(
    canvas: Canvas, box: Box, texts: tuple[str, str], fill: Color, style: Style
) -> None:
    canvas.rect(box, fill, 6)
    if box.width >= _ONE_LINE:
        pay = canvas.text(texts[1], box.inset(10, 0), style, align=RIGHT)
        canvas.text(texts[0], box.inset(10, 0).cut_right(pay.width, 6)[1], style, align=LEFT)
    else:
        for words, line in zip(texts, box.inset(3, 2).rows(2), strict=True):
            canvas.text(words, line, style, align=CENTER)
