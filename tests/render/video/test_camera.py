"""A scene's camera, spotlight and event, a film's close-ups, and the time to read a caption."""

import re
from itertools import pairwise

import numpy as np
import pygame
import pytest

from render.board.geometry import Geometry
from render.drawing.box import Box
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.video import film
from render.video.playback import playing_scenes
from render.video.reading import reading_seconds
from render.video.shots import Shot
from render.video.storyboard import load_storyboard, save_storyboard
from sim.engine.grid import position
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import Put, Steer
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.support.slicing import finish
from tests.helpers import ROOT
from tests.render.test_layout import check_legible

ROOM = Box(0, 0, 900, 450)


@pytest.fixture
def write(tmp_path):
    def storyboard(*scenes, scenario="garbage"):
        text = "\n[[scene]]\n".join([f'scenario = "{scenario}"\nlayout = "stage"', *scenes])
        (path := tmp_path / "x.toml").write_text(text, "utf-8")
        return load_storyboard(path)

    return storyboard


def frames(storyboard, rate=1, scenes=None):
    session = storyboard.new_session()
    session.seeds.asked = False
    return (session for e in playing_scenes(session, scenes or storyboard.scenes, rate) if e)


def at_the_end(storyboard, scenes=None):
    return list(frames(storyboard, scenes=scenes))[-1]


def geometry(session, board=0):
    return Geometry(ROOM, session.simulation.scenario.map, session.view.camera_of(board), 1.0)


def drawn(session, size=(1024, 576)):
    return draw_frame(pygame.Surface(size, depth=32), prepare_frame(session, wait=True))


def test_the_camera_eases_in_by_frames_without_snapping_and_past_the_usual_largest_cell(write):
    storyboard = write("seconds = 0.1", 'zoom = 3\nfollow = "a"\nseconds = 2')
    sizes = [geometry(each).size for each in frames(storyboard, 30)]
    growth = np.diff(sizes[2:33])
    assert (sizes[0], sizes[32], sizes[-1]) == (50, 150, 150)
    assert growth.min() > 0
    # It speeds up once and slows down once. Whole pixels would make it stutter.
    assert np.count_nonzero(np.diff(np.sign(np.diff(growth)))) == 1
    assert geometry(at_the_end(storyboard)).size == 150


def test_each_board_keeps_its_own_agent_in_view_and_never_jumps(write):
    scene = "follow = 0\nzoom = 3\nplay = 20\nspeed = 5"
    storyboard, corners = write('versus = ["learner=q"]\nfollow = "a"\nzoom = 3', scene), []
    for number, session in enumerate(frames(storyboard, 30)):
        if number >= 30:
            for board, timeline in enumerate(session.run.boards):
                shown = geometry(session, board)
                assert shown.shows(*position(timeline.simulation.agents[0].cell))
            corners.append(shown.whole[:2])
    assert 0 < np.abs(np.diff(corners, axis=0)).max() < 150 / 5
    assert len({each.center for each in session.view.scripted}) == 2


def test_a_scene_begins_before_an_event_and_lights_the_agent_that_it_happened_to(write):
    plain = Simulation(load_scenario("garbage"))
    while not plain.agents["stranded"].any():
        plain.advance(1)
    agent = int(plain.agents["stranded"].argmax())
    lit = 'spotlight = ["event", "charger"]\nlabel = "{agent}: {energy} at step {steps} {x}"'
    session = at_the_end(write(f'at = "stranded"\nbefore = 3\nfollow = "event"\n{lit}'))
    robot, world = session.simulation.agents[agent], session.simulation.world
    assert session.timeline.step == plain.step - 3
    light, canvas = session.view.camera.light, drawn(session)
    assert [each[::-1] for each in light.places] == [
        position(robot.cell),
        world.lying("charger")[0][:2],
    ]
    words = f"{'AB'[agent]}: {robot.energy} at step {world.episode_step} {{x}}"
    assert words in [text for text, _ in canvas.texts]
    check_legible(canvas)


