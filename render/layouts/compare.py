"""Compare has the boards side by side, each above its seeds, and below them how they differ."""

from functools import partial

from render.board.geometry import Geometry
from render.charts.colors import set_up_colors
from render.charts.panels import draw_differences
from render.charts.seeds import results_axis
from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.widgets import NARROW_GAP, Button
from render.layouts.dilemma import draw_dilemma
from render.layouts.frame import Frame
from render.layouts.shared import draw_seeds_chart, shown_board
from render.panels.common.board import ShownBoard, draw_board_key, draw_boards
from render.panels.compare import Card, draw_card, draw_offers, draw_task_and_verdict
from render.seeds.reasons import idea_of
from render.seeds.seeds import Seeds
from render.state.view import OFF
from sim.history.comparison import MOST_BOARDS, Comparison
from sim.strategies.weights import MUTUALISM, SELFISH


def draw_compare(canvas: Canvas, box: Box, frame: Frame) -> None:
    session = frame.session
    if shown := session.dilemma.shown:
        draw_dilemma(canvas, box, frame, shown)
        return
    run, view, samples = session.run, session.view, session.seeds.of_boards
    if view.caption is None:
        task, verdict = run.simulation.scenario.world_plugin.idea, session.verdicts.on_the_boards()
        box = draw_task_and_verdict(canvas, box, task, verdict, _buttons(run, session.seeds))
    lower, upper = box.cut_bottom(max(box.height * 0.26, 98), NARROW_GAP)

    # A single board leaves a place for the ways to get more.
    places = upper.columns(max(len(samples), 2 if canvas.has_controls else 1), NARROW_GAP)
    boards = [shown_board(frame, number) for number in range(len(samples))]
    cards, axis = [_card(frame, board) for board in boards], results_axis(samples)
    geometries = [
        Geometry(draw_card(canvas, place, card, axis), card.map, view.camera_of(at), canvas.scale)
        for at, (place, card) in enumerate(zip(places, cards, strict=False))
    ]
    heats = draw_boards(canvas, boards, geometries)
    if len(places) > len(samples):
        draw_offers(canvas, places[1])

    if view.overlay != OFF or (run.forked and all(card.shows_result for card in cards)):
        aside, lower = lower.cut_right(lower.width * 0.4, NARROW_GAP)
        aside = widgets.panel(canvas, aside).inset(0, -3)
        if view.overlay == OFF:
            draw_differences(canvas, aside, session.verdicts.shown_samples(canvas.theme))
        else:
            key, board = Box.around(aside.center, aside.width, 34), boards[run.current]
            draw_board_key(canvas, key, board.simulation, board.focus, heats[run.current])
    draw_seeds_chart(canvas, widgets.panel(canvas, lower).inset(-8, -7), frame)


def _card(frame: Frame, board: ShownBoard) -> Card:
    session, number = frame.session, board.number
    run, seeds, verdicts = session.run, session.seeds, session.verdicts
    sample = seeds.sample(number)
    other = next((each for each in seeds.of_boards if each is not sample), None)
    theme = session.view.theme
    return Card(
        name=verdicts.board_names()[number],
        color=set_up_colors(theme, [each.scenario for each in seeds.of_boards])[number],
        map=board.simulation.world.plan.layout,
        standing="Learning" if session.player.training else board.standing(theme).words,
        seed=verdicts.describe_seed(number),
        idea=idea_of(sample, other),
        sample=sample,
        # A film holds a result back until the run on show has reached it.
        shows_result=session.view.caption is None or verdicts.revealed(number) is None,
        playing=run.boards[number].simulation.seed if seeds.plays_sampled(number) else None,
        takes_edits=run.forked and number == run.current,
        choose=partial(session.boards.switch, number),
        close=partial(session.boards.close, number) if run.forked else None,
        show_seed=partial(session.showcase.show_seed, number),
    )


def _buttons(run: Comparison, seeds: Seeds) -> list[Button]:
    if not run.forked:
        return []
    # The comparison that is on show needs no button.
    set_ups, buttons = [each.scenario for each in seeds.of_boards], []
    if len({each.agents[0].learner for each in set_ups}) < MOST_BOARDS:
        buttons.append(command_button("compare-learners"))
    if {each.strategy_name(0) for each in set_ups} != {SELFISH, MUTUALISM} or len(set_ups) > 2:
        buttons.append(command_button("compare-strategies"))
    at_medians = seeds.pending or all(map(seeds.shows_median, range(len(run.boards))))
    if not seeds.wanted:
        buttons.append(command_button("band"))
    elif all(each.done for each in seeds.of_boards) and not at_medians:
        buttons.append(command_button("typical", "Median seeds"))
    if len(run.boards) < MOST_BOARDS:
        buttons.append(command_button("add-board"))
    return [*buttons, command_button("dilemma", active=True)]
