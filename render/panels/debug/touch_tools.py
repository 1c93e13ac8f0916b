"""In Touch mode, the key under the board gives way to things to put down and gauges to set."""

from functools import partial

from render.commands.touch import Touch
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import SMALL
from render.drawing.widgets import Button
from render.worlds.built_in import look_of
from sim.engine.layout import agent_label
from sim.running.edits.momentary import gauge_range, loose_things
from sim.worlds.contract.building import AnyWorld

_WIDEST_SLID = 10**6  # A gauge with a wider range has no slider, and can only be typed.


def draw_touch_tools(canvas: Canvas, box: Box, world: AnyWorld, agent: int, touch: Touch) -> None:
    theme, look, in_hand = canvas.theme, look_of(type(world)), touch.thing_in_hand
    for thing in loose_things(world)[: int(box.width // 90)]:
        slot, box = box.cut_left(box.height, 4)
        hint = f"A click on the board puts down {thing.name}, or takes away what is there"
        choose = partial(touch.take_in_hand, thing.name)
        widgets.button(
            canvas, slot, Button("", hint=hint, action=choose, active=thing.name == in_hand)
        )
        sprite = look.sprite(theme, thing, 0)
        canvas.shape(sprite.shape, slot.center, sprite.key_size, *sprite.style)
    for gauge in world.gauges[: int(box.width // 190)]:
        slot, box = box.cut_right(190, 6)
        limits, now = gauge_range(world, gauge.name), world.agents[agent][gauge.name]
        hint = f"{agent_label(agent)}'s {gauge.name}"
        typed = Button(
            f"{now:,}",
            hint=f"Type {hint}",
            action=partial(touch.type_gauge, agent, gauge.name),
        )
        label, slot = widgets.button_row(canvas, slot, [typed], from_right=True).cut_left(46)
        canvas.text(gauge.name, label, SMALL, theme.muted)
        if 0 < limits.high - limits.low <= _WIDEST_SLID:
            share = (now - limits.low) / (limits.high - limits.low)
            slide = partial(touch.slide_gauge, agent, gauge.name)
            widgets.slider(canvas, slot, min(share, 1), slide, hint)
    box = box.inset(4, 0)
    advice = ["Drag an agent to move it."]
    if in_hand:
        advice = [
            "Click a cell to put down or take away. Drag an agent.",
            "Click a cell, or drag an agent.",
        ]
    if words := canvas.first_that_fits([*advice, ""], box, SMALL):
        canvas.text(words, box, SMALL, theme.muted)
