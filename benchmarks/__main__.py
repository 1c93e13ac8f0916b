"""Measure symbiolab: python -m benchmarks [NAME ...]"""

import argparse
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).parent.parent
PEERS = ("open_spiel", "jaxmarl", "lbforaging", "magent2", "mesa", "networkx")
NEEDS_PEERS = ("engine", "environments", "learning", "crowds")
NAMES = [*NEEDS_PEERS, "own_code", "window", "large_runs", "history", "video", "scaling"]
NAMES += ["questions", "experiments", "team", "transfer", "maps", "coverage", "interfaces"]
NAMES += ["networks", "crowd_history", "lessons"]


def peer_python() -> str:
    """Install the other simulators in their own environment, as they need other versions."""
    folder = ROOT / "benchmarks" / ".peers"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *PEERS], check=True)
    return str(python)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; else, all")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark called {unknown.pop()}")
    peers = ["--peer-python", peer_python()] if set(names) & set(NEEDS_PEERS) else []
    print(f"{platform.platform()}, Python {platform.python_version()}, {os.cpu_count()} cores")
    os.environ["SYMBIOLAB_KEEP_SEEDS"] = "0"  # A benchmark that times kept seeds turns this on.
    for name in names:
        print(f"\n== {name}", flush=True)
        arguments = [sys.executable, "-m", f"benchmarks.{name}"]
        if name in NEEDS_PEERS:
            arguments += peers
        subprocess.run(arguments, cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
