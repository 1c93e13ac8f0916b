"""These panels show a game: the person's result beside the learner's, the keys, and who won."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from render.charts.measure import counts_steps, unit_of, written
from render.commands.steering import AGAIN_KEY, Steering
from render.commands.table import command_button, key_label
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas
from render.drawing.text import BODY, BOLD, HEADING, STRONG, TITLE, Style
from render.drawing.widgets import Button
from render.seeds.progress import starts_blank
from render.state.game import GameResult, SteeredGame
from render.worlds.built_in import look_of
from render.worlds.colors import agent_colors
from sim.engine.layout import agent_label
from sim.learners.external.policy import Policy
from sim.running.outcomes import headline_of
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Action

_LARGE = Style(26, BOLD)
_MOST_ROWS = 6
_BADGE = 24
# By who did better for the agent, and who for the group. Any other game was won or lost outright.
_UNDECIDED = {
    (0, 0): "A draw",
    (1, -1): "Better for you, worse for the group",
    (-1, 1): "Better for the group, worse for you",
}
# A learner that counts the others' reward is not beaten by its own reward alone.
_SAME_FOR_THE_GROUP = {
    (1, 0): "More for you, the same for the group",
    (-1, 0): "Less for you, the same for the group",
}


def describe_keys(world: AnyWorld) -> str:
    if not all(each.keys for each in world.actions):
        return "Click an action, or press its key"
    listed = ", ".join(f"{key_label(each.keys[0])} {each.name}" for each in world.actions)
    return look_of(type(world)).steering_help() or listed


def describe_winner(game: SteeredGame) -> str:
    leads = game.leads
    if not leads:
        return "The learner is still playing"
    if game.rival_shares and leads in _SAME_FOR_THE_GROUP:
        return _SAME_FOR_THE_GROUP[leads]
    return _UNDECIDED.get(leads, "You beat the learner" if sum(leads) > 0 else "The learner wins")


def describe_game(game: SteeredGame, world: AnyWorld) -> str:
    """Sum up both results in one line, for Debug."""
    (reward, group), (its_reward, its_group) = (
        _figures(world, each) for each in (game.yours, game.learners)
    )
    you = f"{describe_winner(game)}. You got" if game.leads else "You so far:"
    since = f", from step {game.first_step:,}," if game.first_step else ""
    return (
        f"{you} reward {reward}, the group's {unit_of(world)} {group}. "
        f"The learner{since} ends with {its_reward} and {its_group}."
    )


def _group_measure(world: AnyWorld) -> str:
    return "total reward" if world.headline == "reward" else headline_of(world).label


def _figures(world: AnyWorld, result: GameResult | None) -> list[str]:
    if result is None:
        return ["?", "?"]
    reward, group = (f"{round(each, 6):z,.7g}".replace("-", "−") for each in result)
    measure = headline_of(world)
    return [reward, written(world, result.group) if measure.share or measure.per else group]


def draw_results(
    canvas: Canvas, box: Box, game: SteeredGame, shown: Simulation, play_as: Callable[[int], None]
) -> None:
    """Draw who the person is, the task, and a table of the two results."""
    theme, world, letter = canvas.theme, shown.world, agent_label(game.agent)
    row, box = widgets.panel(canvas, box).cut_top(28, 2)
    title = canvas.text(f"You are {letter}", row, HEADING, agent_colors(theme, shown)[game.agent])
    _draw_other_agents(canvas, row.cut_left(title.width, 12)[1], game.agent, shown, play_as)
    table, task = box.cut_bottom(min(box.height - 2 * BODY.line_height, 132))
    canvas.paragraph(shown.scenario.world_plugin.idea, task, BODY, theme.muted)

    names, table = table.cut_left(table.width * 0.4)
    measure = _group_measure(world) + (" (fewer is better)" if counts_steps(world) else "")
    labels = (f"{letter}'s reward",), ("The group", measure)
    for lines, cell in zip(labels, names.rows(3)[1:], strict=True):
        _draw_lines(canvas, cell, lines, 0)
    heads = (
        ("You", "whole episode" if game.over else "so far"),
        ("The learner", "whole episode"),
    )
    for side, head, result, column in zip(
        (1, -1), heads, (game.yours, game.learners), table.columns(2, 6), strict=True
    ):
        canvas.rect(column, theme.raised, 8)
        top, *cells = column.inset(4, 0).rows(3)
        _draw_lines(canvas, top, head, CENTER)
        for words, lead, cell in zip(
            _figures(world, result), game.leads or (0, 0), cells, strict=True
        ):
            style = _LARGE if canvas.fits(words, cell, _LARGE) else STRONG
            canvas.text(words, cell, style, theme.good if lead == side else theme.text, CENTER)


def _draw_lines(canvas: Canvas, box: Box, lines: Sequence[str], align: float) -> None:
    """Draw a name, and under it any note."""
    rows = Box.around(box.center, box.width, len(lines) * 16).rows(len(lines))
    canvas.text_or_hint(lines[0], rows[0], STRONG, align=align)
    for words, row in zip(lines[1:], rows[1:], strict=True):
        canvas.text_or_hint(words, row, BODY, canvas.theme.muted, align)


def _draw_other_agents(
    canvas: Canvas, row: Box, steered: int, shown: Simulation, play_as: Callable[[int], None]
) -> None:
    few = range(0 if shown.scenario.is_crowd else len(shown.agents))
    others = [each for each in few if each != steered]
    for agent in reversed(others[: int((row.width - 60) // (_BADGE + 3))]):
        slot, row = row.cut_right(_BADGE, 3)
        if canvas.hovering(slot):
            canvas.shape(shapes.disc, slot.center, _BADGE + 4, canvas.theme.text)
        widgets.badge(canvas, slot.center, _BADGE, agent)
        hint = f"Play as {agent_label(agent)}, in a fresh episode"
        widgets.hotspot(canvas, slot, hint, partial(play_as, agent))
    if others:
        canvas.text("or play", row.cut_right(4)[1], BODY, canvas.theme.muted, RIGHT)


def draw_game_controls(
    canvas: Canvas, box: Box, game: SteeredGame, shown: Simulation, steering: Steering, step: str
) -> None:
    """Draw the keys while the person plays, and at the end who won."""
    theme, world = canvas.theme, shown.world
    foot, box = widgets.panel(canvas, box, theme.mark if game.over else None).cut_bottom(28, 6)
    buttons = [Button("Let go", "Esc", "Give the agent back to its learner", "control")]
    if game.over:
        again = partial(steering.play_as, game.agent)
        buttons.insert(0, Button("Another go", AGAIN_KEY, action=again, active=True))
        row, box = box.cut_top(30, 2)
        canvas.text(describe_winner(game), row, HEADING, theme.mark)
        canvas.paragraph(" ".join(_notes(game, shown)), box)
    elif steering.ends_by_itself:
        words = "You have no more moves to make. The episode plays on to its end."
        canvas.paragraph(words, box, STRONG, theme.mark)
    else:
        hint = f"Choose “{world.actions[-1].name}” for the rest of the episode"
        buttons.insert(0, Button("Skip to the end", hint=hint, action=steering.skip_to_the_end))
        box = canvas.paragraph(f"{describe_keys(world)}.", box, TITLE, theme.mark)
        box = canvas.paragraph(
            "The world waits for you: one step a press, or hold a key.", box, BODY, theme.muted
        )
        draw_actions(canvas, box.cut_top(4)[1], world.actions, steering.move)
    foot = widgets.button_row(canvas, foot, buttons, from_right=True)
    if canvas.fits(step, foot):
        canvas.text(step, foot, BODY, theme.muted)


def _notes(game: SteeredGame, shown: Simulation) -> Iterator[str]:
    """Yield what a person must know to judge the result."""
    start = (
        f"from step {game.first_step:,} of this episode" if game.first_step else "in this episode"
    )
    learner, letter = shown.learner(game.agent), agent_label(game.agent)
    learns = not issubclass(learner.code, Policy)
    played = f"{learner.title} played {letter} {start} on a copy, with the same luck"
    if learns and starts_blank(shown, game.agent):
        played += f", after {counted(game.training, 'episode')} of training"
    yield f"{played}."
    if game.rival_shares:
        yield "It counts the others' reward too."
    if learns:
        yield f"It learns from your moves; {command_button('undo').key} takes them back."


def _key_place(action: Action) -> int:
    """Put the arrows' buttons first, with left on the left."""
    arrows = "Left", "Up", "Down", "Right"
    return next((arrows.index(key) for key in action.keys[:1] if key in arrows), len(arrows))


def draw_actions(
    canvas: Canvas, box: Box, actions: Sequence[Action], steer: Callable[[int], None]
) -> None:
    """Draw a button for each action."""
    across = len(actions) if len(actions) <= 5 else max(math.ceil(len(actions) / _MOST_ROWS), 4)
    down = math.ceil(len(actions) / across)
    grid = Box.around(box.center, box.width, min(box.height, down * 38))
    slots = (slot for row in grid.rows(down, 3) for slot in row.columns(across, 4))
    ordered = sorted(enumerate(actions), key=lambda each: _key_place(each[1]))
    for (number, action), slot in zip(ordered, slots, strict=False):
        key = key_label(action.keys[0]) if action.keys else ""
        button = Button(action.name, key, f"{action.name} {key}", action=partial(steer, number))
        roomy = button.width(canvas) - 10 <= slot.width
        widgets.button(canvas, slot, button if roomy else button._replace(key=""))
