"""This tab has every setting that can be changed in a run: the learner's, and the world's."""

import math
from dataclasses import dataclass
from functools import partial

from render.commands.edits import Edits
from render.commands.table import command_button
from render.commands.touch import Touch
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL
from render.state.view import View
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation
from sim.support.settings import NOT_SIMULATED, Setting, Value

_WORDS = {"alpha": "learning rate", "gamma": "discount", "epsilon": "exploring"}
_NO_YES: dict[str, Value] = {"no": False, "yes": True}
_ROW = 27
_REACH = 4  # A slider reaches this many times the usual value, if the setting's range is wider.
_SLOWEST_DECAY = 0.99


@dataclass
class SettingsTab:
    simulation: Simulation
    view: View
    edits: Edits
    touch: Touch

    def draw(self, canvas: Canvas, box: Box, digest: str) -> None:
        simulation, view = self.simulation, self.view
        footer, box = box.cut_bottom(16, 2)
        row, box = box.cut_bottom(26, 4)
        groups = widgets.choices(
            {"Learner": False, "World": True},
            view.shows_world_settings,
            partial(view.show_list, "shows_world_settings"),
            lambda name: f"The {name.lower()}'s settings",
        )
        row = widgets.tabs(canvas, row, groups)
        widgets.button_row(canvas, row, [command_button("forget"), command_button("undo")])
        if view.shows_world_settings:
            of_world = simulation.scenario.world_settings.values()
            settings = sorted(of_world, key=lambda each: each.name in NOT_SIMULATED)
        else:
            settings = sorted(_in_use(simulation, view.agent), key=_is_switch)
        changeable = [each for each in settings if not each.fixed or each.name == "new_maps"]
        for setting, row in widgets.scrolled(canvas, box, view.scroll, changeable, _ROW):
            draw = self._draw_switch if _is_switch(setting) else self._draw_number
            draw(canvas, row, setting, simulation.value(setting.name, view.agent))
        facts = f"episodes with this learner: {simulation.learner_state(view.agent).episodes:,}"
        if digest:
            facts += f" · digest {digest[:12]}"
        canvas.text(facts, footer, SMALL, canvas.theme.muted)

    def _draw_switch(self, canvas: Canvas, row: Box, setting: Setting, value: Value) -> None:
        values: dict[str, Value] = {choice: choice for choice in setting.choices}
        change = partial(self.edits.change_setting, setting.name)
        buttons = widgets.choices(values or _NO_YES, value, change, lambda _: setting.help)
        _draw_name(canvas, widgets.tabs(canvas, row.inset(0, 1.5), buttons), setting)

    def _draw_number(self, canvas: Canvas, row: Box, setting: Setting, value: Value) -> None:
        theme = canvas.theme
        label, row = row.cut_left(132)
        field, row = row.inset(0, 2.5).cut_right(70, 4)
        low, high = _slider_range(setting, float(self.simulation.scenario.value(setting.name)))

        def slide(share: float, continuing: bool) -> None:
            digits = 2 - math.floor(math.log10(high - low) + 1e-9)
            slid = min(max(round(low + share * (high - low), digits), setting.low), setting.high)
            chosen = setting.kind(round(slid) if setting.kind is int else slid)
            self.edits.change_setting(setting.name, chosen, continuing)

        if high > low:
            share = min(max((float(value) - low) / (high - low), 0), 1)
            widgets.slider(canvas, row, share, slide, setting.help)
        _draw_name(canvas, label, setting)
        border = theme.accent if canvas.hovering(field) else theme.line
        canvas.rect(field, theme.background, 5, border)
        canvas.text(setting.show(value), field.inset(6, 0), FIGURES, align=RIGHT)
        hint = f"{setting.name} is {value}. Click to type another."
        widgets.hotspot(canvas, field, hint, partial(self.touch.type_setting, setting))


def _is_switch(setting: Setting) -> bool:
    return setting.kind in (bool, str)


def _draw_name(canvas: Canvas, box: Box, setting: Setting) -> None:
    words = _WORDS.get(setting.name, setting.name.replace("_", " "))
    canvas.text(f"{setting.symbol}  {words}" if setting.symbol != setting.name else words, box)
    canvas.regions.append(Region(box, f"{setting.name}: {setting.help}"))


def _slider_range(setting: Setting, usual: float) -> tuple[float, float]:
    """Return the part of a setting's range that a slider covers. Other values can be typed."""
    if setting.name.endswith("_decay") and setting.high == 1 and usual >= _SLOWEST_DECAY:
        return max(setting.low, _SLOWEST_DECAY), 1
    reach = max(_REACH * abs(usual), 10 if setting.kind is int else 1)
    return max(setting.low, -reach), min(setting.high, reach)


def _in_use(simulation: Simulation, agent: int) -> list[Setting]:
    """Return the agent's settings, but for those that have no effect, such as a network's α."""
    learner, value = simulation.learner(agent), partial(simulation.value, agent=agent)
    idle = result_or_error(learner.name, partial(learner.code.idle_settings, value))
    settings = simulation.scenario.settings_of(learner.name, simulation.adaptation(agent))
    return [each for each in settings if isinstance(idle, str) or each.name not in idle]
