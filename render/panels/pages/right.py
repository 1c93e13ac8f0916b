"""This page shows what each action really brings, to the agent and to the others."""

import math
from dataclasses import replace
from functools import partial

from render.board.annotations import Annotations
from render.commands.table import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.theme import Color, mix
from render.drawing.widgets import Button
from render.panels.pages import parts
from render.panels.pages.no_return import draw_no_return
from render.panels.pages.value_page import ValuePage
from render.state.questions import Questions
from render.state.tracked_value import TrackedValue
from sim.charts.axis import compact
from sim.engine.layout import NONE, agent_label, own_party
from sim.inspection.present.choices import plays_a_policy
from sim.inspection.questions.trade_offs import about
from sim.inspection.questions.what_if import Prospect, WhatIf, cannot_tell, judging_last_choice
from sim.inspection.replays.rollouts import PATH_STEPS, Interval
from sim.inspection.wording import episode_range, figure
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.worlds.contract.building import AnyWorld

_SEARCHES = "worst-choice", "costliest-choice", "no-return"
_MOST_ROWS = 6
_ROW, _LEAST_ROW = 34, 17
_HEADS = 36  # the height of the columns' headings
_NOTABLE = 0.2  # A smaller gap between two chances is not worth a mention.
_NUMBER = 42  # the room for a number


