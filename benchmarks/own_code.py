"""Users' own learners and worlds beside ours, on one core."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measuring import report, seconds_for, use_one_core
from symbiolab import Run

ROOT = Path(__file__).parent.parent
ROUNDS = 9
HYSTERETIC = ROOT / "examples" / "hysteretic.py"
STAG_HUNT = f"{ROOT / 'examples' / 'stag_hunt.py'}:StagHunt"
AS_WRITTEN, REWRITTEN = (
    ROOT / "tests/data/learners" / name for name in ("researchers.py", "rewritten.py")
)
FAST, SLOW = 1_000_000, 1000  # steps in a round
Job = tuple[str, str, int]  # a scenario, a learner, and so many steps

_FIRST_START = "import symbiolab; symbiolab.Run('garbage').step()"
# It prints the seconds from saving a learner's file to running it.
_EDIT = """
import pathlib, sys, time, symbiolab
file = pathlib.Path(sys.argv[1])
symbiolab.Run("garbage", learner=f"{file}:Hysteretic").step()
file.write_text(file.read_text("utf-8").replace(*sys.argv[2:]), "utf-8")
began = time.perf_counter()
symbiolab.Run("garbage", learner=f"{file}:Hysteretic").step()
print(time.perf_counter() - began)
"""


def rate(scenario: str, learner: str, steps: int) -> float:
    Run(scenario, learner=learner).step(10)
    return steps / seconds_for(partial(Run(scenario, learner=learner).step, steps))


def compare(name: str, job: Job, other: Job, target: float = 0) -> None:
    """Report the median of the rounds' ratios, as the two jobs take turns."""
    rates = [(rate(*job), rate(*other)) for _ in range(ROUNDS)]
    ratio = median(ours / theirs for ours, theirs in rates)
    figure = f"{median(ours for ours, _ in rates):,.0f} steps/s, {ratio:.2g} times"
    report(name, figure, f"{target:g}", ratio >= target if target else None)


def compile_times(scratch: Path) -> None:
    def script(*words: str | Path) -> str:
        variables = os.environ | {"NUMBA_CACHE_DIR": str(scratch)}
        command = [sys.executable, "-c", *words]
        return subprocess.check_output(command, cwd=ROOT, env=variables, text=True)

    seconds = seconds_for(partial(script, _FIRST_START))
    report("first start, until it can train", f"{seconds:.1f} s", "7 s", seconds <= 7)
    copy = shutil.copy(HYSTERETIC, scratch)
    script(_EDIT, copy, "", "")
    # Its first run now comes from the cache, so the compiler has yet to be loaded.
    seconds = float(script(_EDIT, copy, "target >=", "target >"))
    report("from saving a learner's file to running it", f"{seconds:.1f} s", "3 s", seconds <= 3)


def main() -> None:
    use_one_core()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        compile_times(Path(scratch))
    q = "garbage", "q", FAST
    compare("hysteretic.py, against q", ("garbage", f"{HYSTERETIC}:Hysteretic", FAST), q, 0.5)
    compare("the stag hunt, against Coins", (STAG_HUNT, "q", FAST), ("coins", "q", FAST), 0.5)
    for name in "ExpectedSarsa", "Inequity":
        compare(f"{name}, against q", ("garbage", f"{AS_WRITTEN}:{name}", FAST // 5), q)
    for name in "SarsaLambda", "WoLF":
        compare(f"{name}, rewritten, against q", ("garbage", f"{REWRITTEN}:{name}", FAST // 5), q)
        compare(f"{name} in plain Python, against q", ("garbage", f"{AS_WRITTEN}:{name}", SLOW), q)


if __name__ == "__main__":
    main()
