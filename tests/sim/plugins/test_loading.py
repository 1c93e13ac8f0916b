"""Code is loaded only when asked for, travels with its scenario, and is known to saved runs."""

import json
import pickle
import zipfile
from dataclasses import replace

import joblib
import pytest

import symbiolab
from sim.history.timeline import Timeline
from sim.plugins.built_in import LEARNERS
from sim.plugins.loading import load_plugin, plugin_from_class
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario, read_scenario
from sim.storage.saved_runs import open_run, save_run
from sim.support.errors import LearnerError, UserError
from symbiolab.commands.options import SetUp, scenario_from
from tests.helpers import command
from tests.sim.plugins.specimens import HYSTERETIC, TRACES, Traces, run_of

HEADER = "import random\nimport numpy as np\nfrom symbiolab import Learner, Setting\n"
MINE = "class Mine(Learner):\n    "
CHOOSE = MINE + "def choose(self, now):\n        "


def written(tmp_path, source):
    path = tmp_path / "mine.py"
    path.write_text(HEADER + source, encoding="utf-8")
    return f"{path}:Mine"


def saved(tmp_path, learner, steps=120):
    timeline = Timeline(Simulation(scenario_from("garbage", SetUp(learner=learner))))
    timeline.advance(steps)
    save_run(timeline, tmp_path / "run.symbio")
    return timeline, tmp_path / "run.symbio"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("", "it has no learner"),
        ("class Mina(Learner): pass", "Did you mean 'Mina'?"),
        ("class Mine(Learner:", "SyntaxError"),
        ("import absent_module", "mine.py, line 4: ModuleNotFoundError"),
        (MINE + "def __init__(self): self.q = {}", "remove __init__"),
        (MINE + "q = {}", "q could change"),
        (MINE + "q = np.zeros(3)", "q could change"),
        (MINE + "tables = 'task'", "Did you mean 'tasks'?"),
        (MINE + "default_strategy = 'mutual'", "Did you mean 'mutualism'?"),
        (MINE + "side_tables = 'tries'", "side_tables must be a tuple"),
        (MINE + "starting_memory = {'w': 'text'}", "must be a name for numbers"),
        (MINE + "starting_memory = {'w': np.zeros(10**6)}", "over 100,000 numbers"),
        (MINE + "settings = Setting('beta', '', 0.1)", "settings must be a tuple"),
        (MINE + "settings = [Setting('alpha', '', 0.1)]", "'alpha' is taken"),
        (MINE + "settings = [Setting('beta', '', 2.0)]", "beta must be a number from 0 to 1"),
        (MINE + "settings = [Setting('beta', '', {'goals': 2.0})]", "from 0 to 1"),
        (MINE + "settings = [Setting('beta', '', 0.1, scheduled=True)]", "cannot be scheduled"),
        (CHOOSE + "return random.choice(now.legal)", "draws random numbers"),
        (CHOOSE + "return [np.random.randint(2) for _ in 'a'][0]", "draws random numbers"),
        ("from random import choice\n" + CHOOSE + "return choice([0])", "draws random numbers"),
        (CHOOSE + "global count; count += 1", "changes the global count"),
    ],
)
def test_a_bad_file_gets_a_message(capsys, tmp_path, source, words):
    result = command(capsys, "explain", "goals", "--learner", written(tmp_path, source))
    assert result.status == 2
    assert words in result.err.splitlines()[-1]
    assert "mine.py" in result.err


@pytest.mark.parametrize(
    ("given", "words"), [("absent.py:Mine", "absent.py: No such"), ("mine.py", "FILE.py:ClassName")]
)
def test_a_bad_name_gets_a_message(capsys, given, words):
    result = command(capsys, "explain", "goals", "--learner", given)
    assert (result.status, words in result.err) == (2, True)


def test_names_that_clash_are_refused():
    with pytest.raises(UserError, match="a built-in learner has this name"):
        plugin_from_class("learner", type("Q", (symbiolab.Learner,), {}))
    other = type("Other", (symbiolab.Learner,), {"settings": [symbiolab.Setting("beta", "", 1)]})
    with pytest.raises(UserError, match="declare beta differently"):
        load_scenario(
            "goals", [load_plugin("learner", HYSTERETIC), plugin_from_class("learner", other)]
        )


@pytest.mark.slow
def test_a_file_may_have_a_byte_order_mark_and_import_its_neighbours(tmp_path):
    (tmp_path / "neighbour_of_mine.py").write_text("ACTION = 2")
    source = f"\ufeff{HEADER}from neighbour_of_mine import ACTION\n{CHOOSE}return ACTION  # α\n"
    (tmp_path / "mine.py").write_text(source, encoding="utf-8", newline="\r\n")
    run = Simulation(scenario_from("garbage", SetUp(learner=f"q, {tmp_path / 'mine.py'}:Mine")))
    run.advance(1)
    assert (run.learner(0).name, run.agents[1].action) == ("q", 2)


