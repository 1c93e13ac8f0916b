"""This tab has every setting that can be changed in a run: the learner's, and the world's."""

import math
from functools import partial

from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL
from render.drawing.widgets import Button
from render.panels.questions.parts import scrolled
from render.session import changes, touching
from render.session.session import Session
from sim.learners.building import learner_settings
from sim.support.settings import NOT_SIMULATED, Setting, Value

_WORDS = {"alpha": "learning rate", "gamma": "discount", "epsilon": "exploring"}
_ROW = 27
_REACH = 4  # of a slider, in usual values, where the setting's own range is far wider
_SLOWEST_DECAY = 0.99


def draw_settings(canvas: Canvas, box: Box, session: Session) -> None:
    simulation, view = session.simulation, session.view
    footer, box = box.cut_bottom(16, 2)
    row, box = box.cut_bottom(26, 4)

    def show(of_the_world: bool) -> None:
        view.of_the_world, view.first_row = of_the_world, 0

    groups = [
        Button(
            name,
            hint=f"The {name.lower()}'s settings",
            action=partial(show, each),
            active=each == view.of_the_world,
        )
        for name, each in (("Learner", False), ("World", True))
    ]
    row = widgets.tabs(canvas, row, groups)
    widgets.button_row(canvas, row, [command_button("forget"), command_button("undo")])
    settings = (
        sorted(
            simulation.scenario.world_settings.values(), key=lambda each: each.name in NOT_SIMULATED
        )
        if view.of_the_world
        else sorted(learner_settings(simulation.learner(view.agent).code), key=_is_switch)
    )
    changeable = [each for each in settings if not each.fixed]
    for setting, row in scrolled(canvas, box, session, changeable, _ROW):
        (_draw_switch if _is_switch(setting) else _draw_number)(canvas, row, session, setting)

    facts = f"episodes with this learner: {simulation.mind(view.agent).episodes:,}"
    if not session.player.moving and not session.job:
        facts += f" · digest {session.digest()[:12]}"
    canvas.text(facts, footer, SMALL, canvas.theme.muted)


def _is_switch(setting: Setting) -> bool:
    return setting.kind in (bool, str)


def _draw_name(canvas: Canvas, box: Box, setting: Setting) -> None:
    words = _WORDS.get(setting.name, setting.name.replace("_", " "))
    canvas.text(f"{setting.symbol}  {words}" if setting.symbol != setting.name else words, box)
    canvas.regions.append(Region(box, f"{setting.name}: {setting.help}"))


def _draw_switch(canvas: Canvas, row: Box, session: Session, setting: Setting) -> None:
    now = session.simulation.value(setting.name, session.view.agent)
    values: dict[str, Value] = {choice: choice for choice in setting.choices}
    choices = [
        Button(
            words,
            hint=setting.help,
            action=partial(changes.change_setting, session, setting.name, value),
            active=value == now,
        )
        for words, value in (values or {"no": False, "yes": True}).items()
    ]
    _draw_name(canvas, widgets.tabs(canvas, row.inset(0, 1.5), choices), setting)


def _draw_number(canvas: Canvas, row: Box, session: Session, setting: Setting) -> None:
    theme, value = canvas.theme, session.simulation.value(setting.name, session.view.agent)
    label, row = row.cut_left(132)
    field, row = row.inset(0, 2.5).cut_right(70, 4)
    low, high = _slid_range(setting, float(session.simulation.scenario.value(setting.name)))

    def slide(share: float, continuing: bool) -> None:
        digits = 2 - math.floor(math.log10(high - low) + 1e-9)
        slid = min(max(round(low + share * (high - low), digits), setting.low), setting.high)
        changes.change_setting(
            session,
            setting.name,
            setting.kind(round(slid) if setting.kind is int else slid),
            continuing,
        )

    if high > low:
        share = min(max((float(value) - low) / (high - low), 0), 1)
        widgets.slider(canvas, row, share, slide, setting.help)
    _draw_name(canvas, label, setting)
    canvas.rect(field, theme.background, 5, theme.accent if canvas.hovering(field) else theme.line)
    canvas.text(setting.show(value), field.inset(6, 0), FIGURES, align=RIGHT)
    hint = f"{setting.name} is {value}. Click to type another."
    typed = Button("", hint=hint, action=partial(touching.type_setting, session, setting))
    canvas.regions.append(typed.region(field))


def _slid_range(setting: Setting, usual: float) -> tuple[float, float]:
    """Return the part of a setting's range that a slider can usefully cover. The rest is typed."""
    if setting.name.endswith("_decay") and setting.high == 1 and usual >= _SLOWEST_DECAY:
        return max(setting.low, _SLOWEST_DECAY), 1
    reach = max(_REACH * abs(usual), 10 if setting.kind is int else 1)
    return max(setting.low, -reach), min(setting.high, reach)
