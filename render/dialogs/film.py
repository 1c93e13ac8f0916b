"""These dialogs edit a film: its bookmarks' captions, and its scenes."""

from collections.abc import Callable
from functools import partial

from render.commands.table import command_button
from render.dialogs.base import Dialog, ListDialog, draw_footer
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.widgets import Button
from render.session import Session
from render.state.undo import UNDO_KEYS
from render.state.view import FRAMINGS
from render.video.captions import drawable, missing_letters
from render.video.draft import FilmDraft
from render.video.scenes import Scene
from sim.history.timeline import LONGEST_CAPTION, Timeline

_ROW = 56
_MOVES = {"Ctrl+Up": -1, "Ctrl+Down": 1}
_SHORTER = 0.75  # One click on "Shorter" leaves a scene this share of its length.
_FRAMING_WORDS = "the whole window", "the layout without controls", "the board", "the curve"
FRAMING_WORDS = dict(zip(FRAMINGS, _FRAMING_WORDS, strict=True))


class CaptionDialog(Dialog):
    size = 820, 190

    def __init__(self, timeline: Timeline, step: int) -> None:
        self._timeline, self._step = timeline, step
        self.title = f"Caption for the bookmark at step {step:,}"
        self.field: TextField = TextField(timeline.bookmarks.get(step, ""), LONGEST_CAPTION)
        self._changed = False

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(38, 14)
        self.field.draw(canvas, row, "What should the film say here?")
        row = box.cut_top(widgets.BUTTON_HEIGHT)[0]
        done = Button("Done", "Enter", action=self._finish, active=True)
        row = widgets.button_row(canvas, row, [done], from_right=True)
        if problem := missing_letters(self.field.words):
            canvas.text_or_hint(f"This cannot be drawn: {problem}", row, BODY, canvas.theme.bad)
        else:
            words = f"{len(self.field.words)} of {LONGEST_CAPTION} characters"
            canvas.text(words, row, BODY, canvas.theme.muted)

    def write(self, typed: str) -> None:
        self.field.write(typed)
        self._store()

    def takes(self, key: str, typed: str) -> bool:
        if key == "Enter":
            self._finish()
        elif self.field.takes(key):
            self._store()
        else:
            return False
        return True

    def _store(self) -> None:
        """Store the words in the run after every key, so that closing the dialog loses none."""
        words = drawable(self.field.words)
        if words != self._timeline.bookmarks.get(self._step, ""):
            self._timeline.bookmark(words, self._step, continuing=self._changed)
            self._changed = True

    def _finish(self) -> None:
        if not missing_letters(self.field.words):
            self._timeline.bookmark(self.field.words, self._step, continuing=self._changed)
            self.closed = True