class RightPage(ValuePage):
    _has_choice = False

    def ask(self, questions: Questions) -> None:
        simulation, agent = self.simulation, self.view.agent
        if simulation.turns[agent].chooser == NONE or not self.player.at_rest:
            return
        self._has_choice, self.tracked = True, TrackedValue.of_choice(simulation, agent)
        if self.debugger.no_return:
            return
        question = partial(judging_last_choice, self.timeline, agent)
        self._judgement = questions.about_this_step("right", question, agent)
        self.ask_where_else(questions)

    def draw(self, canvas: Canvas, box: Box) -> Annotations | None:
        agent, doom, rank = self.view.agent, self.debugger.no_return, self._rank()
        worst = None if rank is None else self.debugger.worst_choices
        if canvas.has_controls:
            row, box = box.cut_top(parts.BUTTONS + 4, parts.GAP)
            shown = "no-return" if doom else worst and _SEARCHES[worst.for_others]
            _draw_searches(canvas, row, shown or "")
        body = widgets.panel(canvas, box)
        if doom and not ((job := self.player.job) and job.label != "Seeking"):
            # A crowd's mutualist has the colour of the plot's other line.
            in_crowd = self.simulation.scenario.is_crowd
            color = canvas.theme.text if in_crowd else self.color(canvas, agent)
            draw_no_return(canvas, body, doom, color, self.timeline.step, self.navigator.seek)
            return Annotations(origin=self.tracked.cell) if self._has_choice else None
        if job := self.player.job:
            parts.draw_progress(canvas, body, job.label, job.progress)
        elif not self._has_choice:
            words = "Pause on a step, and each action is replayed to see what it is really worth."
            parts.draw_note(canvas, body, words)
        else:
            return self._draw_judgement(canvas, body, rank)
        return None

    def _draw_judgement(self, canvas: Canvas, box: Box, rank: int | None) -> Annotations | None:
        world, agent = self.simulation.world, self.tracked.agent
        row, box = box.cut_top(parts.BUTTONS, 4)
        if rank is not None:
            row = self._draw_ranks(canvas, row, rank)
        chose = f"{agent_label(agent)} chose “{world.action_names[world.agents[agent].action]}”."
        self.draw_heading(canvas, row, agent, f"{chose} Was it right?", chose)
        found = self.result(canvas, box, self._judgement)
        if not found:
            return None
        story, verdict = f"{found.deed} {found.effect}", _verdict(self.simulation, found, agent)
        worst = self.debugger.worst_choices
        about_others = worst.for_others if worst and rank is not None else bool(found.reason)
        meetings = None if about_others else self.meetings and self.meetings.result
        if about_others:
            finding = story, found.reason
        elif meetings and meetings.contrast:
            finding = verdict, " ".join(self.describe_meetings(meetings))
        else:
            finding = verdict, f"{story} {found.reason}".strip() if found.effect else ""

        prospects = _on_show(found)
        most = box.height - _HEADS - _LEAST_ROW * len(prospects) - parts.GAP
        needed = parts.finding_height(canvas, box.width, *finding)
        spare = box.height - min(needed + 1, most) - parts.GAP
        table, box = box.cut_top(min(spare, _HEADS + _ROW * len(prospects)), parts.GAP)
        hovered = self._draw_table(canvas, table, found, prospects)
        box = parts.draw_finding(canvas, box, *finding)
        self._draw_foot(canvas, box, found, verdict if about_others else "")
        if hovered:
            key = f"Its next {PATH_STEPS} steps in the replays; wider is likelier"
            moves = prospects[hovered].moves
            return Annotations(
                f"Where “{hovered}” leads", key, origin=self.tracked.cell, moves=moves
            )
        if meetings and meetings.contrast:
            return self.meetings_on_the_board()
        return Annotations(origin=self.tracked.cell)

    def _draw_foot(self, canvas: Canvas, box: Box, found: WhatIf, verdict: str) -> None:
        """Draw what the numbers are, and the way to the reward behind the belief, if they fit."""
        if box.height < parts.BUTTONS:
            return
        row, box = box.cut_bottom(parts.BUTTONS, 4)
        hint = "Follow this belief back, update by update, to the reward behind it"
        go = partial(self.debugger.go_to_reward, self.tracked)
        button = Button("Go to its reward", hint=hint, action=go)
        row = widgets.button_row(canvas, row, [button] * bool(self.tracked.states), from_right=True)
        replays = f"{counted(found.replays, 'replay')} of each action"
        lines = f"The discounted reward that follows, in {replays}", replays
        canvas.text(canvas.first_that_fits(lines, row, SMALL), row, SMALL, canvas.theme.muted)
        for words in verdict, _on_credit(self.simulation, self.tracked.agent):
            if words and box.height >= 6 + len(canvas.wrap(words, box.width)) * BODY.line_height:
                box = canvas.paragraph(words, box.cut_top(6)[1], BODY, canvas.theme.muted)

    def _draw_table(
        self, canvas: Canvas, box: Box, found: WhatIf, prospects: dict[str, Prospect]
    ) -> str | None:
        """Draw a row for each action, and return the action under the mouse."""
        theme, world, agent = canvas.theme, self.simulation.world, self.tracked.agent
        rest = [each for each in range(world.agent_count) if each != agent]
        others = agent_label(rest[0]) if len(rest) == 1 else "the others"
        colors = (
            self.color(canvas, agent),
            self.color(canvas, rest[0]) if len(rest) == 1 else theme.muted,
        )
        widest = max(canvas.width_of(name, STRONG) for name in prospects)

        def cells(row: Box) -> list[Box]:
            label, row = row.cut_left(min(widest + 4, row.width / 5), 10)
            sums, row = row.cut_right(row.width * (0.46 if rest else 0.6), 14)
            return [label, sums, *row.columns(2 if rest else 1, 14)]

        heads, box = box.cut_top(_HEADS)
        _, sums, *shares = cells(heads)
        for head, whom, color in zip(shares, (found.agent, others), colors, strict=False):
            canvas.text(f"for {whom}", head.cut_top(18)[0], STRONG, color, CENTER)
        # A crowd's whole reward would dwarf both the agent's own, and the gaps between actions.
        base = prospects[found.chosen].others if world.is_crowd else 0.0
        if world.is_crowd:
            under = shares[1].cut_top(18)[1]
            canvas.text("beside its choice", under, SMALL, theme.muted, CENTER)
            hint = f"After “{found.chosen}” they get {figure(base)}. A small gap may be luck."
            canvas.regions.append(Region(shares[1], hint))
        _draw_key(canvas, sums, self.simulation, agent, others, colors[0])
        earned = {name: (each.own, each.others - base) for name, each in prospects.items()}
        amounts = [0.0, *(part for each in earned.values() for part in each)]
        # Beside a large belief, a tiny reward must not get a long bar.
        amounts.append(
            max(filter(math.isfinite, [0.0, *(e.believed for e in prospects.values())])) / 4
        )
        every = (value for each in prospects.values() for value in _numbers(each))
        numbers, hovered = [0.0, *filter(math.isfinite, every)], None
        for (name, prospect), row in zip(prospects.items(), box.rows(len(prospects)), strict=True):
            if name == found.chosen:
                canvas.rect(row.inset(-6, 1), theme.raised, 6)
            hint, life = _hint(world, name, prospect), None
            if self.tracked.states:
                rival = replace(self.tracked, place=world.action_names.index(name))
                hint += "\nClick to see how that belief came about"
                life = partial(self.debugger.show_life, rival)
            widgets.list_row(canvas, row.inset(-6, 0), hint, life)
            hovered = name if canvas.hovering(row) else hovered
            label, sums, *shares = cells(row)
            better = name == found.best != found.chosen
            ink = theme.good if better else None
            canvas.text(name, label, STRONG if name == found.chosen else BODY, ink)
            for cell, amount, color in zip(shares, earned[name], colors, strict=False):
                _draw_bar(canvas, cell, amount, color, amounts)
            _draw_prospect(canvas, sums.inset(_NUMBER + 8, 0), prospect, colors[0], numbers)
        return hovered

    def _rank(self) -> int | None:
        """Return the place of the choice on show among those that the last search found."""
        worst, here = self.debugger.worst_choices, (self.timeline.step, self.view.agent)
        places = [(each.step, each.agent) for each in worst.found] if worst else []
        return (
            places.index(here)
            if worst and worst.log == self.timeline.log and here in places
            else None
        )

    def _draw_ranks(self, canvas: Canvas, row: Box, rank: int) -> Box:
        worst = self.debugger.worst_choices
        assert worst
        go = partial(self.debugger.go_to_worst_choice, worst)
        word = "costliest" if worst.for_others else "worst"
        hint = f"The {word} that was found in {episode_range(*worst.episodes)}"
        buttons = [
            Button("←", hint="The one before", action=partial(go, rank - 1)),
            Button(f"{word} {rank + 1} of {len(worst.found)}", hint=hint, action=partial(go, 0)),
            Button("→", hint=f"The next {word}", action=partial(go, rank + 1)),
        ]
        return widgets.tabs(canvas, row, buttons)


