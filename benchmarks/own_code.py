"""Users' own learners and worlds beside ours, and both beside the first release, on one core."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from benchmarks.measuring import report, seconds_for, use_one_core

ROOT = Path(__file__).parent.parent
FIRST_RELEASE = "6cf03be"
ROUNDS = 9
HYSTERETIC = ROOT / "examples" / "hysteretic.py"
STAG_HUNT = f"{ROOT / 'examples' / 'stag_hunt.py'}:StagHunt"
AS_WRITTEN, REWRITTEN = (
    ROOT / "tests/data/learners" / name for name in ("researchers.py", "rewritten.py")
)
FAST, SLOW = 1_000_000, 1000  # steps in a round

# It uses only what every release has, and gives the seconds of each job that it is sent.
_WORKER = """
import logging, sys, time, symbiolab
logging.disable()
for line in sys.stdin:
    scenario, learner, steps = line.rstrip().split("|")
    symbiolab.Run(scenario, learner=learner).step(10)
    run, began = symbiolab.Run(scenario, learner=learner), time.perf_counter()
    run.step(int(steps))
    print(time.perf_counter() - began, flush=True)
"""


class Worker:
    """A process that runs one version of symbiolab."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def seconds(self, scenario: str, learner: str, steps: int) -> float:
        assert self._process.stdin
        assert self._process.stdout
        print(scenario, learner, steps, sep="|", file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


Job = tuple[Worker, str, str, int]


@contextmanager
def worker(folder: Path, cache: Path | None = None) -> Iterator[Worker]:
    variables = os.environ | {"PYTHONPATH": str(folder)}
    variables |= {"NUMBA_CACHE_DIR": str(cache)} if cache else {}
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", _WORKER]
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdin=pipe, stdout=pipe, text=True
    ) as process:
        yield Worker(process)


def compare(name: str, job: Job, other: Job, target: float) -> None:
    """Report the median of the rounds' ratios, as the two jobs take turns."""
    rates = [[each[3] / each[0].seconds(*each[1:]) for each in (job, other)] for _ in range(ROUNDS)]
    ratio = median(ours / theirs for ours, theirs in rates)
    figure = f"{median(ours for ours, _ in rates):,.0f} steps/s, {ratio:,.2f} times"
    report(name, figure, f"{target:g}", ratio >= target)


def compile_times(scratch: Path) -> None:
    with worker(ROOT, scratch / "cache") as cold:
        seconds = seconds_for(lambda: cold.seconds("garbage", "symbiotic", 1))
        report("first start, until it can train", f"{seconds:.1f} s", "7 s", seconds <= 7)
        copy = Path(shutil.copy(HYSTERETIC, scratch))
        cold.seconds("garbage", f"{copy}:Hysteretic", 1)
    # In a process whose engine came from the cache, so that the compiler has yet to be loaded.
    with worker(ROOT, scratch / "cache") as warm:
        warm.seconds("garbage", f"{copy}:Hysteretic", 1)
        copy.write_text(copy.read_text("utf-8").replace("target >=", "target >"), "utf-8")
        seconds = seconds_for(lambda: warm.seconds("garbage", f"{copy}:Hysteretic", 1))
        report(
            "from saving a learner's file to running it", f"{seconds:.1f} s", "3 s", seconds <= 3
        )


def main() -> None:
    use_one_core()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        compile_times(scratch)
        subprocess.run(
            ["git", "archive", "-o", scratch / "old.zip", FIRST_RELEASE], cwd=ROOT, check=True
        )
        zipfile.ZipFile(scratch / "old.zip").extractall(scratch / "old")
        new, old = (stack.enter_context(worker(each)) for each in (ROOT, scratch / "old"))
        symbiotic = "garbage", "symbiotic", FAST
        compare("garbage, symbiotic, against 0.1.0", (new, *symbiotic), (old, *symbiotic), 1.2)
        hysteretic = new, "garbage", f"{HYSTERETIC}:Hysteretic", FAST
        compare("examples/hysteretic.py, against q", hysteretic, (new, "garbage", "q", FAST), 0.5)
        compare(
            "the stag hunt, against Coins",
            (new, STAG_HUNT, "q", FAST),
            (new, "coins", "q", FAST),
            0.5,
        )
        for name in "ExpectedSarsa", "Inequity", "SarsaLambda", "WoLF":
            written, rewrites = f"{AS_WRITTEN}:{name}", name in ("SarsaLambda", "WoLF")
            before = old, "garbage", written, SLOW
            compiled = new, "garbage", f"{REWRITTEN}:{name}" if rewrites else written, FAST // 5
            compare(f"{name}{', rewritten' * rewrites}, against 0.1.0", compiled, before, 100)
            if rewrites:
                compare(f"{name} in plain Python, against 0.1.0", (new, *before[1:]), before, 1)


if __name__ == "__main__":
    main()
