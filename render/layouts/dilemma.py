"""When it is asked "Is it a dilemma?", Compare has a chart beside one board, over the answer."""

import numpy as np

from render.board.geometry import Geometry
from render.charts.dilemma import game_chart, game_colors
from render.charts.games import draw_game_chart
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.theme import Theme
from render.drawing.widgets import NARROW_GAP, Button
from render.layouts.frame import Frame
from render.layouts.shared import shown_board
from render.panels import dilemma as panels
from render.panels.common.board import ShownBoard, draw_boards
from render.panels.dilemma import StrategyGroup
from render.seeds.dilemma import DilemmaSeeds
from render.seeds.progress import is_trained
from render.session import Session
from render.worlds.colors import group_color
from sim.charts.axis import compact
from sim.charts.games import key_of
from sim.experiments.analysis.groups import group_word
from sim.experiments.design.mixes import Mix, mix_of
from sim.experiments.execution.workload import describe_time
from sim.experiments.report.dilemma_chart import selfish_word
from sim.experiments.report.dilemma_words import DilemmaAnswer
from sim.experiments.samples import SAMPLE_SEEDS
from sim.history.set_ups import strategy_word_of
from sim.running.groups import present_groups
from sim.strategies.weights import MUTUALISM, SELFISH

_WORTH_TELLING_SECONDS = 20


def draw_dilemma(canvas: Canvas, box: Box, frame: Frame, seeds: DilemmaSeeds) -> None:
    session, answer = frame.session, seeds.answer
    if seeds.error:
        answer = DilemmaAnswer("Cannot tell, as a run failed.", [seeds.error])
    lower, upper = box.cut_bottom(panels.answer_height(canvas, box, answer), NARROW_GAP)
    left, right = upper.cut_left(upper.width * (0.68 if canvas.lost_width else 0.62), NARROW_GAP)
    if answer:
        panels.draw_answer(canvas, lower, answer)
    else:
        words = f"Measuring: {len(seeds.dilemma.seeds)} of {SAMPLE_SEEDS} seeds"
        if seeds.seconds_left > _WORTH_TELLING_SECONDS:
            words += f", with about {describe_time(seeds.seconds_left)} to go"
        panels.draw_progress(canvas, lower, words, seeds.progress)

    chart, mix = game_chart(seeds.dilemma, canvas.theme), mix_of(session.seeds.sample().scenario)
    learners = (seeds.scenario.learners[plan.learner].title for plan in seeds.scenario.agents)
    set_up, buttons = f"with {', '.join(dict.fromkeys(learners))}", _buttons(session, seeds)
    room = panels.draw_question(canvas, left, set_up, chart.note, key_of(chart), buttons)
    draw_game_chart(canvas, room, chart, mix, session.dilemma.play)

    board = shown_board(frame, session.run.current)
    name = mix.name.replace("selfish", selfish_word(seeds.dilemma)) if mix else "other strategies"
    title = name[0].upper() + name[1:]
    about, groups = _about_the_run(session, seeds, mix), _groups(canvas.theme, seeds, board)
    room = panels.draw_board_words(canvas, right, title, about, mix is not None, groups)
    layout = board.simulation.scenario.map
    draw_boards(canvas, [board], [Geometry(room, layout, session.view.camera, canvas.scale)])


def _buttons(session: Session, seeds: DilemmaSeeds) -> list[Button]:
    close = Button("Close", "Esc", "Go back to the boards.", action=session.dilemma.close)
    if seeds.is_done or seeds.error:
        return [close]
    hint = "Train the other seeds." if seeds.stopped else "Judge by the seeds so far."
    label = "Go on" if seeds.stopped else "Stop"
    return [Button(label, hint=hint, action=session.dilemma.toggle_training), close]


def _about_the_run(session: Session, seeds: DilemmaSeeds, mix: Mix | None) -> str:
    simulation = session.simulation
    if session.view.caption is not None:  # A scene's own words say what is on show.
        return ""
    if not is_trained(simulation):
        return "Still learning." if session.player.training else "This run is not trained yet."
    median = seeds.median(mix) if mix in seeds.dilemma.mixes and mix else None
    if median and median[1] == simulation.seed and session.seeds.plays_sampled(session.run.current):
        count = f" of {SAMPLE_SEEDS} seeds" if seeds.is_done else " so far"
        return f"The median run{count}."
    return f"Click a {'cell' if len(simulation.agents) == 2 else 'point'} to watch it here."


def _groups(theme: Theme, seeds: DilemmaSeeds, board: ShownBoard) -> list[StrategyGroup]:
    simulation, groups = board.simulation, dict[str, StrategyGroup]()
    if simulation.scenario.is_crowd:
        return _crowd_groups(theme, board)
    mutualist, selfish, _ = game_colors(seeds.dilemma, theme)
    colors = {MUTUALISM: mutualist, SELFISH: selfish}
    for agent in board.motion.agents(simulation.world):
        name = simulation.strategy_name(agent.index)
        new = StrategyGroup(
            strategy_word_of(simulation, agent.index), colors.get(name, theme.muted), {}
        )
        groups.setdefault(name, new).rewards[agent.index] = compact(agent.score)
    return list(groups.values())


def _crowd_groups(theme: Theme, board: ShownBoard) -> list[StrategyGroup]:
    simulation, groups = board.simulation, []
    places = present_groups(simulation.state)
    rewards = np.array([agent.score for agent in board.motion.agents(simulation.world)])
    for place in np.unique(places)[::-1].tolist():
        name, own = simulation.scenario.groups[place], rewards[places == place]
        word, summary = f"{len(own)} {group_word(name)}", f"{compact(float(own.mean()))} each"
        groups.append(StrategyGroup(word, group_color(theme, name), {}, summary))
    return groups
