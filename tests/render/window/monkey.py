"""Random keys, typing, clicks, drags, resizes and file drops through the real event loop.

Now and then it quits or is killed, and every future that was not deleted must be recoverable.
Every other life begins in a lesson, which must leave the person's own run as it was.
For a long run: python -m tests.render.window.monkey EVENTS SEED...
"""

import os
import random
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pygame
import pytest

from render.commands.table import BY_KEY, command_button
from render.dialogs.menu import Menu
from render.seeds.seeds import edits_and_bookmarks
from render.state.view import WINDOW_LAYOUTS
from render.window.files import pruning
from render.window.files.recovery import INTERVAL
from sim.history.timeline import Timeline
from sim.plugins.built_in import WORLDS
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.scenarios.writing import save_scenario
from sim.storage.saved_runs import save_run
from tests.helpers import ROOT, example
from tests.render.driver import Driver, boards, key_event
from tests.render.test_layout import STAG_HUNT, crowd_in, crowded
from tests.render.window.futures import Witness

LIFE = 200  # events between a start and a quit or a kill
_ON_NEW_MAPS = load_scenario("garbage").with_setting("new_maps", True).with_learners("neural")
_FEW = "garbage", "goals", "coins", "commons", STAG_HUNT, _ON_NEW_MAPS
_UNUSUAL = example("CliffWalking"), example("PrisonersDilemma")
OPENING_WORLDS = *_FEW, "city", crowd_in("commons"), *_UNUSUAL  # by the seed
KEYS = [
    *(key for key in BY_KEY if key != "Ctrl+Q"),
    *["Esc"] * 6,
    "Shift+M",
    "Enter",
    "Enter",
    ",",
    "-",
]
LESSON = ROOT / "tests/data/lesson.toml"
LESSON_KEYS = *["PageDown"] * 4, "Space", "PageUp", "Esc", "Esc", "1", "2", "Ctrl+S"
MOVES = "Up", "Down", "Left", "Right", "Enter"
KINDS = {
    "key": 45,
    "click": 30,
    "drag": 12,
    "wheel": 9,
    "menu": 6,
    "game": 2,
    "network": 1,
    "touch": 2,
    "board": 5,
    "resize": 2,
    "drop": 2,
}
TYPED = ["0", "1", "3", "0.5", "-2", "40", "1e400", "nan", "2 to 9", "1,1", "", "../é", "habit"]


def files_to_drop(folder):
    save_run(Timeline(Simulation(load_scenario("garbage"))), folder / "run.symbio")
    (folder / "cut.symbio").write_bytes((folder / "run.symbio").read_bytes()[:900])
    (folder / "broken.toml").write_text("world = ")
    (folder / "alone.toml").write_text('world = "garbage"\nmap = "a*1"')
    for world in map(crowded, [*WORLDS, STAG_HUNT]):
        save_scenario(world, folder / f"{world.name}.toml")
    for number, world in enumerate(WORLDS):
        save_scenario(crowd_in(world), folder / f"crowd-{number}.toml")
    (folder / "film.toml").write_text('scenario = "coins"\nscene = [{play = 9}, {train = 9}]')
    return [*folder.iterdir(), folder / "gone.toml", ROOT / "tests/data/version-1.symbio", LESSON]


