"""A run's own film: its scenes and captions, its storyboard, its subtitles and its figures."""

import re

import numpy as np
import pytest

from render.seeds.progress import typical_among
from render.video.encoding.subtitles import Subtitles
from render.video.film import film_of
from render.video.playback import playing_scenes
from render.video.scenes import Scene
from render.video.storyboard import load_storyboard
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import ChangeMap, ChangeSetting, SetStrategy, Steer, SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import save_run
from sim.support.errors import UserError
from sim.support.slicing import finish
from tests.helpers import command
from tests.render.video.clips import decode, difference, duration

BOTH = 0, 1
GARBAGE = load_scenario("garbage").with_setting("episodes", 100)
MARK = "Смотрите: <i>α</i> & {episodes}"
SMALL = "--size", "320x180", "--fps", 2


def lecture():
    """Return a run with a bookmark, a swap and a change, each after some training."""
    run = Comparison(Timeline(Simulation(GARBAGE)))
    run.advance(10_020)
    run.timeline.bookmark(MARK)
    run.advance(10)
    run.edit(SwapLearner(BOTH, "q"))
    run.advance(19_970)
    run.edit(ChangeSetting((1,), "alpha", 0.5))
    run.advance(10_000)
    return run


def delivered(run, step):
    run.timeline.seek(step)
    return run.simulation.state.recent_episodes().delivered.sum(axis=1)


def wide_scenes(run):
    scenes = finish(film_of(run, "dark")).scenes
    return [each for each in scenes if not each.caption.startswith("Up close")]


def captions(run):
    return [scene.caption for scene in wide_scenes(run)]


def test_each_swap_change_and_bookmark_has_a_caption_from_the_runs_own_numbers():
    run = lecture()
    digest, film = run.simulation.digest(), finish(film_of(run, "dark"))
    assert run.simulation.digest() == digest
    first, second = delivered(run, 10_029).mean(), delivered(run, 29_999).mean()
    said = " | ".join(scene.caption for scene in film.scenes)
    assert (
        f"Symbiotic, mutualist: {first:.1f} pieces on average over this run's last 100 episodes."
        in said
    )
    assert (
        f"Q-learning, selfish: {second:.1f} pieces on average over this run's last 100 episodes, "
        in said
    )
    for words in MARK, "Now Q-learning. 199 episodes of learning.", "A change: B: α = 0.5.":
        assert words in said
    assert 45 <= sum(scene.seconds for scene in film.scenes) <= 75
    assert [scene.train for scene in film.scenes if scene.train] == [100, 199, 100]


def test_a_film_replays_the_run_itself_and_holds_the_marked_step_with_its_words():
    run = lecture()
    film = finish(film_of(run, "dark"))
    session = film.new_session()
    session.seeds.asked = False
    for scene in film.scenes:
        for _ in playing_scenes(session, [scene], 1):
            pass
        if scene.caption == MARK:
            assert (session.view.caption, session.timeline.step) == (MARK, 10_020)
    assert session.simulation.digest() == run.simulation.digest()


def test_steering_and_bookmarks_are_shown_where_they_happened():
    run = Comparison(Timeline(Simulation(GARBAGE)))
    run.advance(5010)
    run.edit(Steer((0,), 0))
    for steps, words in (5, "first"), (4000, "second"):
        run.advance(steps)
        run.timeline.bookmark(words)
    run.advance(30_000)
    scenes = wide_scenes(run)[3:-2]
    assert [(each.caption.split(": ")[-1], each.train) for each in scenes] == [
        ("A person steers for 1 step, and the learner does the rest.", 0),
        ("first", 0),
        ("40 episodes of learning.", 40),
        ("second", 0),
        ("300 episodes of learning.", 300),
    ]


def test_a_caption_leaves_out_overridden_swaps_and_compares_no_two_maps():
    run = Comparison(Timeline(Simulation(GARBAGE)))
    run.advance(5000)
    for agents, name in (BOTH, "team"), ((0,), "q"), (BOTH, "symbiotic"):
        run.edit(SwapLearner(agents, name))
    run.edit(ChangeMap.to(run.simulation, "a*1\nb*2", ""))
    run.edit(ChangeSetting((1,), "pickup_reward", 5.0))
    run.advance(5000)
    said = " ".join(captions(run))
    assert "Now Symbiotic. A change: another map. A change: pickup_reward = 5." in said
    assert not re.search("Q-learning|Team|(up|down) from", said)


