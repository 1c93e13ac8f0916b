"""Compare has the boards side by side, each over its seeds, and below them how they differ."""

from functools import partial

from render.board.geometry import Geometry, cell_size
from render.board.overlays import compact
from render.commands import COMMANDS, command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, BOLD, STRONG, TITLE, Style
from render.drawing.widgets import HALL_GAP, Button
from render.panels import dots
from render.panels.keys import draw_key_in_use
from render.panels.plot import Scale
from render.panels.seat import Seat, draw_seat, heat_maps, on_board
from render.panels.seeds_chart import bands_of, draw_seeds_chart
from render.panels.steering import draw_actions, needs_buttons
from render.panels.tally import standing_of
from render.session import boards, verdicts
from render.session.session import Session
from render.session.view import OFF
from render.worlds.built_in import look_of
from sim.history.comparison import MOST_BOARDS
from sim.history.set_ups import Name
from sim.worlds.maps import Map

_FIGURE = Style(20, BOLD)
_PRESETS = "compare-learners", "compare-strategies"
_OFFERS = {
    _PRESETS[0]: "A board for each, on its median seed.",
    _PRESETS[1]: "Without and with the others' rewards.",
    "fork": "This very run twice. Then change one.",
}
_LEAST_CAPTIONED = 60  # with less height, a board's words are left to a hint
_LEAST_ASIDE, _USUAL_ASIDE = 150, 190  # beside a board, for its words
_LEAST_ROOMY = 140  # the height that those need in large type


def draw_compare(canvas: Canvas, box: Box, session: Session) -> None:
    run, theme, samples = session.run, canvas.theme, session.seeds.of_boards
    if session.view.caption is None:
        box = _draw_lines(canvas, box, session)
    lower, upper = box.cut_bottom(max(box.height * 0.26, 98), HALL_GAP)

    names, scale = verdicts.board_names(session), dots.scale_of(samples)
    places = upper.columns(max(len(samples), 1 + canvas.has_controls), HALL_GAP)
    seats = [
        _draw_panel(canvas, place, session, number, name, scale)
        for number, (place, name) in enumerate(zip(places, names, strict=False))
    ]
    heats = heat_maps(session, seats)
    for seat, heat in zip(seats, heats, strict=True):
        draw_seat(canvas, session, seat, heat)
    if len(places) > len(samples):
        _draw_offers(canvas, places[1])
    if needs_buttons(session):
        draw_actions(canvas, lower, session)
        return
    withheld = any(_is_withheld(session, number) for number in range(len(samples)))
    if (run.forked and not withheld) or session.view.overlay != OFF:
        aside, lower = lower.cut_right(lower.width * 0.4, HALL_GAP)
        aside = widgets.panel(canvas, aside).inset(0, -3)
        if session.view.overlay == OFF:
            dots.draw_differences(canvas, aside, bands_of(session, theme.boards))
        else:
            key = Box.around(aside.center, aside.width, 34)
            draw_key_in_use(
                canvas, key, seats[run.current].simulation, session.view, heats[run.current]
            )
    draw_seeds_chart(canvas, widgets.panel(canvas, lower).inset(-8, -7), session)


def _draw_lines(canvas: Canvas, box: Box, session: Session) -> Box:
    """Draw the task above and the verdict below, and return the room between."""
    room = widgets.button_row(canvas, box.cut_top(24)[0], _buttons(session), from_right=True)
    task, room = session.simulation.scenario.world_plugin.idea, room.inset(4, 0)
    fuller = f"{task} Each dot is one seed's run."
    words = (
        fuller
        if canvas.usual().fits(fuller, room._replace(width=room.width + canvas.lost_width))
        else task
    )
    if canvas.lost_width and not canvas.fits(words, room):
        room = room._replace(y=room.y - 5, height=2 * BODY.line_height)
        canvas.paragraph(words, room, BODY, canvas.theme.muted)
    else:
        canvas.text_or_hint(words, room, BODY, canvas.theme.muted)
    box = box.cut_top(room.bottom - box.y, HALL_GAP - 2)[1]
    foot, box = box.cut_bottom(20, 3)
    verdict = canvas.text_or_hint(verdicts.on_the_boards(session), foot.inset(4, 0), STRONG)
    canvas.guide = foot.cut_left(verdict.width + 4, 14 * bool(verdict.width))[1]
    return box


def _is_withheld(session: Session, number: int) -> bool:
    """Say whether a film has yet to come to a board's result."""
    return session.view.caption is not None and verdicts.revealed(session, number) is not None


def _buttons(session: Session) -> list[Button]:
    run, seeds = session.run, session.seeds
    if not run.forked:
        return []
    buttons = [command_button(name) for name in _PRESETS]
    if not seeds.wanted:
        buttons.append(command_button("band"))
    elif all(each.done for each in seeds.of_boards) and not (
        session.awaited or all(map(seeds.shows_typical, range(len(run.boards))))
    ):
        buttons.append(command_button("typical", "Median seeds"))
    return buttons + [command_button("add-board")] * (len(run.boards) < MOST_BOARDS)


def _draw_offers(canvas: Canvas, box: Box) -> None:
    """Draw the ways to get more boards."""
    theme = canvas.theme
    row, box = widgets.panel(canvas, box).cut_top(24, 6)
    canvas.text("What shall it be compared with?", row, TITLE)
    for (name, about), card in zip(_OFFERS.items(), box.rows(len(_OFFERS), HALL_GAP), strict=True):
        canvas.rect(card, theme.hover if canvas.hovering(card) else theme.raised, 8, theme.accent)
        title, words = Box.around(card.center, card.width - 28, min(card.height, 40)).rows(2)
        canvas.text(COMMANDS[name].label, title, TITLE)
        canvas.text_or_hint(about, words, BODY, theme.muted)
        canvas.regions.append(Region(card, command=name))


