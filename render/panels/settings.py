"""This tab has the settings that can be changed while the agents learn."""

from functools import partial

from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, FIGURES, SMALL
from render.drawing.widgets import Button
from render.session import changes
from render.session.session import Session
from sim.learners.building import learner_settings
from sim.support.settings import Setting, Value

_SLIDERS = {"alpha": "learning rate", "gamma": "discount", "epsilon": "exploring"}


def draw_settings(canvas: Canvas, box: Box, session: Session) -> None:
    simulation, agent, theme = session.simulation, session.view.agent, canvas.theme
    learner, catalog = simulation.learner(agent), simulation.scenario.catalog
    footer, box = box.cut_bottom(18, 4)
    actions, box = box.cut_bottom(28, 8)
    switches = [
        each
        for each in learner_settings(learner.code)
        if each.kind in (bool, str) and not each.fixed
    ]
    sliders = {name: f"{catalog[name].symbol}  {words}" for name, words in _SLIDERS.items()}
    own = () if learner.built_in else learner.code.settings
    shares = [
        each for each in own if (each.kind, each.low, each.high) == (float, 0, 1) and not each.fixed
    ]
    sliders |= {each.name: each.name for each in shares}
    count = len(sliders) + len(switches)
    rows = box._replace(height=min(box.height, 34 * count)).rows(count)

    for (name, words), row in zip(sliders.items(), rows, strict=False):
        setting, value = catalog[name], float(simulation.value(name, agent))
        label, row = row.cut_left(124)
        figure, row = row.cut_right(52, 4)
        canvas.text(words, label)
        canvas.text(f"{value:.3f}", figure, FIGURES, align=RIGHT)
        widgets.slider(canvas, row, value, partial(_slide, session, name), setting.help)
    for setting, row in zip(switches, rows[len(sliders) :], strict=True):
        label = widgets.tabs(
            canvas, Box.around(row.center, row.width, 24), _choices(session, setting)
        )
        canvas.text(setting.name.replace("_", " "), label, BODY)
        canvas.regions.append(Region(label, setting.help))

    widgets.button_row(canvas, actions, [command_button("forget"), command_button("undo")])
    facts = f"episodes with this learner: {simulation.mind(agent).episodes:,}"
    if not session.player.moving and not session.job:
        facts += f" · digest {session.digest()[:12]}"
    canvas.text(facts, footer, SMALL, theme.muted)


def _slide(session: Session, name: str, share: float, continuing: bool) -> None:
    changes.change_setting(session, name, round(share, 2), continuing)


def _choices(session: Session, setting: Setting) -> list[Button]:
    now = session.simulation.value(setting.name, session.view.agent)
    values: dict[str, Value] = {choice: choice for choice in setting.choices}
    return [
        Button(
            words,
            hint=setting.help,
            action=partial(changes.change_setting, session, setting.name, value),
            active=value == now,
        )
        for words, value in (values or {"no": False, "yes": True}).items()
    ]
