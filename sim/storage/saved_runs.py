"""Saves a run with all its boards and branches, and opens it again."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sim.history.branches import Branch
from sim.history.comparison import Comparison, Divergence
from sim.history.playhead import Log, Playhead
from sim.history.snapshots import LARGEST_END, Snapshot, Snapshots
from sim.history.timeline import Timeline
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import ChangeMap, Forget, Reseed, SwapLearner, UsePretrained, check_fit
from sim.running.simulation import Simulation
from sim.scenarios.reading import read_scenario, required_code
from sim.scenarios.scenario import Scenario
from sim.storage import compatibility
from sim.storage.archive import FORMAT_VERSION, Archive, member_name, open_archive, write_archive
from sim.storage.compatibility import LAST_STEPS, RefusalError, history_holds, names_used, rules_of
from sim.storage.manifest import EditTree, Manifest, StoredBoard, StoredCheckpoint
from sim.storage.migrations import format_1
from sim.storage.migrations.earlier_rules import change_since_format_1, under_saved_rules
from sim.storage.migrations.leanings import with_leanings_moved
from sim.storage.stored_starts import start_groups, stored_start, with_stored_starts
from sim.storage.stored_state import restore, store, unpacked
from sim.support.errors import LearnerError, UserError
from sim.support.slicing import waited

# To make rewinding quick, a file also holds the states from about this many steps ago.
_STEPS_AGO = (1, LAST_STEPS, 10**5, 10**6, 10**7, 10**8, 10**9)
_BYTES_FOR_REWINDING = 2**23


def save_run(run: Timeline | Comparison, path: Path) -> None:
    """Write a run to a file. If that fails, any old file is left as it was."""
    run = Comparison.of(run)
    for board in run.boards:
        board.simulation.safety_net.require_trusted()
    scenario, states = run.simulation.first_scenario, _states_to_save(run)
    tree, members = EditTree([]), dict[str, Iterable[bytes]]()

    def add_state(folder: str, simulation: Simulation) -> dict[str, Any]:
        """Add a state's arrays to the members, and return its entry for the manifest."""
        entry, files = store(simulation)
        members.update({member_name(folder, name): pieces for name, pieces in files.items()})
        return entry

    starts = [stored_start(scenario, seats, add_state) for seats in start_groups(scenario)]
    numbers = {id(playhead): number for number, (playhead, _) in enumerate(states)}
    boards = [
        StoredBoard(**dict(tree.pack(board.branch)), present=numbers[id(board.playhead)])
        for board in run.boards
    ]
    branches = [tree.pack(branch) for branch in run.branches]
    checkpoints = [
        StoredCheckpoint(last_edit=tree.add(log), state=add_state(str(number), playhead.simulation))
        for number, (playhead, log) in enumerate(states)
    ]
    manifest = Manifest(
        format=FORMAT_VERSION,
        rules=rules_of(run.simulation.scenario),
        scenario=scenario.to_document(),
        seed=run.timeline.origin.playhead.simulation.seed,
        starts=starts,
        edits=tree.edits,
        boards=boards,
        current=run.current,
        parting=run.divergence,
        scene_edits=list(run.attached_edits),
        branches=branches,
        origins=len(run.timeline.snapshots.origins),
        checkpoints=checkpoints,
    )
    manifest.seal = manifest.seal_with(scenario.loaded)
    write_archive(path, manifest, members)


def _states_to_save(run: Comparison) -> list[tuple[Playhead, Log]]:
    """Return the states to save, each with the edits that led to it.

    They are the states where history starts, each board's last and present states, and a few more
    that make rewinding quick.
    """
    snapshots = dict.fromkeys(run.timeline.snapshots.origins)
    extra_count = _BYTES_FOR_REWINDING // run.simulation.state.size // len(run.boards)
    for board in run.boards:
        steps = [board.end, *(board.step - ago for ago in _STEPS_AGO[:extra_count])]
        nearest = (board.snapshots.before(board.log, step) for step in steps)
        snapshots |= dict.fromkeys(each for each in nearest if each.step != board.step)
    presents = [(board.playhead, board.log[: board.playhead.applied]) for board in run.boards]
    return [*((each.playhead, each.log) for each in snapshots), *presents]


# Opening a run restores its states, checks its history, and builds its boards.