def _draw_panel(
    canvas: Canvas, box: Box, session: Session, number: int, name: Name, scale: Scale
) -> Seat:
    """Draw all but the board, and return where that goes."""
    theme, run, shown = canvas.theme, session.run, on_board(session, number)
    framed = run.forked and number == run.current and canvas.has_controls
    inside = widgets.panel(canvas, box, theme.accent if framed else None).inset(-7, -5)
    hint = "Changes go to this board." if framed else "Click to make changes go to this board."
    canvas.regions.append(Region(box, hint, click=lambda point: boards.switch(session, number)))
    row, inside = inside.cut_top(22, 2)
    _draw_name(canvas, row, session, number, name)
    strip, inside = inside.cut_bottom(22)
    mean, above = inside.cut_bottom(24)

    words, seed = (
        standing_of(canvas, session, number, shown).words,
        verdicts.describe_seed(session, number),
    )
    layout = shown.scenario.map
    width = cell_size(inside, layout) * layout.width
    if inside.width - width >= _LEAST_ASIDE:
        room, aside = inside.cut_left(min(width + 2, inside.width - _USUAL_ASIDE), 14)
        mean, aside = aside.cut_bottom(24)
        roomy = aside.height >= _LEAST_ROOMY
        aside = (
            canvas.paragraph(words, aside.inset(0, 4), _FIGURE)
            if roomy
            else canvas.paragraph(words, aside, STRONG)
        )
        aside = canvas.paragraph(seed, aside, BODY, theme.muted).cut_top(12 if roomy else -2)[1]
        samples = session.seeds.of_boards
        other = next((each for each in samples if each is not samples[number]), None)
        idea = verdicts.idea_of(samples[number], other)
        if len(canvas.wrap(idea, aside.width)) * BODY.line_height <= aside.height + 1:
            canvas.paragraph(idea, aside._replace(height=aside.height + 1))
        else:
            canvas.regions.append(Region(mean, idea))
    elif canvas.lost_width and (beside := _room_beside(canvas, above, layout, words, seed)):
        room, aside = beside
        canvas.paragraph(seed, canvas.paragraph(words, aside, STRONG), BODY, theme.muted)
    elif above.height < _LEAST_CAPTIONED:
        room = above
        canvas.regions.append(Region(mean, f"On the board: {words}, on {seed}."))
    elif not canvas.fits(words, above, STRONG):
        count = min(len(canvas.wrap(f"{words} · {seed}", above.width)), int(above.height // 40) + 1)
        lines, room = above.cut_bottom(count * BODY.line_height, 1)
        canvas.paragraph(f"{words} · {seed}", lines)
    else:
        line, room = above.cut_bottom(17, 2)
        short = look_of(type(shown.world)).short_standing
        if short and (not canvas.lost_width or canvas.fits(f"{words}  {seed}", line, STRONG)):
            line = line.cut_right(canvas.text(seed, line, BODY, theme.muted, RIGHT).width, 6)[1]
        else:
            canvas.text(seed, line, BODY, theme.muted)
            line, room = room.cut_bottom(15, 2)
        canvas.text_or_hint(words, line, STRONG)
    if not _is_withheld(session, number):
        dots.draw_dots(canvas, strip, session, number, scale)
        _draw_mean(canvas, mean, session, number)
    return Seat(number, shown, Geometry(room, layout, session.view.camera, canvas.scale))


def _room_beside(canvas: Canvas, box: Box, layout: Map, *texts: str) -> tuple[Box, Box] | None:
    """Return room for a board and for words beside it, if both fit the box so."""
    board, aside = box.cut_left(min(cell_size(box, layout) * layout.width, box.width / 2), 6)
    lines = sum(len(canvas.wrap(words, aside.width, STRONG)) for words in texts)
    fits = lines * STRONG.line_height <= aside.height and box.height < box.width * 0.75
    return (board, aside) if fits else None


def _draw_name(canvas: Canvas, row: Box, session: Session, number: int, name: Name) -> None:
    theme = canvas.theme
    if session.run.forked and canvas.has_controls:
        close, row = row.cut_right(18, 2)
        hint = "Close this board. Its run is kept as a branch."
        widgets.list_row(
            canvas, close, Button("", hint=hint, action=partial(boards.close, session, number))
        )
        canvas.label("×", close.center, TITLE, theme.muted)
    mark, row = row.cut_left(10, 6)
    canvas.shape(shapes.disc, mark.center, 10, theme.boards[number])
    row = row.cut_left(canvas.text_or_hint(name.title, row, TITLE).width, 8)[1]
    if canvas.width_of(name.rest) <= row.width:
        canvas.text(name.rest, row, BODY, theme.muted, RIGHT)


def _draw_mean(canvas: Canvas, row: Box, session: Session, number: int) -> None:
    theme, sample = canvas.theme, session.seeds.sample(number)
    if not sample.runs:
        canvas.text("no seeds yet", row, BODY, theme.muted)
        return
    used = canvas.text(verdicts.figure(sample, sample.mean), row, _FIGURE, theme.boards[number])
    world, row = sample.scenario.world, row.cut_left(used.width, 7)[1]
    most, seeds = look_of(type(world)).most(world), f"{len(sample.runs)} seeds"
    unit = f"of {compact(most)}" if most else verdicts.unit(sample)
    forms = f"{unit}, mean of {seeds}", f"mean of {seeds}"
    canvas.text_or_hint(
        next((each for each in forms if canvas.fits(each, row)), seeds), row, BODY, theme.muted
    )
