"""This page sets what an agent believed of each action beside what really follows from it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from render.board.findings import Findings
from render.commands import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.widgets import Button
from render.panels.questions import life, parts
from render.panels.values import aligned
from render.session import inquiry, questions
from render.session.session import Session
from render.session.study import Study
from sim.engine.layout import NONE, agent_label
from sim.inspection.rollouts import PATH_STEPS
from sim.inspection.what_if import Interval, Prospect, WhatIf
from sim.inspection.wording import counted, episode_range, figure

_MOST_ROWS = 6
_ROW = 27
_AROUND_THE_ROWS = 108
_LEAST_WITH_PLOT = 420
_LEAST_SUMMARY = 138
_NOTABLE = 0.2  # a gap between two chances
_NUMBER = 60  # room for one, at either end of a row


def draw_right(canvas: Canvas, box: Box, session: Session) -> Findings | None:
    simulation, view = session.simulation, session.view
    if job := session.job:
        parts.draw_progress(canvas, widgets.panel(canvas, box), job.label, job.progress)
        return None
    if simulation.turns[view.agent].chooser == NONE or not questions.at_rest(session):
        words = "Pause on a step, and each action is replayed to see what it is really worth."
        row, body = widgets.panel(canvas, box).cut_bottom(parts.BUTTONS)
        parts.draw_note(canvas, body, words)
        widgets.button_row(canvas, row, [command_button("worst-choice")], from_right=True)
        return None
    study = Study.of_choice(simulation, view.agent)
    if view.study and (view.study.step, view.study.states) == (study.step, study.states):
        study = view.study
    rows = min(simulation.world.action_count, _MOST_ROWS)
    roomy = box.height >= _LEAST_WITH_PLOT
    height = min(
        _AROUND_THE_ROWS + _ROW * rows, box.height * 0.48 if roomy else box.height - _LEAST_SUMMARY
    )
    top, bottom = box.cut_top(height, parts.GAP)
    hovered = _draw_judgement(canvas, widgets.panel(canvas, top), session, study)
    findings = life.draw_summary(canvas, widgets.panel(canvas, bottom), session, study, roomy)
    if hovered:
        name, prospect = hovered
        return Findings(
            f"Where “{name}” leads",
            f"Its next {PATH_STEPS} steps in the replays; wider is likelier",
            origin=study.cell,
            moves=prospect.moves,
        )
    return findings


def _draw_judgement(
    canvas: Canvas, box: Box, session: Session, study: Study
) -> tuple[str, Prospect] | None:
    """Draw a row for each action, and return the one under the mouse."""
    theme, world, agent = canvas.theme, session.simulation.world, study.agent
    row, box = box.cut_top(parts.BUTTONS, 2)
    row = _draw_search(canvas, row, session)
    chose = f"{agent_label(agent)} chose “{world.action_names[world.agents[agent].action]}”."
    parts.draw_title(canvas, row, agent, f"{chose} Was it right?", "Was it right?")
    found = parts.awaited(canvas, box, session, questions.was_it_right(session))
    if not found:
        return None
    key, box = box.cut_top(20, 2)
    verdict, box = box.cut_bottom(20, 2)
    _draw_key(canvas, key, found, agent)
    failure = " and ".join(
        each.words for each in world.happened(world.agents[agent]) if each.failure
    )
    words = _verdict(found, failure, brief=box.width < parts.ROOMY)
    fuller = f"{words[:-1]}{_difference(session, found)}."
    canvas.text_or_hint(fuller if canvas.fits(fuller, verdict) else words, verdict)

    prospects = _on_show(found)
    numbers = [
        0.0,
        *(part for each in prospects.values() for part in (each.believed, *_bounds(each))),
    ]
    numbers = [each for each in numbers if math.isfinite(each)]
    low, span, hovered = min(numbers), max(numbers) - min(numbers) or 1, None
    write = aligned(numbers)
    box = box._replace(height=min(box.height, len(prospects) * (_ROW + 4)))
    for (name, prospect), row in zip(prospects.items(), box.rows(len(prospects)), strict=True):
        pick = partial(
            setattr, session.view, "study", replace(study, place=world.action_names.index(name))
        )
        widgets.list_row(
            canvas, row.inset(-6, 0), Button("", hint=_hint(session, name, prospect), action=pick)
        )
        hovered = (name, prospect) if canvas.hovering(row) else hovered
        label, row = row.cut_left(70)
        canvas.text(name, label, STRONG if name == found.chosen else BODY)
        tag, row = row.cut_right(74)
        if name == found.chosen:
            canvas.text("chosen", tag, SMALL, theme.mark, RIGHT)
        elif name == found.best:
            canvas.text("best in fact", tag, SMALL, theme.good, RIGHT)
        track = row.inset(_NUMBER, 0)
        _draw_prospect(canvas, track, prospect, agent, lambda value: (value - low) / span, write)
    return hovered


def _verdict(found: WhatIf, failure: str, *, brief: bool) -> str:
    held = found.prospects[found.chosen]
    words = f"It believes {figure(held.believed)}, and really gets {figure(held.mean)}."
    if len(found.prospects) == 1:
        return f"{words} It had no other choice."
    if failure and found.best == found.chosen:
        return f"{words} It {failure}."
    if found.best == found.chosen:
        return f"{words} {'None' if brief else 'No other action'} is clearly better."
    return f"{words} “{found.best.capitalize()}” brings {figure(found.regret.mean)} more."


def _difference(session: Session, found: WhatIf) -> str:
    """Name the event whose chance differs most between the chosen action and the best."""
    chosen, best = (found.prospects[each].events for each in (found.chosen, found.best))
    chances = {
        each.words: (chosen.get(each.name, 0.0), best.get(each.name, 0.0))
        for each in session.simulation.world.events
    }
    gaps = {words: abs(one - other) for words, (one, other) in chances.items()}
    if max(gaps.values(), default=0) < _NOTABLE:
        return ""
    words = max(gaps, key=gaps.__getitem__)
    return ", and it then {0} in {2:.0%} of replays, not {1:.0%}".format(words, *chances[words])


def _on_show(found: WhatIf) -> dict[str, Prospect]:
    """Of many actions, keep the chosen one and the best, and those that it most believes in."""
    ranked = sorted(
        found.prospects,
        key=lambda name: (name not in (found.chosen, found.best), -found.prospects[name].believed),
    )
    return {name: each for name, each in found.prospects.items() if name in ranked[:_MOST_ROWS]}


def _bounds(prospect: Prospect) -> tuple[float, float, float]:
    return prospect.low, prospect.mean, prospect.high


def _draw_key(canvas: Canvas, row: Box, found: WhatIf, agent: int) -> None:
    theme, roomy = canvas.theme, row.width >= parts.ROOMY
    replays = counted(found.replays, "replay") + " of each action" * roomy
    canvas.text(replays, row, SMALL, theme.muted, RIGHT)
    fact = "what really follows" + ", with its 95% interval" * roomy
    for words, inside, rim in (
        ("what it believes", theme.panel, theme.text),
        (fact, theme.agents[agent], theme.agents[agent]),
    ):
        mark, row = row.cut_left(12, 5)
        canvas.shape(shapes.bead, mark.center, 11, inside, rim)
        row = row.cut_left(canvas.text(words, row, SMALL, theme.muted).width, 16)[1]


def _draw_prospect(
    canvas: Canvas,
    track: Box,
    prospect: Prospect,
    agent: int,
    share: Callable[[float], float],
    write: Callable[[float], str],
) -> None:
    theme, color, y = canvas.theme, canvas.theme.agents[agent], track.center[1]
    belief, low, fact, high = (
        track.x + min(1.0, max(0.0, share(each))) * track.width
        for each in (prospect.believed, *_bounds(prospect))
    )
    canvas.line([(min(belief, fact), y), (max(belief, fact), y)], theme.wall, 2)
    canvas.line([(low, y), (high, y)], color, 4)
    canvas.shape(shapes.bead, (belief, y), 15, theme.panel, theme.text)
    canvas.shape(shapes.disc, (fact, y), 10, color)
    # Each number goes on its own outer side, so the two never meet.
    mean = min(figure(prospect.mean), write(prospect.mean), key=lambda words: max(len(words), 5))
    ends = [(write(prospect.believed), theme.text), (mean, color)]
    left, right = ends if belief < fact else ends[::-1]
    room = _NUMBER - 6
    canvas.text(left[0], Box(min(belief, low) - 11 - room, y, room, 0), BODY, left[1], RIGHT)
    canvas.text(right[0], Box(max(belief, high) + 11, y, room, 0), BODY, right[1])


def _hint(session: Session, name: str, prospect: Prospect) -> str:
    words = {each.name: each.words for each in session.simulation.world.event_bits().values()}
    fact = Interval(prospect.mean, prospect.low, prospect.high)
    return "\n".join(
        [
            f"“{name}”: believed {figure(prospect.believed)}, in fact {fact}",
            *(
                f"In {100 * share:.3g}% of replays it {words[each]}"
                for each, share in prospect.events.items()
            ),
        ]
    )


def _draw_search(canvas: Canvas, row: Box, session: Session) -> Box:
    """Offer the search or, on a choice that it found, the way to the others."""
    timeline, suspects = session.timeline, session.suspects
    places = [(each.step, each.agent) for each in suspects.found] if suspects else []
    here = timeline.step, session.view.agent
    if not (suspects and suspects.log == timeline.log and here in places):
        return widgets.button_row(
            canvas, row, [command_button("worst-choice", active=True)], from_right=True
        )
    rank, hint = places.index(here), f"The worst judged of {episode_range(*suspects.episodes)}"
    go = partial(inquiry.go_to_suspect, session, suspects)
    buttons = [
        Button("←", hint="One that was judged worse", action=partial(go, rank - 1)),
        Button(f"worst {rank + 1} of {len(places)}", hint=hint, action=partial(go, 0), active=True),
        Button("→", hint="The next worst", action=partial(go, rank + 1)),
    ]
    return widgets.tabs(canvas, row, buttons)
