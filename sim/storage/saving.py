"""Saves a run, with all its boards and branches."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sim.history.comparison import Comparison
from sim.history.playhead import Log, Playhead
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.storage.archive import FORMAT_VERSION, write_archive
from sim.storage.compatibility import LAST_STEPS, rules_of, seal_of
from sim.storage.manifest import EditTree, Manifest, StoredBoard, StoredCheckpoint, StoredStart
from sim.storage.stored_state import store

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
        members.update({f"{folder}/{name}": pieces for name, pieces in files.items()})
        return entry

    # A warm start is saved as a state in which only its agent has learned. So the file does not
    # need the run that the agent came from, and the start is checked like any other state.
    starts = []
    for agent, start in scenario.starts.items():
        learned = Simulation(start.learned_in.with_plan(agent, start=start))
        state = add_state(f"starts/{agent}", learned)
        document = start.learned_in.to_document()
        starts.append(StoredStart(agent=agent, source=start.source, scenario=document, state=state))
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
    manifest.seal = seal_of(manifest, scenario.loaded)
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
