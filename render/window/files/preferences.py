"""The window opens as it was left."""

from contextlib import suppress
from pathlib import Path
from typing import Self

import pydantic

from render.drawing.theme import DEFAULT_THEME, THEMES
from render.state.view import TEXT_SCALES, WATCH, WINDOW_LAYOUTS, View
from render.video.encoding.sizes import Size
from sim.support.errors import UserError
from sim.support.files import replacing

_FILE = "window.json"


class Preferences(pydantic.BaseModel):
    layout: str = WATCH
    theme: str = DEFAULT_THEME.name
    text_scale: float = View.text_scale
    auto_train: bool = View.auto_train
    size: Size | None = None

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Return what was kept, or the defaults if that cannot be read."""
        with suppress(OSError, pydantic.ValidationError):
            return cls.model_validate_json((folder / _FILE).read_bytes())
        return cls()

    @classmethod
    def of(cls, view: View, size: Size) -> Self:
        kept = {"layout": view.layout, "text_scale": view.text_scale, "auto_train": view.auto_train}
        return cls.model_validate({**kept, "theme": view.theme.name, "size": size})

    def view(self) -> View:
        return View(
            THEMES.get(self.theme, DEFAULT_THEME),
            self.layout if self.layout in WINDOW_LAYOUTS else WATCH,
            self.text_scale if self.text_scale in TEXT_SCALES else View.text_scale,
            self.auto_train,
        )

    def save(self, folder: Path) -> None:
        """Save the preferences if that is possible. A failure loses no work, so it is ignored."""
        with suppress(OSError, UserError):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / _FILE) as draft:
                draft.write_text(self.model_dump_json(indent=2), encoding="utf-8")