def random_events(chance, driver, files):
    canvas, window = driver.canvas, driver.loop.window

    def somewhere():
        box = chance.choice([canvas.box.inset(-20), *(region.box for region in canvas.regions)])
        return tuple(
            round(each * canvas.scale) for each in box.at(chance.random(), chance.random())
        )

    if driver.app.dialog and driver.app.dialog.typing and chance.random() < 0.7:
        typed = pygame.Event(pygame.TEXTINPUT, text=chance.choice(TYPED))
        return [typed, *[key_event("Enter")] * (chance.random() < 0.8)]
    if isinstance(driver.app.dialog, Menu) and chance.random() < 0.5:
        return [*[key_event("Down")] * chance.randrange(15), key_event("Enter")]
    if driver.session.steering.game and chance.random() < 0.6:
        return [key_event(chance.choice(MOVES)) for _ in range(chance.choice([1, 1, 5, 60]))]
    if driver.app.lesson and chance.random() < (0.6 if driver.app.presenting else 0.05):
        return [key_event(chance.choice(LESSON_KEYS))]
    kind = chance.choices(list(KINDS), list(KINDS.values()))[0]
    if kind == "game":
        return [key_event("H")]
    if kind == "network":
        return [key_event("5")]
    if kind == "key":
        return [key_event(chance.choice(KEYS))]
    if kind == "drop":
        return [pygame.Event(pygame.DROPFILE, file=str(chance.choice(files)))]
    if kind == "resize":
        window.size = chance.randint(1024, 1500), chance.randint(600, 900)
        return []
    if kind == "wheel":
        return [
            pygame.Event(pygame.MOUSEMOTION, pos=somewhere()),
            pygame.Event(pygame.MOUSEWHEEL, y=chance.randint(-5, 5)),
        ]
    menus = [
        each.box for each in canvas.regions if each.command and command_button(each.command).menu
    ]
    place, touching = somewhere(), driver.session.view.is_touching
    if kind == "menu" and menus:
        place = canvas.to_pixels(chance.choice(menus)).center
    if kind == "touch":
        tools = [each.box for each in canvas.regions if "puts down" in each.hint]
        tools += [each.box for each in canvas.regions if each.command == "touch" and not tools]
        place = canvas.to_pixels(chance.choice(tools)).center if tools else place
    elif boards(canvas) and (kind == "board" or (touching and chance.random() < 0.5)):
        x, y = boards(canvas)[0].at(chance.random(), chance.random())
        place = round(x * canvas.scale), round(y * canvas.scale)
    if getattr(canvas.region_at(canvas.to_units(place)), "command", "") == "quit":
        return []
    moves = [
        pygame.Event(pygame.MOUSEMOTION, pos=somewhere())
        for _ in range(2 if kind in ("drag", "board") else 0)
    ]
    return [
        pygame.Event(pygame.MOUSEBUTTONDOWN, pos=place, button=1),
        *moves,
        pygame.Event(pygame.MOUSEBUTTONUP, pos=place, button=1),
    ]


def check_replay(timeline):
    origin = timeline.origin.playhead.copy()
    replayed = Timeline(origin.simulation, timeline.log, origin.applied)
    replayed.seek(timeline.step)
    assert replayed.simulation.digest() == timeline.simulation.digest()


def end(driver, *, killed):
    """Quit, or leave only what the disk holds when a kill comes just after the periodic copies."""
    if not killed:
        driver.close()
        return
    app = driver.app
    app.recovery.wait()
    app.recovery.update(100 * INTERVAL, app.works)
    app.recovery.close()
    app.runs.sampler.close()
    app.exporter.close()
    driver.loop.window.destroy()


def behind_the_lesson(app):
    own = app.runs.current
    return own, own.timeline.step, edits_and_bookmarks(own.run)


def live(folder, chance, files, witness, world, *, in_a_lesson):
    """Open a window, send it events and end it. Return its longest frame, in seconds."""
    driver, longest = Driver(folder, world, layout=chance.choice(WINDOW_LAYOUTS)), 0
    try:
        if driver.app.recovery.newest():
            driver.press("Ctrl+R")
        app, lesson, own, events = driver.app, None, None, []
        for _ in range(LIFE):
            if in_a_lesson and not app.lesson:
                app.open(LESSON)
                app.lesson.go_to(chance.randrange(len(app.lesson.storyboard.scenes)))
                driver.draw()  # Or else the next click would land on the run that was on show.
            if app.presenting and app.lesson is not lesson:
                lesson, own = app.lesson, behind_the_lesson(app)
            assert not app.presenting or behind_the_lesson(app) == own, events
            while app.lesson and app.lesson.is_behind and not app.dialog and chance.random() < 0.9:
                app.update(0, 1)
            for event in (events := random_events(chance, driver, files)):
                pygame.event.post(event)
            began = perf_counter()
            driver.loop.tick()
            longest = max(longest, perf_counter() - began)
            app.running, app.quitting = True, False  # a click may have hit Quit
            witness.look(app)
        for board in driver.session.run.boards:
            check_replay(board)
    finally:
        end(driver, killed=chance.random() < 0.5)
    witness.check(driver.app.recovery.folder, driver.app.runs.loaded)
    return longest


def rampage(folder, count, seed):
    """Return the longest frame, in seconds."""
    chance, files, longest = random.Random(seed), files_to_drop(folder), 0
    world = OPENING_WORLDS[seed % len(OPENING_WORLDS)]
    for life in range(count // LIFE):
        with pytest.MonkeyPatch.context() as patches:
            patches.setattr(pruning, "MOST_COPIES", 10**6)  # pruning has tests of its own
            witness = Witness()
            witness.watch_deletions(patches)
            frame = live(folder, chance, files, witness, world, in_a_lesson=life % 2)
            longest = max(longest, frame)
        for old in list(pruning.newest_first(folder / "recovery", [".symbio"]))[1:]:
            old.unlink()
    return longest


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    for seed in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            longest = rampage(Path(folder), int(sys.argv[1]), int(seed))
        print(f"seed {seed}: no failure; longest frame {longest:.2f} s", flush=True)
