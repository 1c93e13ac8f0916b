"""Runs whose values can be worked out by hand."""

from sim.storage.saved_runs import open_run
from symbiolab import Run

GAMMA = 0.9


def corridor(picture="a...1", learner="q", **settings):
    """A goal pays 1, and each update takes its whole target."""
    usual = {"alpha": 1, "epsilon": 0, "gamma": GAMMA}
    return Run({"world": "goals", "map": picture}, learner=learner, settings=usual | settings)


def steered(run, actions, times=1):
    for action in actions.split() * times:
        run.steer(action, "a").step()
    return run


def taught(**settings):
    """Each walk takes the reward one cell further back, so after four every cell knows the way."""
    return steered(corridor(**settings), "right", 16)


def timeline_of(run, folder):
    """Return a timeline with the history and the present of a `Run`."""
    run.save(folder / "run.symbio")
    return open_run(folder / "run.symbio", run.scenario.loaded).timeline
