"""A scenario says what to simulate: a world, a map, settings, and how each agent learns.

Read scenario.py first.

    plans.py    how one agent begins
    reading.py  makes a scenario from a name, a TOML file or a dict, and checks it
    writing.py  writes a scenario as a TOML file
    advice.py   notices about settings that have no effect, or do not suit the map
    maps/       makes maps: by hand, at random, or from a benchmark's files
"""
