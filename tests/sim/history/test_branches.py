import pytest

import symbiolab
from sim.history import timeline as timelines
from sim.history.breakpoints import Breakpoint, to_watches
from sim.history.comparison import Comparison
from sim.running.edits import ChangeSetting, SwapLearner
from sim.storage import compatibility
from sim.storage.saved_runs import open_comparison, open_run, save_run
from sim.support.errors import UserError
from sim.support.slicing import finish
from tests.sim.history.test_timeline import BOTH, timeline_after
from tests.sim.storage.files import rewrite


def swap(learner):
    return SwapLearner(BOTH, learner)


def digest_at_the_end(timeline, branch):
    twin = timeline.fork()
    finish(twin.switching(branch, branch.end))
    return twin.simulation.digest()


@pytest.fixture
def tree():
    """Three boards at step 400, and a branch of 900 steps that they left at step 100."""
    timeline = timeline_after(50)
    timeline.edit(ChangeSetting(BOTH, "alpha", 0.3))
    timeline.bookmark("shared")
    timeline.advance(850)
    timeline.bookmark("Δ = 3")
    timeline.seek(100)
    timeline.edit(swap("team"))
    run = Comparison(timeline)
    for learner in "q", "sociality":
        run.fork()
        run.edit(swap(learner))
    run.advance(300)
    run.current = 1
    return run


def test_an_edit_at_the_end_and_its_undo_leave_no_branch():
    timeline = timeline_after(100)
    timeline.edit(swap("q"))
    finish(timeline.undoing())
    assert timeline.branches == ()


def test_a_future_outlives_the_undo_stack(monkeypatch):
    monkeypatch.setattr(timelines, "UNDO_DEPTH", 3)
    timeline = timeline_after(500)
    trained = timeline.simulation.digest()
    timeline.seek(0)
    for alpha in range(5):
        timeline.edit(ChangeSetting(BOTH, "alpha", alpha / 10))
    assert [digest_at_the_end(timeline, each) for each in timeline.branches] == [trained]


def test_a_future_outlives_the_redo_stack():
    timeline = timeline_after(0)
    timeline.edit(swap("q"))
    timeline.advance(500)
    trained = timeline.simulation.digest()
    finish(timeline.undoing())
    timeline.edit(swap("team"))
    assert [digest_at_the_end(timeline, each) for each in timeline.branches] == [trained]


def test_undo_goes_to_a_branch_as_far_as_it_has_since_been_played():
    timeline = timeline_after(100)
    timeline.seek(10)
    timeline.edit(swap("q"))
    finish(timeline.switching(timeline.branches[0], 100))
    timeline.advance(200)
    finish(timeline.undoing())
    finish(timeline.undoing())
    assert (timeline.log, timeline.step, timeline.end, timeline.branches) == ((), 10, 300, ())


def test_a_bookmark_belongs_to_every_branch_that_has_its_step(tree):
    assert tree.timeline.bookmarks == {50: "shared"}
    finish(tree.seeking(70))
    tree.timeline.bookmark("later")
    finish(tree.switching(tree.branches[0], 0))
    assert tree.timeline.bookmarks == {50: "shared", 70: "later", 900: "Δ = 3"}


def test_boards_that_are_closed_become_branches(tree):
    digests = {board.simulation.digest() for board in tree.boards}
    tree.keep(0)
    ends = {digest_at_the_end(tree.timeline, each) for each in tree.branches if each.end == 400}
    assert ends | {tree.simulation.digest()} == digests
    assert len(tree.branches) == 3


def test_a_branch_that_was_deleted_on_one_board_does_not_return_from_another(tree):
    tree.delete(tree.branches[0])
    tree.keep(0)
    assert [each.end for each in tree.branches] == [400, 400]


def test_steps_that_a_board_ran_ahead_of_a_stop_leave_no_branch():
    run = Comparison(timeline_after(0))
    run.fork()
    run.edit(ChangeSetting(BOTH, "max_steps", 10))
    run.current = 0
    assert run.advance(
        1000, watches=to_watches([Breakpoint.parse("episode=2", run.simulation.scenario)])
    )
    run.edit(swap("q"))
    assert (run.timeline.step, run.branches) == (11, ())


def test_a_saved_run_holds_every_board_branch_and_caption(tree, tmp_path):
    save_run(tree, tmp_path / "tree.symbio")
    opened = open_comparison(tmp_path / "tree.symbio").comparison
    assert (opened.current, opened.divergence, opened.branches) == (
        1,
        tree.divergence,
        tree.branches,
    )
    for step in 400, 120, 700:
        for run in tree, opened:
            finish(run.seeking(step))
        for board, original in zip(opened.boards, tree.boards, strict=True):
            assert board.branch == original.branch
            assert board.simulation.digest() == original.simulation.digest()
    branch = opened.branches[0]
    assert digest_at_the_end(opened.timeline, branch) == digest_at_the_end(tree.timeline, branch)


def test_python_opens_one_board_and_saves_the_others_as_branches(tree, tmp_path):
    save_run(tree, tmp_path / "tree.symbio")
    run = symbiolab.Run.open(tmp_path / "tree.symbio").bookmark(" Look here ")
    run.save(tmp_path / "again.symbio")
    timeline = open_run(tmp_path / "again.symbio").timeline
    assert (run.digest(), timeline.bookmarks[400]) == (tree.simulation.digest(), "Look here")
    assert sorted(each.end for each in timeline.branches) == [400, 400, 900]
    with pytest.raises(UserError, match="at most 240 characters"):
        run.bookmark("x" * 241)


def test_after_a_rule_is_mended_each_board_goes_on_from_its_own_state(tree, tmp_path, monkeypatch):
    save_run(tree, tmp_path / "tree.symbio")
    monkeypatch.setattr(
        compatibility, "ENGINE_RULES_VERSION", compatibility.ENGINE_RULES_VERSION + 1
    )
    opened, notice = open_comparison(tmp_path / "tree.symbio")
    assert "its branches cannot be replayed" in notice
    for run in tree, opened:
        run.advance(50)
    opened.keep(0)
    save_run(opened, tmp_path / "again.symbio")
    again = open_run(tmp_path / "again.symbio").timeline
    digests = [digest_at_the_end(again, each) for each in (again.branch, *again.branches)]
    assert digests == [board.simulation.digest() for board in tree.boards]


DAMAGE = {
    "a circle of edits": lambda manifest: manifest["edits"][0].update(after=1),
    "a missing edit": lambda manifest: manifest["branches"][0].update(last_edit=99),
    "an edit past the end": lambda manifest: manifest["branches"][0].update(end=3),
    "another board's state": lambda manifest: manifest["boards"][0].update(
        present=manifest["boards"][2]["present"]
    ),
    "boards out of step": lambda manifest: manifest["boards"][1].update(present=0),
    "no such board": lambda manifest: manifest.update(current=3),
    "five boards": lambda manifest: manifest["boards"].extend(manifest["boards"][:2]),
    "too many origins": lambda manifest: manifest.update(origins=9),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_tree_that_does_not_hold_together_is_refused(tree, tmp_path, damage):
    save_run(tree, tmp_path / "tree.symbio")
    rewrite(tmp_path / "tree.symbio", damage)
    with pytest.raises(UserError, match="damaged"):
        open_comparison(tmp_path / "tree.symbio")
