"""This page compares what an agent believed of each action with what really follows from it."""

import math
from functools import partial

from render.board.annotations import Annotations
from render.commands.table import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.widgets import Button
from render.panels.debug.values import aligned
from render.panels.pages import parts
from render.panels.pages.value_page import LEAST_PLOT, ValuePage
from render.state.questions import Questions
from render.state.tracked_value import TrackedValue
from sim.engine.layout import NONE, agent_label
from sim.inspection.questions.what_if import Prospect, WhatIf, judging_last_choice
from sim.inspection.replays.rollouts import PATH_STEPS, Interval
from sim.inspection.wording import episode_range, figure
from sim.support.errors import counted
from sim.worlds.contract.building import AnyWorld

_MOST_ROWS = 6
_ROW = 27
_AROUND_THE_ROWS = 108
_LEAST_WITH_PLOT = 420
_LEAST_SUMMARY = 138
_NOTABLE = 0.2  # A smaller gap between two chances is not worth a mention.
_NUMBER = 60  # the room for a number, at either end of a row


class RightPage(ValuePage):
    _has_choice = False

    def ask(self, questions: Questions) -> None:
        simulation, agent, picked = self.simulation, self.view.agent, self.view.tracked
        if simulation.turns[agent].chooser == NONE or not self.player.at_rest:
            return
        tracked = TrackedValue.of_choice(simulation, agent)
        if picked and (picked.step, picked.states) == (tracked.step, tracked.states):
            tracked = picked  # another action of the same choice
        subject = tracked.subject(simulation)
        assert subject
        self._has_choice, self.tracked, self.subject = True, tracked, subject
        question = partial(judging_last_choice, self.timeline, agent)
        self._judgement = questions.about_this_step("right", question, agent)
        self.ask_where_else(questions)
        self.ask_history(questions)

    def draw(self, canvas: Canvas, box: Box) -> Annotations | None:
        if job := self.player.job:
            parts.draw_progress(canvas, widgets.panel(canvas, box), job.label, job.progress)
            return None
        if not self._has_choice:
            words = "Pause on a step, and each action is replayed to see what it is really worth."
            row, body = widgets.panel(canvas, box).cut_bottom(parts.BUTTONS)
            parts.draw_note(canvas, body, words)
            widgets.button_row(canvas, row, [command_button("worst-choice")], from_right=True)
            return None
        rows = min(self.simulation.world.action_count, _MOST_ROWS)
        roomy = box.height >= _LEAST_WITH_PLOT
        most = box.height * 0.48 if roomy else box.height - _LEAST_SUMMARY
        top, bottom = box.cut_top(min(_AROUND_THE_ROWS + _ROW * rows, most), parts.GAP)
        hovered = self._draw_judgement(canvas, widgets.panel(canvas, top))
        self._draw_summary(canvas, widgets.panel(canvas, bottom), roomy)
        if not hovered:
            return self.meetings_on_the_board()
        name, prospect = hovered
        key = f"Its next {PATH_STEPS} steps in the replays; wider is likelier"
        title = f"Where “{name}” leads"
        return Annotations(title, key, origin=self.tracked.cell, moves=prospect.moves)

    def _draw_judgement(self, canvas: Canvas, box: Box) -> tuple[str, Prospect] | None:
        """Draw a row for each action, and return the one under the mouse."""
        theme, world, agent = canvas.theme, self.simulation.world, self.tracked.agent
        row, box = box.cut_top(parts.BUTTONS, 2)
        row = self._draw_search(canvas, row)
        chose = f"{agent_label(agent)} chose “{world.action_names[world.agents[agent].action]}”."
        parts.draw_title(canvas, row, agent, f"{chose} Was it right?", "Was it right?")
        found = self.result(canvas, box, self._judgement)
        if not found:
            return None
        key, box = box.cut_top(20, 2)
        verdict, box = box.cut_bottom(20, 2)
        _draw_key(canvas, key, found, agent)
        happened = world.happened(world.agents[agent])
        failure = " and ".join(each.words for each in happened if each.failure)
        words = _verdict(found, failure, brief=box.width < parts.ROOMY)
        fuller = f"{words[:-1]}{_difference(world, found)}."
        canvas.text_or_hint(fuller if canvas.fits(fuller, verdict) else words, verdict)

        prospects = _on_show(found)
        every = (value for each in prospects.values() for value in _numbers(each))
        numbers = [0.0, *filter(math.isfinite, every)]
        hovered = None
        box = box._replace(height=min(box.height, len(prospects) * (_ROW + 4)))
        for (name, prospect), row in zip(prospects.items(), box.rows(len(prospects)), strict=True):
            rival = self.tracked.rival(self.simulation, self.subject, name)
            pick = partial(setattr, self.view, "tracked", rival)
            widgets.list_row(canvas, row.inset(-6, 0), _hint(world, name, prospect), pick)
            hovered = (name, prospect) if canvas.hovering(row) else hovered
            label, row = row.cut_left(70)
            canvas.text(name, label, STRONG if name == found.chosen else BODY)
            tag, row = row.cut_right(74)
            if name == found.chosen:
                canvas.text("chosen", tag, SMALL, theme.mark, RIGHT)
            elif name == found.best:
                canvas.text("best in fact", tag, SMALL, theme.good, RIGHT)
            _draw_prospect(canvas, row.inset(_NUMBER, 0), prospect, agent, numbers)
        return hovered

    def _draw_summary(self, canvas: Canvas, box: Box, with_plot: bool) -> None:
        """Draw the value's life in brief, with what its state leaves out."""
        row, box = box.cut_top(parts.BUTTONS, 4)
        hint = "Follow this value back, update by update, to the reward that paid for it"
        go = partial(self.debugger.go_to_reward, self.tracked)
        button = Button("Go to its reward", hint=hint, action=go)
        self.draw_title(canvas, widgets.button_row(canvas, row, [button], from_right=True))
        if self.meetings:
            found = self.meetings.result
            headline, detail = self.describe_meetings(found) if found else ("", "")
            height = parts.finding_height(canvas, box.width, headline, detail)
            height = min(height or 2 * BODY.line_height, box.height)
            words, box = box.cut_bottom(height if with_plot else box.height, 4)
            if self.result(canvas, words, self.meetings):
                parts.draw_finding(canvas, words, headline, detail)
        if box.height >= LEAST_PLOT:
            self.draw_plot(canvas, box)

    def _draw_search(self, canvas: Canvas, row: Box) -> Box:
        """Offer the search for the worst choice. On a choice that it found, offer the others."""
        timeline, worst = self.timeline, self.debugger.worst_choices
        places = [(each.step, each.agent) for each in worst.found] if worst else []
        here = timeline.step, self.view.agent
        if not (worst and worst.log == timeline.log and here in places):
            search = command_button("worst-choice", active=True)
            return widgets.button_row(canvas, row, [search], from_right=True)
        rank, hint = places.index(here), f"The worst judged of {episode_range(*worst.episodes)}"
        go = partial(self.debugger.go_to_worst_choice, worst)
        label = f"worst {rank + 1} of {len(places)}"
        buttons = [
            Button("←", hint="One that was judged worse", action=partial(go, rank - 1)),
            Button(label, hint=hint, action=partial(go, 0), active=True),
            Button("→", hint="The next worst", action=partial(go, rank + 1)),
        ]
        return widgets.tabs(canvas, row, buttons)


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


