"""This dialog lists a film's scenes, to preview, reword, shorten or drop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from render.commands.table import command_button
from render.dialogs.base import Dialog, draw_footer
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.widgets import Button
from render.state.undo import UNDO_KEYS
from render.video.captions import drawable, missing_letters
from render.video.draft import FilmDraft
from render.video.scenes import Scene
from sim.history.timeline import LONGEST_CAPTION

_ROW = 56
_NOTCH = 0.75  # of its length, for a scene that is shortened once


class ScenesDialog(Dialog):
    command = "scenes"

    def __init__(self, draft: FilmDraft, preview: Callable[[int], None]) -> None:
        self._draft, self._preview = draft, preview
        self._typing = False  # the last change was to the words, so more of them are one undo
        self._choose(draft.chosen)

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, draft = canvas.theme, self._draft
        row, box = box.cut_bottom(widgets.BUTTON_HEIGHT, 10)
        buttons = [
            Button(
                "Start again",
                hint="Take back every edit of the scenes. Undo brings them back.",
                action=self._start_again,
            ),
            command_button("save-storyboard"),
            command_button("film-gif"),
            command_button("film", active=True),
        ]
        widgets.button_row(canvas, row, buttons, from_right=True)
        if problem := missing_letters(self.field.words):
            box = draw_footer(canvas, box, f"This cannot be drawn: {problem}", theme.bad)
        else:
            words = "↑ and ↓ choose a scene, typing rewords it, and Enter previews it."
            box = draw_footer(canvas, box, words)
        row, box = box.cut_bottom(38, 10)
        self.field.draw(canvas, row, "This scene has no caption")
        canvas.regions.append(Region(box, wheel=self._scroll))
        for number, row in widgets.scrolled_rows(
            canvas, box, _ROW, len(draft.scenes), draft.chosen
        ):
            if number == draft.chosen:
                canvas.rect(row, theme.raised, 6)
            canvas.regions.append(Button("", action=partial(self._choose, number)).region(row))
            self._draw_scene(canvas, row.inset(10, 4), number)

    def _draw_scene(self, canvas: Canvas, row: Box, number: int) -> None:
        theme, draft = canvas.theme, self._draft
        scene, dropped = draft.scenes[number], number in draft.dropped
        slot, row = row.cut_right(64, 6)
        toggle = Button(
            "Keep" if dropped else "Drop",
            action=partial(self._change, partial(draft.toggle, number)),
        )
        widgets.button(canvas, Box.around(slot.center, slot.width, 26), toggle)
        buttons = [
            Button("Preview", action=partial(self._preview_scene, number)),
            Button("Shorter", action=partial(self._scale, number, _NOTCH)),
            Button("Longer", action=partial(self._scale, number, 1 / _NOTCH)),
        ]
        rest = widgets.button_row(
            canvas, Box.around(row.center, row.width, 26), buttons * (not dropped), from_right=True
        )
        mark, words = row._replace(width=rest.width).cut_left(26, 8)
        canvas.text(str(number + 1), mark, STRONG, theme.muted, CENTER)
        caption = " ".join((scene.title or scene.caption or "").split())
        lines = min(len(canvas.wrap(caption, words.width)), 2) or 1
        words = Box.around(words.center, words.width, (lines + 1) * BODY.line_height)
        above, below = words.cut_top(lines * BODY.line_height)
        canvas.paragraph(caption, above, BODY, theme.muted if dropped else None)
        if draft.has_old_figures(number) and not dropped:
            now = f"The run's figures have changed: {draft.storyboard.scenes[number].caption}"
            canvas.text_or_hint(now, below, SMALL, theme.mark)
        else:
            canvas.text("dropped" if dropped else _describe(scene), below, SMALL, theme.muted)

    def write(self, typed: str) -> None:
        self.field.write(typed)
        self._reword()

    def takes(self, key: str, typed: str) -> bool:
        before = self.field.words
        if key in ("Up", "Down"):
            self._scroll((0, 0), 1 if key == "Up" else -1)
        elif key == "Enter":
            self._preview_scene(self._draft.chosen)
        elif key in UNDO_KEYS:
            self._draft.undo(redo=UNDO_KEYS[key])
            self._choose(self._draft.chosen)
        elif self.field.takes(key):
            if self.field.words != before:
                self._reword()
        else:
            return False
        return True

    def _choose(self, number: int) -> None:
        draft = self._draft
        draft.chosen = min(max(number, 0), len(draft.scenes) - 1)
        scene = draft.scenes[draft.chosen]
        self.field: TextField = TextField(scene.title or scene.caption or "", LONGEST_CAPTION)
        self._change(lambda: None)

    def _reword(self) -> None:
        draft, words = self._draft, drawable(self.field.words)
        scene = draft.scenes[draft.chosen]
        if words != (scene.title or scene.caption or ""):
            changed = (
                replace(scene, title=words or " ") if scene.title else replace(scene, caption=words)
            )
            draft.put(draft.chosen, changed, continuing=self._typing and self.field.continued)
            self._typing = True

    def _start_again(self) -> None:
        self._draft.start_again()
        self._choose(self._draft.chosen)

    def _scale(self, number: int, factor: float) -> None:
        scene = self._draft.scenes[number]
        self._change(
            partial(
                self._draft.put, number, scene.lasting(max(round(scene.seconds * factor, 1), 0.5))
            )
        )

    def _change(self, change: Callable[[], None]) -> None:
        change()
        self._typing = False
        minutes, seconds = divmod(round(self._draft.seconds), 60)
        self.title = f"The film's scenes: {minutes}:{seconds:02}"

    def _preview_scene(self, number: int) -> None:
        self._choose(number)
        if number not in self._draft.dropped:
            self._preview(number)

    def _scroll(self, point: Point, notches: float) -> None:
        self._choose(self._draft.chosen - round(notches))


def _describe(scene: Scene) -> str:
    what = "title card" if scene.title else "still"
    if scene.train:
        what = f"time-lapse of {scene.train:,} episodes"
    elif scene.play:
        what = f"{scene.play:,} steps at {scene.speed:.3g} a second"
    elif scene.episode:
        what = "a typical episode"
    elif scene.outcome:
        what = "the outcome episode"
    return f"{scene.seconds:.3g} s · {what}"