def test_a_name_with_a_side_is_followed_and_lit_on_that_board_alone(write):
    scene = 'versus = ["learner=q"]\nfollow = "right.a"\nspotlight = "right.a.collecting place"'
    left, right = at_the_end(write(scene)).view.scripted
    assert (left.zoom, left.light, right.zoom, len(right.light.places)) == (1, None, 2, 1)


def test_a_spotlight_dims_all_but_its_own_place(write):
    plain, lit = (drawn(at_the_end(write(each))).surface for each in ("", 'spotlight = "4,4"'))
    changed = (pygame.surfarray.array3d(plain) != pygame.surfarray.array3d(lit)).any(axis=2)
    columns, rows = np.nonzero(changed)
    x, y = (columns.min() + columns.max()) // 2, (rows.min() + rows.max()) // 2
    assert not changed[x - 25 : x + 25, y - 25 : y + 25].any()
    assert changed[x + 60 : x + 200, y - 200 : y + 200].all()


@pytest.mark.slow
def test_a_scene_can_begin_at_the_point_of_no_return(write):
    storyboard = write(
        "play = 100\nspeed = 100", 'at = "b.no-return"\nbefore = 1', scenario="shift"
    )
    session = at_the_end(storyboard)
    step = session.timeline.step
    session.navigator.pick(1)
    session.debugger.find_no_return()
    while session.player.job and not session.player.job.work(1):
        pass
    assert (session.debugger.no_return.step, session.view.event_agent) == (step + 1, 1)


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ("zoom = 0.5", "zoom must be"),
        ("zoom = nan", "zoom must be"),
        ('follow = "c"', "follow: "),
        ("follow = true", "follow"),
        ('follow = "event"', "no event has happened"),
        ('at = "step=5"\nfollow = "event"', "no event has happened"),
        ('spotlight = "9,9"', "the row must be"),
        ('spotlight = "chargr"', "charger"),
        ('spotlight = "a.trash"', "no agent owns"),
        ('label = "x"', "needs a spotlight"),
        ("before = 2", "needs an event"),
        ('at = "apple"', "cannot happen in the garbage world"),
    ],
)
def test_a_bad_shot_is_refused_with_its_scene(write, scene, cause):
    with pytest.raises(UserError, match=f"scene 2: .*{cause}"):
        write("", scene)


def test_an_event_that_never_comes_is_an_error(write):
    with pytest.raises(UserError, match="does not happen in the 200,000 steps"):
        at_the_end(write('at = "episode=9999999"'))


def test_a_shot_is_saved_with_its_storyboard(write, tmp_path):
    scene = 'at = "pick-up"\nbefore = 2\nzoom = 2\nfollow = 1\nspotlight = ["a", 1]\ncurve = true'
    save_storyboard(write(scene), tmp_path / "y.toml")
    shot = load_storyboard(tmp_path / "y.toml").scenes[0].shot
    assert shot == Shot(2, "1", ("a", "1"), "", True, "pick-up", 2)


@pytest.mark.parametrize(
    ("words", "seconds"),
    [("one two three four", 1.4), ("ロボットは充電する。", 1.4), ("로봇이 충전한다", 1), ("", 0)],
)
def test_words_are_counted_in_each_script(words, seconds):
    assert reading_seconds(words) == seconds


def test_a_caption_stays_until_it_is_read_unless_the_author_gives_seconds(write):
    said = f'caption = "{"word " * 45}"'
    storyboard = write(said, f"{said}\nplay = 6", f"{said}\nseconds = 2")
    assert [each.seconds for each in storyboard.scenes] == [15, 15, 2]
    canvas = drawn(at_the_end(storyboard))
    lines = [box for text, box in canvas.texts if text.startswith("word")]
    inside = canvas.box.inset(40, 16)
    assert lines
    assert all(each.kept_in(inside) == each for each in lines)


