"""Makes maps by hand, at random, or from a benchmark's files. `Map` itself is in sim.worlds."""
