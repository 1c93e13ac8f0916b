"""How much faster than it plays a clip or a film is rendered, and its memory."""

import tempfile
from pathlib import Path
from time import perf_counter, process_time, thread_time

from benchmarks.measuring import megabytes_in_use, report
from render.session import Session
from render.video.export import FRAME_RATES, writing_clip
from render.video.film import film_of
from render.video.scenes import Scene
from render.video.storyboard import Storyboard, load_storyboard
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import Edit, SetStrategy, SwapLearner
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


def measure_film(name: str, source: Comparison | Storyboard) -> None:
    """Time a film from its planning to the whole file, its seeds included."""
    with tempfile.TemporaryDirectory() as folder:
        began, used = (perf_counter(), process_time(), thread_time()), list[float]()
        film = source if isinstance(source, Storyboard) else finish(film_of(source, "dark"))
        path = Path(folder, "film.mp4")
        for progress in writing_clip(film.new_session(), film.scenes, path, (1920, 1080)):
            if progress * 10 > len(used) + 1:
                used.append(megabytes_in_use())
        ended = perf_counter(), process_time(), thread_time()
    wall, in_all, drawing = (last - first for first, last in zip(began, ended, strict=True))
    rate = FRAME_RATES[path.suffix]
    seconds = sum(scene.frame_count(rate) for scene in film.scenes) / rate
    name = f"{name}'s film at 1080p"
    ratio = seconds / wall
    report(f"{name}: against its playing time", f"{ratio:.1f} times", "2", ratio >= 2)
    # This holds on a busy computer too.
    report(f"{name}: CPU, drawing and all", f"{drawing:.0f} and {in_all:.0f} s for {seconds:.0f} s")
    report(f"{name}: memory, at each tenth", " ".join(f"{each:.0f}" for each in used))


def run_of(name: str, steps: int, edit: Edit) -> Comparison:
    """Return a run with a change halfway."""
    run = Comparison(Timeline(Simulation(load_scenario(name))))
    run.advance(steps // 2)
    run.edit(edit)
    run.advance(steps // 2)
    return run


def measure_films() -> None:
    measure_film("garbage", run_of("garbage", 1_000_000, SwapLearner((0, 1), "team")))
    # Its seeds are slow to train, and its film searches for a point of no return.
    measure_film("shift", run_of("shift", 1_500_000, SwapLearner((0, 1), "q")))
    city = load_scenario("city")
    everyone = tuple(range(len(city.agents)))
    measure_film("city", run_of("city", 4000, SetStrategy.read(city, "mutualism", everyone)))
    measure_film("the-city", load_storyboard("the-city"))


if __name__ == "__main__":
    measure(".mp4")
    measure(".gif")
    measure_films()
