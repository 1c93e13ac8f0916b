"""Random keys, clicks, drags, resizes and file drops through the real event loop.

For a long run: python -m tests.render.window.monkey EVENTS SEED...
"""

import os
import random
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pygame

from render.commands import BY_KEY
from sim.history.timeline import Timeline
from sim.scenarios.writing import save_scenario
from sim.storage.run_file import save_run
from tests.helpers import ROOT
from tests.render.driver import Driver, key_event
from tests.render.test_layout import crowded

KEYS = [*(key for key in BY_KEY if key != "Ctrl+Q"), *["Esc"] * 6, "Enter", "Enter", ",", "-"]


def files_to_drop(folder, driver):
    save_run(driver.session.timeline, folder / "run.symbio")
    (folder / "cut.symbio").write_bytes((folder / "run.symbio").read_bytes()[:900])
    (folder / "broken.toml").write_text("world = ")
    (folder / "alone.toml").write_text('world = "garbage"\nmap = "a*1"')
    for world in "goals", "garbage":
        save_scenario(crowded(world), folder / f"{world}.toml")
    return [*folder.iterdir(), folder / "gone.toml", ROOT / "tests/data/version-1.symbio"]


def random_events(chance, driver, files):
    canvas, window = driver.app.canvas, driver.loop.window

    def somewhere():
        box = chance.choice([canvas.box.inset(-20), *(region.box for region in canvas.regions)])
        return tuple(
            round(each * canvas.scale) for each in box.at(chance.random(), chance.random())
        )

    kind = chance.choices(
        ["key", "click", "drag", "wheel", "resize", "drop"], [45, 30, 12, 9, 2, 2]
    )[0]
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
    place = somewhere()
    if getattr(canvas.region_at(canvas.to_units(place)), "command", "") == "quit":
        return []
    moves = [pygame.Event(pygame.MOUSEMOTION, pos=somewhere()) for _ in range(2 * (kind == "drag"))]
    return [
        pygame.Event(pygame.MOUSEBUTTONDOWN, pos=place, button=1),
        *moves,
        pygame.Event(pygame.MOUSEBUTTONUP, pos=place, button=1),
    ]


def check_replay(timeline):
    origin = timeline.snapshots.origin.playhead.copy()
    replayed = Timeline(origin.simulation, timeline.log, origin.applied)
    replayed.seek(timeline.step)
    assert replayed.simulation.digest() == timeline.simulation.digest()


def rampage(folder, count, seed):
    """Gives the longest frame, in seconds."""
    chance, driver = random.Random(seed), Driver(folder)
    files, longest = files_to_drop(folder, driver), 0
    try:
        for number in range(1, count + 1):
            for event in random_events(chance, driver, files):
                pygame.event.post(event)
            began = perf_counter()
            driver.loop.tick()
            longest = max(longest, perf_counter() - began)
            driver.app.running = True  # a click may have fallen on Quit after all
            if number % 200 == 0:
                for side in driver.session.run.boards:
                    check_replay(side)
    finally:
        driver.close()
    return longest


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    for seed in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            longest = rampage(Path(folder), int(sys.argv[1]), int(seed))
        print(f"seed {seed}: no failure; longest frame {longest:.2f} s", flush=True)