class ScenesDialog(ListDialog):
    """This dialog lists a film's scenes, to preview, reword, shorten, move, add or drop."""

    command = "scenes"

    def __init__(
        self, draft: FilmDraft, preview: Callable[[int], None], session: Session | None = None
    ) -> None:
        """A scene can be added from the `session`, if the draft is the film of its run."""
        self._draft, self._preview = draft, preview
        self._session = session if session and session.run is draft.run else None
        self._reworded = False  # If so, more typing belongs to the same undo step.
        self.choose(draft.chosen)

    @property
    def items(self) -> tuple[Scene, ...]:
        return self._draft.scenes

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_bottom(widgets.BUTTON_HEIGHT, 10)
        hint = "Take back every edit of the scenes. Undo brings them back."
        buttons = [
            Button("Start again", hint=hint, action=self._start_again),
            command_button("save-storyboard"),
            command_button("film-gif"),
            command_button("film", active=True),
        ]
        widgets.button_row(canvas, row, buttons, from_right=True)
        if problem := missing_letters(self.field.words):
            box = draw_footer(canvas, box, f"This cannot be drawn: {problem}", canvas.theme.bad)
        else:
            words = "↑ and ↓ choose a scene, typing rewords it, and Enter previews it."
            box = draw_footer(canvas, box, words)
        row, box = box.cut_bottom(widgets.BUTTON_HEIGHT, 10)
        widgets.button_row(canvas, row, self._arranging_buttons())
        row, box = box.cut_bottom(38, 10)
        self.field.draw(canvas, row, "This scene has no caption")
        for number, row in self.rows(canvas, box, _ROW):
            widgets.hotspot(canvas, row, "", partial(self.choose, number))
            self._draw_scene(canvas, row.inset(10, 4), number)

    def _arranging_buttons(self) -> list[Button]:
        buttons = [
            Button("Earlier", "Ctrl+↑", action=partial(self._move, -1)),
            Button("Later", "Ctrl+↓", action=partial(self._move, 1)),
            Button("Add a title", hint="Put a title card before it", action=self._add_title),
        ]
        if session := self._session:
            hint = f"Add a scene from step {session.timeline.step:,}, with the camera as it stands"
            add = partial(self._add_moment, session)
            buttons.append(Button("Add this moment", hint=hint, action=add))
        return buttons

    def _draw_scene(self, canvas: Canvas, row: Box, number: int) -> None:
        theme, draft = canvas.theme, self._draft
        scene, dropped = draft.scenes[number], number in draft.dropped
        slot, row = row.cut_right(64, 6)
        toggle = Button("Keep" if dropped else "Drop", action=partial(self._toggle, number))
        widgets.button(canvas, Box.around(slot.center, slot.width, 26), toggle)
        buttons = [
            Button("Preview", action=partial(self.enter, number)),
            Button("Shorter", action=partial(self._scale, number, _SHORTER)),
            Button("Longer", action=partial(self._scale, number, 1 / _SHORTER)),
        ]
        strip = Box.around(row.center, row.width, 26)
        rest = widgets.button_row(canvas, strip, [] if dropped else buttons, from_right=True)
        mark, words = row._replace(width=rest.width).cut_left(26, 8)
        canvas.text(str(number + 1), mark, STRONG, theme.muted, CENTER)
        caption = " ".join(scene.words.split())
        lines = min(len(canvas.wrap(caption, words.width)), 2) or 1
        words = Box.around(words.center, words.width, (lines + 1) * BODY.line_height)
        above, below = words.cut_top(lines * BODY.line_height)
        canvas.paragraph(caption, above, BODY, theme.muted if dropped else None)
        if (newer := draft.newer_caption(number)) and not dropped:
            now = f"The run's figures have changed: {newer}"
            canvas.text_or_hint(now, below, SMALL, theme.mark)
        else:
            canvas.text("dropped" if dropped else _describe(scene), below, SMALL, theme.muted)

    def write(self, typed: str) -> None:
        self.field.write(typed)
        self._reword()

    def takes(self, key: str, typed: str) -> bool:
        before = self.field.words
        if key in UNDO_KEYS:
            self._draft.undo(redo=UNDO_KEYS[key])
            self.choose(self.chosen)
        elif key in _MOVES:
            self._move(_MOVES[key])
        elif not self.field.takes(key):
            return self.takes_list_key(key)
        elif self.field.words != before:
            self._reword()
        return True

    def choose(self, number: int) -> None:
        super().choose(number)
        self._draft.chosen = self.chosen
        self.field: TextField = TextField(self.items[self.chosen].words, LONGEST_CAPTION)
        self._after_change()

    def enter(self, number: int) -> None:
        self.choose(number)
        if number not in self._draft.dropped:
            self._preview(number)

    def _reword(self) -> None:
        scene, words = self.items[self.chosen], drawable(self.field.words)
        if words != scene.words:
            continuing = self._reworded and self.field.continued
            self._draft.reword(self.chosen, words, continuing=continuing)
            self._after_change()
            self._reworded = True

    def _move(self, by: int) -> None:
        if 0 <= (place := self.chosen + by) < len(self.items):
            self._draft.move(self.chosen, place)
            self.choose(place)

    def _add_title(self) -> None:
        self._draft.add_title(self.chosen)
        self.choose(self.chosen)
        self.field.takes("Ctrl+A")  # Typing replaces the word that stands in.

    def _add_moment(self, session: Session) -> None:
        self.choose(self._draft.add_moment(session))

    def _start_again(self) -> None:
        self._draft.start_again()
        self.choose(self.chosen)

    def _toggle(self, number: int) -> None:
        self._draft.toggle(number)
        self._after_change()

    def _scale(self, number: int, factor: float) -> None:
        self._draft.set_length(number, max(round(self.items[number].seconds * factor, 1), 0.5))
        self._after_change()

    def _after_change(self) -> None:
        self._reworded = False
        minutes, seconds = divmod(round(self._draft.seconds), 60)
        self.title = f"The film's scenes: {minutes}:{seconds:02}"


def _describe(scene: Scene) -> str:
    what = "title card" if scene.title else "still"
    if scene.quiz.ask or scene.quiz.task:
        what = "a question" if scene.quiz.ask else "a task"
    elif scene.train:
        what = f"time-lapse of {scene.train:,} episodes"
    elif scene.play:
        what = f"{scene.play:,} steps at {scene.speed:.3g} a second"
    elif scene.episode:
        what = "a typical episode"
    elif scene.outcome:
        what = "the outcome episode"
    close = f" · close on {scene.shot.follow.upper()}" if scene.shot.follow else ""
    return f"{scene.whole_seconds:.3g} s · {what}{close}"