class OpenedRun(NamedTuple):
    timeline: Timeline
    notice: str  # empty, unless part of the history is lost or may be wrong


class OpenedComparison(NamedTuple):
    comparison: Comparison
    notice: str

    def as_one_run(self) -> OpenedRun:
        """Return the current board, with the other boards as its branches."""
        self.comparison.keep(self.comparison.current)
        return OpenedRun(self.comparison.timeline, self.notice)


def open_run(path: Path, loaded: Iterable[AnyPlugin] = (), *, check: bool = True) -> OpenedRun:
    """Open the current board of a saved run, as `open_comparison` opens all its boards."""
    return open_comparison(path, loaded, check=check).as_one_run()


def open_comparison(
    path: Path, loaded: Iterable[AnyPlugin] = (), *, check: bool = True
) -> OpenedComparison:
    """Open every board. This loads no code, so any user's class that it needs must be in `loaded`.

    With `check=False`, the history is not replayed. That suits a caller that needs only the
    present state, or that replays the history itself.
    """
    with open_archive(path) as archive:
        return waited(lambda: _read_run(archive, loaded, check), "Opening…")


def manifest_of(path: Path) -> Manifest:
    """Return a saved run's manifest, without reading its states."""
    with open_archive(path) as archive:
        return archive.manifest


def describe_saved(path: Path) -> str:
    """Return a line with a saved run's scenario, length and learners. No state is read."""
    with open_archive(path) as archive:
        manifest = archive.manifest
        # In a crowd, one table names the learners of all.
        first = (it["learner"] for it in manifest.scenario["agents"].values() if "learner" in it)
        swaps = (each.edit.learner for each in manifest.edits if isinstance(each.edit, SwapLearner))
        learners = ", ".join(dict.fromkeys([*first, *swaps]))
        steps = max(each.end for each in manifest.boards)
        return f"{manifest.scenario['name']} · {steps:,} steps · {learners}"


def _read_run(archive: Archive, loaded: Iterable[AnyPlugin], check: bool) -> OpenedComparison:
    manifest = archive.manifest
    code = manifest.scenario.get("code", {})
    loaded = required_code(code, loaded)
    if manifest.format == 1:
        format_1.upgrade_code(manifest, loaded)
    changed = compatibility.changed_code(code, loaded)
    altered = manifest.seal != manifest.seal_with(loaded) if manifest.seal else bool(changed)
    if not altered:
        changed = []  # At most, the comments in the code have changed.
    code_change = f"The code of {' and '.join(changed)} has changed since this run was saved"

    tree = EditTree(manifest.edits)
    edits = [entry.edit for entry in tree.entries]
    try:
        scenario = with_stored_starts(archive, read_scenario(manifest.scenario, loaded=loaded))
        scenario, saved_rules = under_saved_rules(scenario, manifest.rules, edits)
        states = _read_checkpoints(archive, tree, scenario)
    except UserError as error:
        if not changed or isinstance(error, LearnerError):
            raise
        raise RefusalError(
            f"{code_change}, and the run no longer fits it: {error} "
            "Give the version that it was saved with."
        ) from None
    simulations = [each.playhead.simulation for each in states]
    # Code that ran in plain Python goes on in it. Code that has changed may compile now.
    plain = frozenset().union(*(each.kept_plain for each in simulations)).difference(changed)
    for simulation in simulations:
        simulation.kept_plain = plain

    todays_rules = rules_of(scenario, names_used(simulations, edits))
    rule_change = compatibility.changed_rules(saved_rules, todays_rules)
    if manifest.format == 1 and not rule_change:
        rule_change = change_since_format_1(simulations, edits)
    if rule_change:
        return _build_boards(manifest, tree, states, f"{rule_change} since this run was saved")
    opened = _build_boards(manifest, tree, states)
    present = states[manifest.boards[manifest.current].present]
    if check and not history_holds(states, manifest.origins, present, in_full=altered):
        names = " or ".join(each.name for each in loaded)
        suspect = f"a global or a file that {names} reads" if loaded else "the file"
        cause = "This run's history does not lead to the saved state: "
        cause += f"{suspect} may have been changed"
        return _build_boards(manifest, tree, states, code_change if changed else cause)
    if altered and manifest.branches:
        cause = code_change if changed else "This run's edits have been altered since it was saved"
        return opened._replace(notice=f"{cause}, so its branches may not replay as they went.")
    return opened


