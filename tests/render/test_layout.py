import ast

import pygame
import pytest
from fontTools.ttLib import TTFont

from render.board.overlays import heat_map
from render.commands.table import BY_KEY
from render.drawing import shapes, text
from render.drawing.box import Box
from render.drawing.theme import THEMES
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.session import Session
from render.state.view import LAYOUTS, VALUES, Focus, View
from render.video.export import board_picture
from render.worlds.colors import agent_colors
from sim.history.timeline import Timeline
from sim.plugins.built_in import LEARNERS
from sim.running.simulation import Simulation
from sim.running.transfer import with_map, with_population
from sim.scenarios.reading import built_in_scenarios, load_scenario, scenario_or_world
from sim.worlds.contract.maps import Map
from tests.helpers import ROOT, example, scenario, simulation
from tests.render.driver import boards
from tests.sim.learners.tables import rows_here

STAG_HUNT = example("StagHunt")
WORLDS = ["goals", "garbage", "coins", pytest.param(STAG_HUNT, id="stag hunt")]


def crowded(world, side=32):
    """Return a world with eight agents, and with every thing that its maps can have."""
    made = scenario_or_world(world)
    marks = [each.characters for each in made.world.legend]
    single = "".join(each for each in reversed(marks) if len(each) == 1) or "."
    numbered = ".".join("".join(each for each in marks if len(each) > 1))
    extras = single.ljust(side, single[-1])
    rows = ["a.b.c.d.e.f.g.h.", extras, *["." * side] * (side - 4), "#" * 9, numbered]
    picture = Map(tuple(row.ljust(side, ".") for row in rows))
    return with_map(made, picture).with_assignments({"episodes": 30, "max_steps": 200})


def crowd_in(world, population=20):
    """Return a small crowd, whose training is short."""
    made = with_population(crowded(world, 18), population)
    return made.with_assignments({"episodes": 12, "max_steps": 30})


def check_legible(canvas, may_be_cut=False):
    """No text is cut short, off the surface or over other text. The board's own may be crowded."""
    maps = [box.inset(-12) for box in boards(canvas)]
    texts = [
        (words, box.inset(0.6, 1))
        for words, box in canvas.texts
        if words and not any(board.holds(box.center) for board in maps)
    ]
    assert texts
    for words, box in texts:
        assert may_be_cut or not words.endswith(text.ELLIPSIS)
        assert box.kept_in(canvas.box) == box, words
    rectangles = [pygame.FRect(box) for _, box in texts]
    for (words, _), each in zip(texts, rectangles, strict=True):
        touched = [
            texts[at][0] for at in each.collidelistall(rectangles) if rectangles[at] is not each
        ]
        assert not touched, (words, touched)


@pytest.mark.slow
@pytest.mark.parametrize("crowd", [False, True], ids=["built-in", "eight agents"])
@pytest.mark.parametrize("world", WORLDS)
def test_no_text_is_clipped_or_overlaps(start, world, crowd):
    window = start(
        crowded(world) if crowd else scenario_or_world(world).with_setting("episodes", 300)
    )
    sizes = (1024, 600), (1280, 720), (1100, 1000), (2560, 1080)
    screens = [(pygame.Surface(size), {}) for size in sizes]
    learners = [str(number) for number in range(1, len(LEARNERS) + 1)]
    tour = [key for learner in learners for key in (learner, "T", "Right", "A", "A", "A", "O")]
    for key in [
        "Right",
        *tour,
        "Tab",
        "S",
        "1",
        "Right",
        "I",
        "Left",
        "F",
        "3",
        "Right",
        "A",
        "A",
        "A",
        "A",
        "H",
        "G",
    ]:
        window.perform(BY_KEY[key].name)
        while window.session.player.training or window.session.player.job:
            window.app.update(0, 1)
        window.app.update(1, 1)
        window.session.notices.clear()
        for surface, window.session.layers in screens:
            check_legible(window.draw(surface))


@pytest.mark.parametrize("key", ["?", "B", "Shift+W", "E", "Ctrl+K"])
@pytest.mark.parametrize("world", WORLDS)
def test_dialogs_and_the_editor_are_legible_at_the_smallest_size(start, world, key):
    window = start(crowded(world), (1024, 600))
    window.press(key)
    canvas = window.canvas
    canvas.texts = [(words, box) for words, box in canvas.texts if len(words) > 1]
    check_legible(canvas)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [(160, 90), (90, 160), (4096, 90), (3840, 2160)])
