import json
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sim.engine.tables import visited_rows
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import explain
from sim.running.edits import SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.storage import compatibility
from sim.storage.saved_runs import open_run, save_run
from sim.support.errors import UserError
from tests.helpers import ROOT, command, process
from tests.sim.storage.files import edited_array, members_of, rewrite, write_members

# Never rewrite these two files: they stand for what users have on their disks.
VERSION_1 = ROOT / "tests/data/version-1.symbio"
FACTS = ROOT / "tests/data/version-1.json"


def facts(timeline):
    run = timeline.simulation
    return {
        "step": run.step,
        "episodes": run.episodes,
        "learners": [run.learner(agent).name for agent in (0, 1)],
        "weights": [list(run.weights(agent)) for agent in (0, 1)],
        "alpha": run.value("alpha"),
        "energy": run.agents["energy"].tolist(),
        "values": sorted(set(visited_rows(run.state.tables)["values"].ravel().tolist()))[-20:],
        "delivered": run.state.learning_curve().delivered.tolist(),
        "bookmarks": sorted(timeline.bookmarks),
        "edits": [entry.edit.kind for entry in timeline.log],
    }


@pytest.fixture
def saved(tmp_path):
    timeline = Timeline(Simulation(load_scenario("garbage"), 3))
    timeline.advance(250)
    timeline.edit(SwapLearner((1,), "sociality"))
    timeline.advance(300)
    save_run(timeline, tmp_path / "run.symbio")
    return timeline, tmp_path / "run.symbio"


def test_a_version_1_file_opens_whole():
    assert facts(open_run(VERSION_1).timeline) == json.loads(FACTS.read_text())


def test_a_version_1_file_replays_to_its_digest_until_the_rules_version_is_raised(capsys):
    assert command(capsys, "replay", VERSION_1, "--json").json["matches_saved"]


def test_after_a_rule_is_mended_it_still_opens_whole_and_goes_on(monkeypatch, tmp_path):
    monkeypatch.setattr(
        compatibility, "ENGINE_RULES_VERSION", compatibility.ENGINE_RULES_VERSION + 1
    )
    timeline, notice = open_run(VERSION_1)
    assert facts(timeline) == json.loads(FACTS.read_text())
    assert f"cannot be rewound past step {timeline.step:,}" in notice
    opened_at = timeline.simulation.digest()
    timeline.advance(100)
    save_run(timeline, tmp_path / "again.symbio")
    again = open_run(tmp_path / "again.symbio").timeline
    again.seek(0)
    assert again.simulation.digest() == opened_at


def test_in_a_new_process_it_goes_on_and_rewinds_to_the_same_digests(saved):
    timeline, path = saved
    script = (
        "import sys, pathlib; from sim.storage.saved_runs import open_run\n"
        "t = open_run(pathlib.Path(sys.argv[1])).timeline\n"
        "t.advance(400); print(t.simulation.digest()); t.seek(260); print(t.simulation.digest())"
    )
    timeline.advance(400)
    ahead = timeline.simulation.digest()
    timeline.seek(260)
    assert process("-c", script, path).out.split() == [ahead, timeline.simulation.digest()]


def test_a_failed_write_leaves_the_old_file_and_no_litter(saved, monkeypatch):
    timeline, path = saved
    before = path.read_bytes()

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "open", full)
    with pytest.raises(UserError, match="No space left"):
        save_run(timeline, path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    "newer",
    [
        {"format": 99, "edits": "of another shape"},
        {"rules": {"engine": 99}},
        {"rules": {"engine": 1, "sociality": 99}},
    ],
)
def test_a_newer_file_is_refused(saved, newer):
    rewrite(saved[1], lambda manifest: manifest.update(newer))
    with pytest.raises(UserError, match=r"run\.symbio: a newer symbiolab"):
        open_run(saved[1])


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(
        tmp_path / "huge.symbio", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("run.json", bytes(2**26 + 1))
    with pytest.raises(UserError, match="larger than the limit"):
        open_run(tmp_path / "huge.symbio")


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_cut_file_is_refused(saved, share):
    data = saved[1].read_bytes()
    saved[1].write_bytes(data[: int(len(data) * share)])
    with pytest.raises(UserError, match="cut short, damaged"):
        open_run(saved[1])


reusing_the_file = settings(max_examples=60, suppress_health_check=list(HealthCheck))


@reusing_the_file
@given(st.data())
def test_a_damaged_byte_is_refused_or_harmless(saved, data):
    timeline, path = saved
    damaged = bytearray(path.read_bytes())
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= data.draw(st.integers(1, 255))
    path.with_stem("damaged").write_bytes(damaged)
    try:
        opened = open_run(path.with_stem("damaged")).timeline
    except UserError:
        return
    assert facts(opened) == facts(timeline)


INDICES = ["agents cell", "agents heading", "agents goal", "turns learner", "turns steered"]
INDICES += ["turns table", "turns table_count", "turns allowed"]


@pytest.mark.parametrize("value", [-2, 10**6, 1e300, None, "x"])
@pytest.mark.parametrize("index", INDICES)
def test_no_index_out_of_range_reaches_the_engine(saved, index, value):
    (part, field), members = index.split(), members_of(saved[1])
    name = max(each for each in members if each.endswith(f"/{part}.npy"))
    write_members(saved[1], members | {name: edited_array(members[name], field, value)})
    with pytest.raises(UserError, match="damaged"):
        open_run(saved[1])


@pytest.mark.parametrize("value", [-2, 10**9, 1e300, None, "x"])
@pytest.mark.parametrize("field", [index.split()[1] for index in INDICES])
def test_nor_does_one_in_a_version_1_file(tmp_path, field, value):
    def change(manifest):
        manifest["rules"] = 0  # so that the digest is no guard
        manifest["checkpoints"][-1]["state"]["agents"][0][field] = value

    path = shutil.copy(VERSION_1, tmp_path / "old.symbio")
    rewrite(path, change)
    with pytest.raises(UserError, match="damaged"):
        open_run(path)


def test_the_last_step_can_be_explained_after_opening(saved):
    timeline, path = saved
    assert explain(open_run(path).timeline.simulation, 1) == explain(timeline.simulation, 1)