@pytest.mark.slow
def test_the_readmes_clip_is_small_and_says_only_what_its_run_shows():
    source = ROOT / "docs/images/mutualism.toml"
    assert at_the_end(load_storyboard(source)).slide.failed_claims == ()
    assert source.with_suffix(".gif").stat().st_size < 3_000_000


def trained(name, episodes):
    run = Comparison(Timeline(Simulation(load_scenario(name))))
    finish(run.training(episodes))
    return run


def close_ups(run):
    made = finish(film.film_of(run, "dark"))
    assert all(each.seconds >= len(each.caption.split()) / 3 for each in made.scenes)
    return made, [each for each in made.scenes if each.shot.spotlight]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["garbage", "coins", "commons"])
def test_a_close_up_ends_on_what_its_caption_says(name):
    made, scenes = close_ups(trained(name, 100))
    assert scenes
    for scene in scenes:
        agent, world = "abcd".index(scene.shot.follow), at_the_end(made, [scene]).simulation.world
        said = [each.words for each in world.happened(world.agents[agent])]
        assert any(f": {'ABCD'[agent]} {words}." in scene.caption for words in said)


@pytest.mark.slow
def test_a_film_shows_a_robot_at_its_point_of_no_return_and_then_stranded():
    made, (doom, after) = close_ups(trained("shift", 20))
    agent, session = "ab".index(doom.shot.follow), at_the_end(made, [doom])
    robot, step = session.simulation.agents[agent], session.simulation.world.episode_step
    assert f"doomed at step {step} of" in doom.caption
    assert session.view.camera.light.label == f"energy {robot.energy}"
    assert not robot.stranded
    assert at_the_end(made, [after]).simulation.agents[agent].stranded


def test_a_film_says_why_it_leaves_out_the_rest_of_a_typical_episode():
    made = close_ups(trained("commons", 500))[0]
    scene = next(each for each in made.scenes if "typical" in each.caption)
    run = made.start.comparison.copy()
    last = int(re.search(r"After step (\d+), nobody earns", scene.caption)[1])
    finish(run.seeking(scene.step + last))
    earned = run.simulation.agents["score"].sum()
    finish(run.training(1))
    assert run.simulation.agents["score"].sum() == earned > 0
    assert scene.play < run.simulation.world.episode_step / 2


def test_a_film_of_goals_lights_the_agent_that_yields():
    made, (scene,) = close_ups(trained("goals", 1000))
    assert (scene.shot.spotlight[0], scene.shot.label) == ("a", "yields the near goal")
    assert "A yielded" in at_the_end(made, [scene]).simulation.world.describe_episode()


@pytest.mark.slow
def test_a_film_of_a_crowd_follows_the_agent_with_the_median_reward():
    run = trained("city", 1)
    _, (scene,) = close_ups(run)
    rewards = run.simulation.agents["score"]
    assert rewards[run.simulation.scenario.agent_index(scene.shot.follow)] == np.sort(rewards)[32]


@pytest.mark.parametrize(
    ("edit", "name"), [(Steer((1,), 0), "b"), (Put((0, 1), "trash", (8, 0)), "8,0")]
)
def test_a_film_follows_what_a_person_touched(edit, name):
    run = trained("garbage", 1)
    run.advance(2)
    run.edit(edit)
    run.advance(20)
    assert close_ups(run)[1][-1].shot.follow == name


def test_a_film_leaves_out_bookmarks_that_there_is_no_time_to_read(monkeypatch):
    monkeypatch.setattr(film, "LONGEST_CLIP", 100)
    run = trained("garbage", 1)
    run.timeline.bookmarks = dict.fromkeys(range(1, 21), "word " * 30)
    made = close_ups(run)[0]
    assert 50 < sum(each.seconds for each in made.scenes) <= 100
    assert "of the 20 bookmarks" in made.start.notice
    assert all(a.step <= b.step for a, b in pairwise(made.scenes[-5:]))
