"""Fonts, themes, and the built-in scenarios and storyboards."""

from importlib.resources import files
from importlib.resources.abc import Traversable


def built_in(folder: str) -> dict[str, Traversable]:
    """The scenarios or the storyboards, by name."""
    paths = sorted((files(__name__) / folder).iterdir(), key=lambda path: path.name)
    return {path.name.removesuffix(".toml"): path for path in paths if path.name.endswith(".toml")}
