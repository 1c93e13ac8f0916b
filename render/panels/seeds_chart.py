"""The chart of Watch and Compare shows each set-up's curve over many seeds."""

from collections.abc import Sequence

from render.charts.measure import curve_title
from render.charts.panels import draw_seed_curves
from render.charts.seeds import ShownSample, colors_in_watch
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import BODY
from render.drawing.theme import Color
from render.panels.plot import optimum_to_draw
from render.session.session import Session
from render.session.verdicts import board_names, revealed
from render.session.view import COMPARE


def bands_of(session: Session, colors: Sequence[Color]) -> list[ShownSample]:
    """Return the samples on show, with their names and colours."""
    samples = session.seeds.on_show
    if session.view.layout == COMPARE:
        names = [name.title for name in board_names(session)]
        reach = (revealed(session, number) for number in range(len(samples)))
        return list(map(ShownSample, samples, names, colors, reach))
    names = [name.title for name in session.seeds.names(samples)]
    learners = [learner.title for learner in session.simulation.learners.values()]
    *earlier, present = map(ShownSample, samples, names, colors_in_watch(names, learners, colors))
    return [*earlier, present._replace(revealed=revealed(session, session.run.current))]


def draw_curve_alone(canvas: Canvas, box: Box, session: Session) -> None:
    beside, body = widgets.heading(canvas, box, curve_title(session.simulation.world))
    if count := min(len(sample.runs) for sample in session.seeds.on_show):
        note = f"mean and middle 80% of {count} seeds"
        canvas.text(note, beside, BODY, canvas.theme.muted, RIGHT)
    draw_seeds_chart(canvas, body.inset(-6, 0), session)


def draw_seeds_chart(canvas: Canvas, box: Box, session: Session) -> None:
    shown, lapse = bands_of(session, canvas.theme.boards), session.player.lapse
    run = None if session.view.layout == COMPARE else session.timeline
    best = optimum_to_draw(shown[0].sample.scenario.world)
    draw_seed_curves(canvas, box, shown, run, best, lapse and (lapse, lapse.picture(0.9)))
