"""How much faster than it plays a clip or a film is rendered, and its memory."""

import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.measuring import megabytes_in_use, report
from render.session import Session
from render.video.export import FRAME_RATES, writing_clip
from render.video.film import film_of
from render.video.scenes import Scene
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.slicing import finish

FRAMES = 5000


def measure(ending: str) -> None:
    session = Session(Timeline(Simulation(load_scenario("garbage")).train()))
    scene, early, late = Scene.playing(FRAMES * 6 // FRAME_RATES[ending], 6), 0.0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        began = perf_counter()
        for progress in writing_clip(session, [scene], Path(folder, f"clip{ending}"), (1280, 720)):
            if not early and progress >= 0.1:
                early = megabytes_in_use()
            if not late and progress == 1:
                late = megabytes_in_use()
        ratio = scene.seconds / (perf_counter() - began)
    report(f"{ending}: against its playing time", f"{ratio:.1f} times", "2", ratio >= 2)
    growth = late - early
    report(f"{ending}: growth from frame 500 to 5,000", f"{growth:.0f} MB", "50 MB", growth < 50)


def measure_film() -> None:
    """A run of a million steps with a swap, from planning to the whole file, seeds included."""
    run = Comparison(Timeline(Simulation(load_scenario("garbage"))))
    run.advance(500_000)
    run.edit(SwapLearner((0, 1), "team"))
    run.advance(500_000)
    with tempfile.TemporaryDirectory() as folder:
        began, used = perf_counter(), list[float]()
        film = finish(film_of(run, "dark"))
        path = Path(folder, "film.mp4")
        for progress in writing_clip(film.new_session(), film.scenes, path, (1920, 1080)):
            if progress * 10 > len(used) + 1:
                used.append(megabytes_in_use())
        ratio = sum(scene.seconds for scene in film.scenes) / (perf_counter() - began)
    report("a film at 1080p: against its playing time", f"{ratio:.1f} times", "2", ratio >= 2)
    report("a film at 1080p: memory, at each tenth", " ".join(f"{each:.0f}" for each in used))


if __name__ == "__main__":
    measure(".mp4")
    measure(".gif")
    measure_film()
