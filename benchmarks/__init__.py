"""Speed and memory. `python -m benchmarks` runs them all; docs/speed.md has the figures."""
