"""Helps to run users' code both compiled and in plain Python."""


def plain(run):
    """Make a run take its steps with all its users' code in plain Python."""
    run._simulation.kept_plain = frozenset(each.name for each in run.scenario.loaded)
    return run


def uncompiled(run):
    """Return the names of the classes that a run has in plain Python."""
    return run._simulation.plain