def _draw_searches(canvas: Canvas, row: Box, shown: str) -> None:
    """Offer the three ways to go, across the whole row."""
    buttons = [command_button(name, active=name == shown) for name in _SEARCHES]
    if widgets.row_width(canvas, buttons) > row.width:
        short = "Worst choice", "Costs others most", "When doomed?"
        buttons = [each._replace(label=label) for each, label in zip(buttons, short, strict=True)]
    spare = (row.width - widgets.row_width(canvas, buttons)) / len(buttons)
    for button in buttons:
        slot, row = row.cut_left(button.width(canvas) + spare, 6)
        widgets.button(canvas, slot, button)


def _verdict(simulation: Simulation, found: WhatIf, agent: int) -> str:
    world, held = simulation.world, found.prospects[found.chosen]
    words = f"It believes {figure(held.believed)}, and really gets {figure(held.mean)}."
    if math.isnan(held.believed):
        words = f"Its learner has no beliefs. It really gets {figure(held.mean)}."
    elif plays_a_policy(simulation, agent):
        words = f"Its policy's rating, {figure(held.believed)}, need not be a reward. "
        words += f"It really gets {figure(held.mean)}."
    failures = [each.words for each in world.happened(world.agents[agent]) if each.failure]
    if len(found.prospects) == 1:
        return f"{words} It had no other choice."
    if found.best != found.chosen:
        more = f"“{found.best.capitalize()}” brings {figure(found.regret.mean)} more"
        return f"{words} {more}{_difference(world, found)}."
    if failures:
        return f"{words} It {' and '.join(failures)}."
    if unsure := cannot_tell(found.regret, found.replays):
        return f"{words} {unsure}"
    return f"{words} No other action is clearly better, if it then goes on as it has learned."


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
    prospects = found.prospects
    first = found.chosen, found.best, found.trade_off and found.trade_off.rival
    ranked = sorted(prospects, key=lambda name: (name not in first, -prospects[name].believed))
    return {name: each for name, each in prospects.items() if name in ranked[:_MOST_ROWS]}


def _numbers(prospect: Prospect) -> list[float]:
    return [prospect.believed, prospect.low, prospect.mean, prospect.high]


def _on_credit(simulation: Simulation, agent: int) -> str:
    """Say why the columns need not add up, if the agent counts only the rewards that it causes."""
    if len(simulation.agents) == 1 or not simulation.learner_state(agent).counts_caused:
        return ""
    who = agent_label(agent)
    why = "" if plays_a_policy(simulation, agent) else f", as {who} learns from that"
    return (
        f"The last column is only what {who}'s own actions bring{why}. "
        f"The bars also hold what the others go on to do, to {who} and for themselves."
    )


