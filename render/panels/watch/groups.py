"""For a crowd, this panel gives each group's size and reward, and says which earns more."""

from typing import NamedTuple

import numpy as np

from render.board.overlays import brief
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.seeds.progress import episodes_since_edit
from render.worlds.built_in import look_of
from render.worlds.colors import group_color
from sim.engine.layout import OTHERS
from sim.experiments.analysis.statistics import difference
from sim.history.set_ups import strategy_word
from sim.history.timeline import Timeline
from sim.running.groups import present_groups
from sim.running.simulation import Simulation
from sim.strategies.weights import MUTUALISM
from sim.support.errors import counted

_MOST_ROWS = 20  # of the curve. Shares drift under imitation, so older ones say little of today.
_ROW, _LEAST_ROW, _ICON = 30, 15, 24


class ShownGroup(NamedTuple):
    name: str
    size: int
    reward: float | None  # the mean for one member; None if it had no members in that time


class GroupStandings(NamedTuple):
    groups: list[ShownGroup]  # those that have members now
    period: str
    sentences: list[str]  # the most important first
    most: float  # the reward of a full bar: the highest that any group has had in an episode


def group_standings(timeline: Timeline) -> GroupStandings:
    """Measure the groups over the latest episodes since an edit, or else in this one so far."""
    simulation, since = timeline.simulation, episodes_since_edit(timeline)
    members, names = present_groups(simulation.state), simulation.scenario.groups
    now, past = np.bincount(members, minlength=len(names)), simulation.state.group_history()
    # A result may be a mean of only a few episodes, but the curve reaches further back.
    starts = np.append(0, past.episodes)[:-1]
    rows = np.flatnonzero(starts >= simulation.episodes - since)[-_MOST_ROWS:]
    if len(rows):
        sizes, rewards = past.sizes[rows], past.rewards[rows]
        span = counted(int(simulation.episodes - starts[rows[0]]), "episode")
        period = f"last {span.removeprefix('1 ')}"
    else:
        so_far = np.bincount(members, simulation.agents["score"], len(names))
        sizes, rewards = now[None].astype(float), so_far[None].astype(float)
        period, since = "so far", 0
    groups = [
        ShownGroup(names[at], int(now[at]), rewards[:, at].sum() / had if had else None)
        for at, had in enumerate(sizes.sum(axis=0).tolist())
        if now[at]
    ]
    most = max(
        (past.rewards / np.maximum(past.sizes, 1)).max(initial=0),
        *(each.reward or 0 for each in groups),
    )
    if len(groups) == 1:
        return GroupStandings(groups, period, [_on_giving(simulation, groups, since)], most)
    # The two largest groups are compared episode by episode, in those that had both.
    pair = sorted(groups, key=lambda group: -group.size)[:2]
    columns = [names.index(each.name) for each in pair]
    both = sizes[:, columns].all(axis=1)
    first, second = (rewards[both][:, columns] / sizes[both][:, columns]).T
    gap, words = difference(first.tolist(), second.tolist()), "Too early to say who earns more."
    if since and (gap.above(0) or gap.below(0)):
        richer, poorer = (_members(simulation, each) for each in pair[:: 1 if gap.above(0) else -1])
        words = f"In this run, {richer.lower()} earn more than {poorer.lower()}."
    elif both.sum() >= _MOST_ROWS:
        words = "Neither of the two largest groups clearly earns more."
    return GroupStandings(groups, period, [words, _on_giving(simulation, pair, since)], most)


def _members(simulation: Simulation, group: ShownGroup) -> str:
    word, agents = strategy_word(group.name), look_of(type(simulation.world)).agents_noun
    words = f"{word} {agents}" if word != group.name else f"{agents} with {word}"
    return "Mutualists" if group.name == MUTUALISM else words.capitalize()


def _on_giving(simulation: Simulation, groups: list[ShownGroup], episodes: int) -> str:
    """Say what each group earns for the others, unless agents may have changed their groups."""
    members, names = present_groups(simulation.state), simulation.scenario.groups
    sizes = simulation.state.recent_groups(episodes).sizes
    if not episodes or (sizes != np.bincount(members, minlength=len(names))).any():
        return ""
    given = simulation.state.recent_episodes(episodes).earned[..., OTHERS].mean(axis=0)
    if not given.any():
        return "No action here pays another agent."
    means = [given[members == names.index(each.name)].mean() for each in groups]
    effect = (
        f"cost others {brief(-means[0])}" if means[0] < 0 else f"earn {brief(means[0])} for others"
    )
    words = f"{_members(simulation, groups[0])} each {effect}"
    if len(groups) == 1:
        return f"{words}."
    second = brief(0.0 - means[1] if means[0] < 0 else means[1])
    return f"{words}, and {_members(simulation, groups[1]).lower()} {second}."


def draw_groups(canvas: Canvas, box: Box, simulation: Simulation, found: GroupStandings) -> None:
    theme, look, count = canvas.theme, look_of(type(simulation.world)), len(found.groups)
    whole, room = " ".join(found.sentences).strip(), box.height - count * _LEAST_ROW
    for said in whole, found.sentences[0], "":
        height = len(canvas.wrap(said, box.width)) * BODY.line_height if said else 0
        if height <= room:
            break
    words, box = box.cut_bottom(height)
    if said:
        canvas.paragraph(said, words)
    canvas.regions.append(Region(words, "" if said == whole else whole))
    shown = sorted(found.groups, key=lambda each: -each.size)[: int(box.height // _LEAST_ROW)]
    shown = [each for each in found.groups if each in shown]
    most = found.most or 1
    labels = [strategy_word(each.name).capitalize() for each in shown]
    figures = [f"{brief(each.reward)} each" if each.reward is not None else "new" for each in shown]
    name_width = max(canvas.width_of(f"000 {each}", STRONG) for each in labels)
    table = Box.around(box.center, box.width, min(box.height, _ROW * len(shown)))
    for group, label, figure, row in zip(
        shown, labels, figures, table.rows(len(shown)), strict=True
    ):
        color = group_color(theme, group.name)
        icon, rest = row.cut_left(_ICON, 4)
        look.draw_body(canvas, icon.center, min(_ICON, row.height), color, 0)
        name, rest = rest.cut_left(name_width, 8)
        canvas.text(f"{group.size} {label.lower()}", name, STRONG, color)
        amount, bar = rest.cut_right(canvas.width_of("−0,000 each"), 8)
        canvas.text(figure, amount, BODY, align=RIGHT)
        # A loss has no length to show beside a gain.
        widgets.meter(
            canvas, Box.around(bar.center, bar.width, 10), max(group.reward or 0, 0) / most, color
        )
        hint = (
            f"{_members(simulation, group)}: {group.size} now. Their mean reward, {found.period}."
        )
        canvas.regions.append(Region(row, hint))
