"""Three ways to make a map. The `Map` class itself belongs to sim.worlds.

draft.py        a map that is being edited by hand
random_maps.py  random maps, from a seed
moving_ai.py    maps that are imported from the Moving AI path-finding benchmark
"""