def test_a_frame_can_be_drawn_at_any_size(layout, size):
    session = Session(Timeline(Simulation(crowded("garbage", 128))), View(layout=layout))
    session.run.advance(250)
    surface = pygame.Surface(size)
    assert draw_frame(surface, prepare_frame(session, wait=True)).texts
    assert pygame.transform.average_color(surface)[:3] != session.view.theme.background


def test_text_is_drawn_at_its_native_size(monkeypatch):
    sizes, original = [], text.picture_of
    monkeypatch.setattr(
        text, "picture_of", lambda *given: sizes.append(given[::2]) or original(*given)
    )
    for scale in 1, 1.5, 2:
        draw_frame(
            pygame.Surface((1280 * scale, 720 * scale)),
            prepare_frame(Session(Timeline(simulation("goals", "a1")))),
        )
    assert [pixels for words, pixels in sizes if words == "Watch"] == [13, 20, 26]


def test_the_fonts_cover_every_character_that_the_window_can_draw():
    drawn = set()
    for path in [*(ROOT / "render").rglob("*.py"), *(ROOT / "sim").rglob("*.py")]:
        tree = ast.parse(path.read_text(encoding="utf-8"))
        unseen = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}  # docstrings
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        unseen |= {each.args[0] for each in calls if ast.unparse(each.func) == "re.compile"}
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Constant)
                and isinstance(node.value, str)
                and node not in unseen
            ):
                drawn |= set(node.value) if "experiments" not in path.parts else set()
    for path in (ROOT / "assets").rglob("*.toml"):
        drawn |= set(path.read_text(encoding="utf-8"))
    assert {"α", "→", "−"} <= drawn
    for face in text.REGULAR, text.BOLD, text.MONO:
        covered = TTFont(ROOT / "assets/fonts" / face).getBestCmap()
        assert {
            letter for letter in drawn if letter.isprintable() and ord(letter) not in covered
        } == set()


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    def luminance(color):
        linear = [
            ((each / 255 + 0.055) / 1.055) ** 2.4 if each > 10 else each / 3294 for each in color
        ]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    pairs = [
        (ink, paper)
        for ink in (theme.text, theme.muted)
        for paper in (theme.panel, theme.background)
    ]
    pairs += [
        (theme.on_color, fill) for fill in (*theme.agents, theme.accent, theme.bad, theme.mark)
    ]
    for pair in pairs:
        assert max(map(luminance, pair)) / min(map(luminance, pair)) >= 4.5, pair


@pytest.mark.parametrize(
    ("values", "marks"),
    [((1, 0, 0.5, 0), [("arrow", 0)]), ((0, 0, 1, 0), [("turn", -1)]), ((1, 0, 1, 0), [])],
)
def test_the_overlay_marks_a_preference_and_no_tie(start, monkeypatch, values, marks):
    window = start(scenario("garbage", "a1", "q", alpha=0, max_steps=1))
    row = rows_here(window.simulation)[0]
    row.values[:4], row.visits = values, 1
    best = heat_map(window.simulation, Focus()).best[0, 0].tolist()
    assert best == [each == 1 for each in values]
    stamped = []
    monkeypatch.setattr(
        "render.board.overlays.stamp",
        lambda _, __, codes, shown: stamped.extend(
            (shown[code].shape.__name__, shown[code].style[-1])
            for code in codes.flat
            if code in shown
        ),
    )
    window.session.view.overlay = VALUES
    window.draw()
    assert [each for each in stamped if each[0] != shapes.tile.__name__] == marks
    assert "if it stood here now" in window.text


@pytest.mark.parametrize("name", built_in_scenarios())
def test_every_agent_shows_in_its_colour(name):
    run = Simulation(load_scenario(name))
    picture = board_picture(run, (500, 500))
    for color in set(agent_colors(THEMES["dark"], run)[: len(run.agents)]):
        assert pygame.mask.from_threshold(picture, color, (2, 2, 2)).count() > 50


def test_any_text_can_be_drawn():
    canvas = draw_frame(
        pygame.Surface((640, 360)), prepare_frame(Session(Timeline(simulation("goals", "a1"))))
    )
    for words in "", "\0", "\udc80", "\u200b", "x" * 10**5, "<b>{0}</b> %s":
        assert canvas.text(words, Box(0, 0, 300, 20)).width <= 302