def test_a_mean_that_is_far_from_the_typical_episode_comes_with_the_median():
    scenario = load_scenario("goals").with_learners("q").with_setting("epsilon", 0)
    run = Comparison(Timeline(Simulation(scenario)))
    run.advance(100_000, 100)  # The first few episodes are long.
    steps = run.simulation.state.recent_episodes().steps
    assert steps.mean() > 2 * np.median(steps)
    assert f"episodes. The median is {np.median(steps):.1f}. Here is" in " ".join(captions(run))
    assert "median is" not in captions(lecture())[-1]


def test_boards_with_unequal_numbers_of_episodes_say_so():
    scenario = load_scenario("goals")
    run = Comparison(Timeline(Simulation(scenario)))
    run.fork()
    run.edit(SwapLearner(BOTH, "q"))
    run.advance(20_000)
    least, most = sorted(each.simulation.episodes for each in run.boards)
    assert captions(run)[-1].startswith(f"After {least:,} to {most:,} episodes in all.")


def test_a_long_time_lapse_keeps_moving():
    session = finish(film_of(lecture(), "dark")).new_session()
    session.seeds.asked = False
    frames = filter(None, playing_scenes(session, [Scene(8, step=0, train=100)], 10))
    pictures = [lapse.picture() for _ in frames if (lapse := session.player.lapse)]
    assert len(set(pictures)) == len(pictures) == 79


def test_the_typical_episode_is_the_last_that_is_nearest_to_the_median():
    run = lecture()
    results = delivered(run, 10_029)
    found = typical_among([run.simulation], 0)
    gaps = np.abs(results - np.median(results))
    assert found == (100 * (at := np.flatnonzero(gaps == gaps.min())[-1]), 100 * at + 100)
    assert typical_among([run.simulation], 9950) is None


def test_a_comparison_keeps_all_its_boards_and_says_which_changed():
    run = Comparison(Timeline(Simulation(GARBAGE)))
    run.advance(2000)
    run.fork()
    run.edit(SetStrategy.read(GARBAGE, "self-improvement", BOTH))
    run.fork()
    run.edit(SwapLearner(BOTH, "q"))
    run.advance(5000)
    film = finish(film_of(run, "dark"))
    assert [each.changes["layout"] for each in film.scenes[-2:]] == ["stage", "compare"]
    assert len(film.new_session().run.boards) == 3
    assert "Boards 2 and 3: Now selfish. Board 3: Now Q-learning." in captions(run)[3]


def test_a_film_ends_where_all_boards_have_been_and_gives_no_mean_of_a_few_episodes():
    run = Comparison(Timeline(Simulation(GARBAGE)))
    run.advance(300)
    run.fork()
    run.edit(SwapLearner(BOTH, "q"))
    run.advance(5000)
    finish(run.undoing())
    assert captions(run) == [GARBAGE.world_plugin.idea]


def test_a_run_with_hundreds_of_edits_still_makes_a_short_film():
    run = Comparison(Timeline(Simulation(GARBAGE)))
    for number in range(300):
        run.advance(7 + number)
        run.edit(Steer((0,), 0) if number % 2 else ChangeSetting(BOTH, "alpha", number / 300))
    scenes = finish(film_of(run, "dark")).scenes
    assert all(scene.seconds >= len(scene.caption.split()) / 3 for scene in scenes)
    assert sum(scene.seconds for scene in scenes) < 180


def test_a_run_of_one_step_has_a_film_and_one_of_none_is_refused():
    run = Comparison(Timeline(Simulation(GARBAGE)))
    with pytest.raises(UserError, match="nothing to film"):
        captions(run)
    run.advance(1)
    assert captions(run) == [GARBAGE.world_plugin.idea]


@pytest.mark.slow
def test_the_film_and_its_storyboard_give_the_same_clip_with_subtitles(capsys, tmp_path):
    save_run(lecture(), saved := tmp_path / "runs" / "talk.symbio")
    assert command(capsys, "record", saved, "--film", "-o", tmp_path / "a.mp4", *SMALL).status == 0
    assert command(capsys, "storyboard", saved, "-o", tmp_path / "x" / "b.toml").status == 0
    assert 'scenario = "../runs/talk.symbio"' in (tmp_path / "x" / "b.toml").read_text("utf-8")
    assert (
        command(
            capsys, "record", tmp_path / "x" / "b.toml", "-o", tmp_path / "b.mp4", *SMALL
        ).status
        == 0
    )
    first, second = (decode(tmp_path / name)[1] for name in ("a.mp4", "b.mp4"))
    assert max(map(difference, first, second)) == 0
    assert difference(first[0], first[1]) > 0
    subtitles = (tmp_path / "a.srt").read_text("utf-8")
    assert MARK in subtitles.replace("\N{WORD JOINER}", "")
    assert "<i>" not in subtitles
    minutes, seconds = re.findall(r"--> 00:(\d\d):(\d\d,\d+)", subtitles)[-1]
    assert 60 * int(minutes) + float(seconds.replace(",", ".")) == duration(tmp_path / "a.mp4")