def _read_checkpoints(archive: Archive, tree: EditTree, first: Scenario) -> list[Snapshot]:
    manifest, scenarios, snapshots = archive.manifest, _scenarios_after_edits(tree, first), []
    for number, checkpoint in enumerate(manifest.checkpoints):
        scenario, read = scenarios[checkpoint.last_edit], partial(archive.read, str(number))
        if manifest.format == 1:
            code = manifest.scenario.get("code", {})
            stored = format_1.read_checkpoint(scenario, code, checkpoint.state, read)
        else:
            stored = unpacked(checkpoint.state, read)
        log = tree.log(checkpoint.last_edit)
        seeds = [manifest.seed, *(it.edit.seed for it in log if isinstance(it.edit, Reseed))]
        simulation = restore(scenario, seeds[-1], with_leanings_moved(stored))
        simulation.first_scenario = first
        snapshots.append(Snapshot.holding(Playhead(simulation, len(log)), log))
    return snapshots


def _scenarios_after_edits(tree: EditTree, first: Scenario) -> dict[int | None, Scenario]:
    """Return the scenario after each edit, by the edit's number, and check that each edit fits."""
    models: dict[int | None, Simulation] = {None: Simulation(first)}
    for number, stored in enumerate(tree.edits):
        model = models[number] = models[stored.after]
        check_fit(model, stored.edit)
        if isinstance(stored.edit, ChangeMap):
            models[number] = Simulation(stored.edit.changed(model.scenario))
        elif isinstance(stored.edit, UsePretrained) or (
            isinstance(stored.edit, SwapLearner | Forget | Reseed) and model.scenario.starts
        ):
            # Whether an agent forgets its warm start depends on its learner at that time.
            models[number] = model.copy(sharing_tables=True)
            stored.edit.apply(models[number])
    return {number: model.scenario for number, model in models.items()}


def _build_boards(
    manifest: Manifest, tree: EditTree, states: list[Snapshot], why_history_is_lost: str = ""
) -> OpenedComparison:
    """Build each board's timeline. If the history is lost, the timelines start at the present."""
    presents = [states[board.present] for board in manifest.boards]
    shown = [tree.unpack(board) for board in manifest.boards]
    branches = tuple(map(tree.unpack, manifest.branches))
    origins, later, step = states[: manifest.origins], states[manifest.origins :], presents[0].step
    # All boards must be at one step, and each board and branch must grow from an origin.
    start = origins[0].step
    in_order = [each.step == start <= step for each in origins]
    for present, branch in zip(presents, shown, strict=True):
        in_order.append(present.fits(branch.log) and present.step == step <= branch.end)
    for branch in *shown, *branches:
        in_order.append(start <= branch.end and any(each.fits(branch.log) for each in origins))
    if not all(in_order):
        raise UserError("its steps are out of order")
    notice = ""
    if why_history_is_lost:
        notice = (
            f"{why_history_is_lost}. Its state and curves are whole, "
            f"but it cannot be rewound past step {step:,}"
            f"{', and its branches cannot be replayed' if branches else ''}."
        )
        origins, later, branches = presents, [], ()
        shown = [
            Branch(present.log, step, {at: words for at, words in marks.items() if at <= step})
            for present, (_, _, marks) in zip(presents, shown, strict=True)
        ]
    # To save memory, a board takes over a large present state, which is then not a snapshot too.
    large = {each for each in presents if each.size > LARGEST_END and each not in origins}
    later, boards = [each for each in later if each not in large], []
    for present, branch in zip(presents, shown, strict=True):
        simulation = present.playhead.simulation
        simulation = simulation if present in large else simulation.copy()
        snapshots = Snapshots(origins, [each for each in later if each.fits(branch.log)])
        board = Timeline(simulation, branch.log, len(present.log), snapshots)
        large.discard(present)
        board.end, board.bookmarks, board.branches = branch.end, branch.bookmarks, branches
        boards.append(board)
    divergence = Divergence(*manifest.parting) if manifest.parting else None
    run = Comparison(*boards, current=range(len(boards))[manifest.current], divergence=divergence)
    run.attached_edits = tuple(manifest.scene_edits)
    return OpenedComparison(run, notice)