def _draw_key(
    canvas: Canvas, box: Box, simulation: Simulation, agent: int, others: str, color: Color
) -> None:
    """Say how the agent's weights add the rewards up, and what the two marks mean."""
    theme, who, weights = canvas.theme, agent_label(agent), list(simulation.weights(agent))
    terms = [f"{about(weights.pop(own_party(agent, len(simulation.agents))))} × {who}"]
    if len(set(weights)) == 1:
        terms.append(f"{about(weights[0])} × {others.removeprefix('the ')}")
    total = " + ".join(terms).replace("+ −", "− ")
    if len(set(weights)) > 1:
        total = "each by its weight"
    title, row = box.cut_top(18)
    lines, hint = [f"{who} counts {total}", total], _on_credit(simulation, agent)
    if hint:
        lines = [f"{lines[0]}, of what it causes", f"{total}, of what it causes", *lines]
    canvas.text(canvas.first_that_fits(lines, title, STRONG), title, STRONG, align=CENTER)
    canvas.regions.append(Region(title, hint))
    held = "rated" if plays_a_policy(simulation, agent) else "believed"
    marks = (held, theme.panel, theme.text), ("in fact", color, color)
    width = sum(canvas.width_of(words, SMALL) + 32 for words, *_ in marks)
    row = Box.around(row.center, min(width, row.width), row.height)
    for words, inside, rim in marks:
        mark, row = row.cut_left(12, 5)
        canvas.shape(shapes.bead, mark.center, 11, inside, rim)
        row = row.cut_left(canvas.text(words, row, SMALL, theme.muted).width, 14)[1]


def _draw_bar(canvas: Canvas, cell: Box, amount: float, color: Color, amounts: list[float]) -> None:
    """Draw a reward as a bar from 0, on a scale that has room for all the `amounts`."""
    number, track = cell.cut_left(_NUMBER, 8)
    canvas.text(_short(amount, amounts), number, BODY, align=RIGHT)
    least, span = min(amounts), max(amounts) - min(amounts) or 1
    zero, end = (track.x + (each - least) / span * track.width for each in (0, amount))
    canvas.line([(zero, track.y), (zero, track.bottom)], canvas.theme.line)
    height = min(track.height - 6, 16)
    bar = Box(min(zero, end), track.center[1] - height / 2, max(abs(end - zero), 1.5), height)
    canvas.rect(bar, color if amount >= 0 else mix(canvas.theme.panel, color, 0.6), 3)


def _short(amount: float, amounts: list[float]) -> str:
    """Write a number without the digits that are too small to matter beside the `amounts`."""
    largest = max(map(abs, amounts)) or 1
    if not math.isfinite(largest) or largest >= 10_000 or largest < 0.01:
        return compact(amount)
    return figure(round(amount, 2 if largest < 1000 else 0) if largest >= 0.1 else round(amount, 3))


def _draw_prospect(
    canvas: Canvas, track: Box, prospect: Prospect, color: Color, numbers: list[float]
) -> None:
    """Draw an action's belief and fact, on a track that has room for all the `numbers`."""
    theme, y = canvas.theme, track.center[1]
    least, span = min(numbers), max(numbers) - min(numbers) or 1
    shares = (min(1.0, max(0.0, (each - least) / span)) for each in _numbers(prospect))
    belief, low, fact, high = (track.x + share * track.width for share in shares)
    if math.isnan(prospect.believed):
        canvas.line([(low, y), (high, y)], color, 4)
        canvas.shape(shapes.disc, (fact, y), 10, color)
        canvas.text(_short(prospect.mean, numbers), Box(high + 11, y, _NUMBER, 0), BODY, color)
        return
    canvas.line([(min(belief, fact), y), (max(belief, fact), y)], theme.wall, 2)
    canvas.line([(low, y), (high, y)], color, 4)
    canvas.shape(shapes.bead, (belief, y), 15, theme.panel, theme.text)
    canvas.shape(shapes.disc, (fact, y), 10, color)
    # Each number goes on its own outer side, so the two never meet.
    ends = [
        (_short(prospect.believed, numbers), theme.text),
        (_short(prospect.mean, numbers), color),
    ]
    left, right = ends if belief < fact else ends[::-1]
    room = _NUMBER
    canvas.text(left[0], Box(min(belief, low) - 11 - room, y, room, 0), BODY, left[1], RIGHT)
    canvas.text(right[0], Box(max(belief, high) + 11, y, room, 0), BODY, right[1])


def _hint(world: AnyWorld, name: str, prospect: Prospect) -> str:
    words = {each.name: each.words for each in world.event_bits().values()}
    fact = Interval(prospect.mean, prospect.low, prospect.high)
    belief = "" if math.isnan(prospect.believed) else f"believed {figure(prospect.believed)}, "
    lines = [f"“{name}”: {belief}in fact {fact}"]
    for event, share in prospect.events.items():
        lines.append(f"In {100 * share:.3g}% of replays it {words[event]}")
    return "\n".join(lines)
