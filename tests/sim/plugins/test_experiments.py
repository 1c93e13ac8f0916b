"""Experiments take a Python learner, and its own settings, as they take a built-in one."""

import symbiolab
from tests.helpers import command
from tests.sim.plugins.specimens import HYSTERETIC

BRIEF = ("garbage", "--learner", HYSTERETIC, "--episodes", 2, "--seeds", 1, "--json")


def test_training_gives_the_runs_digest_and_a_command_that_loads_the_code(capsys):
    (found,) = command(capsys, "train", *BRIEF, "--set", "beta=0.5").json["runs"]
    run = symbiolab.Run("garbage", learner=HYSTERETIC, settings={"beta": 0.5}).train(2)
    assert found["digest"] == run.digest()
    assert "hysteretic.py:Hysteretic" in found["command"]
    assert "beta=0.5" in found["command"]


def test_its_own_setting_can_be_swept(capsys):
    result = command(capsys, "sweep", *BRIEF, "--vary", "beta=0.25,0.5")
    assert (result.status, "beta=0.25" in result.out) == (0, True)


def test_what_a_learner_prints_stays_out_of_the_json(capsys, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "import symbiolab\n"
        "print('loaded')\n"
        "class Chatty(symbiolab.Learner):\n"
        "    def learn(self, step):\n"
        "        print('learned')\n"
    )
    learner = f"{tmp_path / 'chatty.py'}:Chatty"
    result = command(capsys, "explain", "goals", "--learner", learner, "--step", 2, "--json")
    assert result.json["explanations"]
    assert "learned" in result.err