def _difference(world: AnyWorld, found: WhatIf) -> str:
    """Name the event whose chance differs most between the chosen action and the best."""
    chosen, best = (found.prospects[each].events for each in (found.chosen, found.best))
    chances = {
        each.words: (chosen.get(each.name, 0.0), best.get(each.name, 0.0)) for each in world.events
    }
    gaps = {words: abs(one - other) for words, (one, other) in chances.items()}
    if max(gaps.values(), default=0) < _NOTABLE:
        return ""
    words = max(gaps, key=gaps.__getitem__)
    return ", and it then {0} in {2:.0%} of replays, not {1:.0%}".format(words, *chances[words])


def _on_show(found: WhatIf) -> dict[str, Prospect]:
    """Return the actions to list: the chosen, the best, and those with the highest values."""
    prospects, first = found.prospects, (found.chosen, found.best)
    ranked = sorted(prospects, key=lambda name: (name not in first, -prospects[name].believed))
    return {name: each for name, each in prospects.items() if name in ranked[:_MOST_ROWS]}


def _numbers(prospect: Prospect) -> list[float]:
    return [prospect.believed, prospect.low, prospect.mean, prospect.high]


def _draw_key(canvas: Canvas, row: Box, found: WhatIf, agent: int) -> None:
    theme, roomy = canvas.theme, row.width >= parts.ROOMY
    replays = counted(found.replays, "replay") + (" of each action" if roomy else "")
    canvas.text(replays, row, SMALL, theme.muted, RIGHT)
    fact = "what really follows" + (", with its 95% interval" if roomy else "")
    for words, inside, rim in (
        ("what it believes", theme.panel, theme.text),
        (fact, theme.agents[agent], theme.agents[agent]),
    ):
        mark, row = row.cut_left(12, 5)
        canvas.shape(shapes.bead, mark.center, 11, inside, rim)
        row = row.cut_left(canvas.text(words, row, SMALL, theme.muted).width, 16)[1]


def _draw_prospect(
    canvas: Canvas, track: Box, prospect: Prospect, agent: int, numbers: list[float]
) -> None:
    """Draw an action's belief and fact, on a track that has room for all the `numbers`."""
    theme, color, y = canvas.theme, canvas.theme.agents[agent], track.center[1]
    least, span, write = min(numbers), max(numbers) - min(numbers) or 1, aligned(numbers)
    shares = (min(1.0, max(0.0, (each - least) / span)) for each in _numbers(prospect))
    belief, low, fact, high = (track.x + share * track.width for share in shares)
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


def _hint(world: AnyWorld, name: str, prospect: Prospect) -> str:
    words = {each.name: each.words for each in world.event_bits().values()}
    fact = Interval(prospect.mean, prospect.low, prospect.high)
    lines = [f"“{name}”: believed {figure(prospect.believed)}, in fact {fact}"]
    for event, share in prospect.events.items():
        lines.append(f"In {100 * share:.3g}% of replays it {words[event]}")
    return "\n".join(lines)
