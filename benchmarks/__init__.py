"""Speed and memory. `python -m benchmarks` measures the figures in docs/reference/speed.md."""