def test_a_storyboard_of_a_new_run_has_that_run_beside_it(capsys, tmp_path):
    command(capsys, "storyboard", "goals", "--train", 50, "-o", tmp_path / "goals.toml")
    assert load_storyboard(tmp_path / "goals.toml").start.comparison.simulation.episodes == 50


def test_a_caption_whose_figures_run_gets_a_cue_a_second(tmp_path):
    subtitles = Subtitles(10)
    for frame in range(40):
        subtitles.add(frame, "" if frame < 5 else f"episode {frame}" if frame < 25 else "a\n\nb")
    subtitles.save(tmp_path / "x.srt")
    assert (tmp_path / "x.srt").read_text("utf-8").split("\n\n") == [
        "1\n00:00:00,500 --> 00:00:01,500\nepisode 14",
        "2\n00:00:01,500 --> 00:00:02,500\nepisode 24",
        "3\n00:00:02,500 --> 00:00:04,000\na\nb",
        "",
    ]


def test_what_is_wrong_is_refused_before_drawing_and_old_files_stay(capsys, tmp_path):
    run = lecture()
    save_run(run, good := tmp_path / "good.symbio")
    run.timeline.bookmark("見て")
    save_run(run, bad := tmp_path / "bad.symbio")
    for name in "old.mp4", "other.srt":
        (tmp_path / name).write_text("mine")
    for arguments, cause in (
        ((bad, "-o", tmp_path / "old.mp4", "--force"), "the fonts lack 見 て"),
        ((good, "-o", tmp_path / "other.mp4"), "other.srt: the file exists"),
        ((good, "-o", tmp_path / "new.mp4", "--steps", 5), "--film takes the whole run"),
    ):
        result = command(capsys, "record", "--film", *arguments)
        assert (result.status, cause in result.err, "Recording" in result.err) == (2, True, False)
    assert {each.name: each.read_text() for each in tmp_path.glob("o*")} == dict.fromkeys(
        ("old.mp4", "other.srt"), "mine"
    )


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ('episode = "typical"', "none has ended yet"),
        ("step = -1", "step must be"),
        ('seed = "best"', "median"),
        ('versus = ["learner=q", "learner=q", "learner=q", "learner=q"]', "at most 4 boards"),
        ("versus = [3]", "versus"),
        ('only = "chart"', "curve"),
    ],
)
def test_a_bad_scene_is_refused_with_its_number(tmp_path, scene, cause):
    (path := tmp_path / "x.toml").write_text(f'scenario = "goals"\n[[scene]]\n[[scene]]\n{scene}')
    with pytest.raises(UserError, match=f"scene 2: .*{cause}"):
        load_storyboard(path)


def test_a_storyboard_can_have_four_boards_on_their_median_seeds(tmp_path):
    (path := tmp_path / "x.toml").write_text(
        'scenario = "coins"\nsettings = { episodes = 30 }\nlayout = "compare"\n[[scene]]\n'
        'versus = ["learner=sociality", "strategy=mutualism", "alpha=0.5"]\nseed = "median"\n'
        'train = 30\ncaption = "{3.mean} and {3.reward}"'
    )
    storyboard = load_storyboard(path)
    session = storyboard.new_session()
    list(playing_scenes(session, storyboard.scenes, 1))
    assert all(map(session.seeds.plays_median, range(4)))
    sample = session.seeds.sample(2)
    assert session.view.caption == f"{sample.mean:.1f} and {sample.typical.value:.1f}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), ["to A", "all ", "one run"]),
        (("--layout", "watch"), ["this run ", "middle 80% of 20 seeds"]),
        (("--layout", "compare", "--versus", "learner=q"), ["Against Symbiotic", "Each seed"]),
    ],
)
def test_the_curve_and_the_comparison_are_exported_as_figures(capsys, tmp_path, options, words):
    for name in "a.svg", "a.pdf":
        arguments = "garbage", "--set", "episodes=20", "--train", 20, *options
        assert command(capsys, "record", *arguments, "-o", tmp_path / name).status == 0
    text = (tmp_path / "a.svg").read_text("utf-8")
    assert [each for each in words if each not in text] == []
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
