"""A witness notes each future that appears in the window, and looks for it in recovery copies."""

from sim.history.comparison import Comparison
from sim.storage.saved_runs import open_comparison


def identity(timeline):
    return timeline.origin.playhead.simulation.digest()


def includes(branch, log, end):
    """Return whether a branch takes every step of the future that `log` and `end` describe."""

    def before_the_end(entries):
        return [entry for entry in entries if entry.step < end]

    return branch.end >= end and before_the_end(branch.log) == before_the_end(log)


def futures_of(run):
    return [*(board.branch for board in run.boards), *run.branches]


class Witness:
    def __init__(self):
        self._ends = {}  # of each log, for each session

    def watch_deletions(self, monkeypatch):
        delete = Comparison.delete

        def noting(run, branch):
            for session, ends in self._ends.items():
                for log, end in list(ends.items()):
                    if session.run is run and includes(branch, log, end):
                        del ends[log]
            delete(run, branch)

        monkeypatch.setattr(Comparison, "delete", noting)

    def look(self, app):
        """Note the futures on the boards, and fail if the run has lost an earlier one."""
        session = app.runs.current
        if session not in app.works:  # It is a lesson's run, as it was given, or is so again.
            if session in self._ends:
                self._check(session, futures_of(session.run))
                del self._ends[session]
            return
        ends = self._ends.setdefault(session, {})
        # Boards that stand in until the typical runs are known are not the person's work.
        for board in () if session.seeds.pending else session.run.boards:
            ends[board.log] = max(ends.get(board.log, 0), board.end)
        self._check(session, futures_of(session.run))

    def check(self, folder, loaded=()):
        """Fail unless the copies in `folder` hold every future that was not deleted."""
        kept = {}
        for path in folder.glob("*.symbio"):
            run = open_comparison(path, loaded).comparison
            kept.setdefault(identity(run.timeline), []).extend(futures_of(run))
        for session in self._ends:
            self._check(session, kept.get(identity(session.timeline), []))

    def _check(self, session, branches):
        for log, end in self._ends[session].items():
            if end > session.timeline.start:
                assert any(includes(each, log, end) for each in branches), (log, end)