@pytest.mark.slow
def test_the_command_line_shows_the_traceback(capsys):
    result = command(capsys, "explain", "goals", "--learner", TRACES, "--set", "fail_at=1")
    assert result.status == 2
    assert "return 1 / 0" in result.err
    error = pickle.loads(pickle.dumps(LearnerError("what", "where")))
    assert (str(error), error.traceback) == ("what", "where")


def test_a_scenario_file_never_loads_code(capsys, tmp_path):
    mark = tmp_path / "ran"
    learner = written(tmp_path, f"open({str(mark)!r}, 'w').close()\n{MINE}pass")
    path = tmp_path / "world.toml"
    path.write_text(f'world = "goals"\nmap = "a.1"\n[agents.a]\nlearner = {json.dumps(learner)}')
    assert "only --learner or Python can load" in command(capsys, "explain", path).err
    with pytest.raises(UserError, match="only --learner or Python can load"):
        load_scenario("goals").with_learners(learner)
    assert not mark.exists()


def test_a_document_names_the_code_and_keeps_its_settings():
    scenario = scenario_from("goals", SetUp(learner=HYSTERETIC, assignments=["b.beta=0.5"]))
    document = scenario.to_document()
    assert document["code"]["Hysteretic"]["file"] == "hysteretic.py"
    assert read_scenario(document, loaded=scenario.loaded) == scenario
    with pytest.raises(UserError, match=r"--learner 'hysteretic\.py:Hysteretic'"):
        read_scenario(document)


@pytest.mark.slow
def test_workers_get_the_code_without_the_file(tmp_path):
    class Local(symbiolab.Learner):
        starting_memory = {"turns": 0}  # noqa: RUF012

        def choose(self, now):
            now.memory["turns"] += 1
            return now.memory["turns"] % 3

    def digest(scenario):
        return Simulation(scenario).train(1).digest()

    from_file = scenario_from("garbage", SetUp(learner=written(tmp_path, CHOOSE + "return 1")))
    (tmp_path / "mine.py").unlink()
    scenarios = from_file, run_of(Local).scenario
    # One batch, so that only one worker has to start.
    (remote,) = joblib.Parallel(2)([joblib.delayed(lambda: [*map(digest, scenarios)])()])
    assert remote == [*map(digest, scenarios)]


@pytest.mark.slow
def test_a_saved_run_opens_only_with_its_learner(capsys, tmp_path):
    timeline, path = saved(tmp_path, f"{TRACES},{HYSTERETIC}")
    for options in [], ["--learner", HYSTERETIC]:
        result = command(capsys, "replay", path, *options)
        assert result.status == 2
        assert "--learner 'specimens.py:Traces,hysteretic.py:Hysteretic'" in result.err
    result = command(capsys, "replay", path, "--json", "--learner", f"{HYSTERETIC},{TRACES}")
    assert result.json["digest"] == timeline.simulation.digest()

    opened, notice = open_run(
        path, [plugin_from_class("learner", Traces), load_plugin("learner", HYSTERETIC)]
    )
    assert notice == ""
    for step in 200, 50:
        opened.seek(step)
        timeline.seek(step)
        assert opened.simulation.digest() == timeline.simulation.digest()


@pytest.mark.parametrize("learner", ["q", HYSTERETIC])
def test_a_saved_run_refuses_a_learner_that_it_would_ignore(capsys, tmp_path, learner):
    result = command(capsys, "explain", saved(tmp_path, "q")[1], "--learner", learner)
    assert (result.status, "has its own learners" in result.err) == (2, True)


def test_mended_code_goes_on_from_the_saved_state_and_says_so(tmp_path):
    timeline, path = saved(tmp_path, written(tmp_path, CHOOSE + "return 0"))
    opened, notice = open_run(
        path, [load_plugin("learner", written(tmp_path, CHOOSE + "return 1"))]
    )
    assert "The code of Mine has changed" in notice
    assert (opened.start, opened.simulation.digest()) == (120, timeline.simulation.digest())
    with pytest.raises(UserError, match="declares other tables, memory or settings"):
        open_run(
            path, [load_plugin("learner", written(tmp_path, MINE + "starting_memory = {'n': 0}"))]
        )


@pytest.mark.slow
def test_another_built_in_learner_changes_no_digest_or_saved_run(monkeypatch, tmp_path):
    timeline, path = saved(tmp_path, f"{TRACES},sociality")
    digest = timeline.simulation.digest()
    with zipfile.ZipFile(path) as archive:
        assert "def learn" not in archive.read("run.json").decode()

    monkeypatch.setitem(LEARNERS, "newcomer", replace(LEARNERS["q"], name="newcomer"))
    opened, _ = open_run(path, [load_plugin("learner", TRACES)])
    assert opened.simulation.turns[0].learner == timeline.simulation.turns[0].learner + 1
    assert opened.simulation.digest() == digest
    assert saved(tmp_path, f"{TRACES},sociality")[0].simulation.digest() == digest
