"""The contract between a world and the engine. Read base.py first, for the class `World`.

- What a world declares: declarations.py.
- What its rules can call: cells.py and operations.py.
- How a class becomes a running world: building.py, which uses sensing.py and maps.py.
- How a user's mistakes are explained: mistakes.py, which uses expectations.py.
- The best possible result, where a world can find it: optimum.py.
"""
