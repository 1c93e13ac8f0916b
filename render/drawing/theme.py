"""A theme holds the colours, which come from assets/themes.toml."""

from dataclasses import dataclass
from importlib.resources import files

from sim.charts.description import RGB, rgb
from sim.support.files import read_toml

Color = RGB


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    background: Color
    panel: Color
    raised: Color
    hover: Color
    line: Color
    floor: Color
    wall: Color
    text: Color
    muted: Color
    accent: Color
    on_color: Color  # for text on an agent's or the accent's colour
    good: Color
    bad: Color
    mark: Color
    trash: Color
    heat: Color
    agents: tuple[Color, ...]
    boards: tuple[Color, ...]  # for set-ups, as render/charts/colors.py hands them out


def mix(base: Color, other: Color, share: float) -> Color:
    """Return the colour that lies `share` of the way from `base` to `other`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(base, other, strict=True))
    return red, green, blue


THEMES = {
    name: Theme(
        name,
        agents=tuple(map(rgb, table.pop("agents"))),
        boards=tuple(map(rgb, table.pop("boards"))),
        **{role: rgb(code) for role, code in table.items()},
    )
    for name, table in read_toml(files("assets") / "themes.toml").items()
}
DEFAULT_THEME = THEMES["dark"]
