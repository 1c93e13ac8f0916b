"""A film is a storyboard that is made from a run's own history, and lasts about a minute."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render.charts.runs import learner_episodes
from render.seeds.pretrained import all_use_pretrained
from render.seeds.progress import learner_episode, typical_among
from render.state import view as views
from render.video.captions import PLACEHOLDER, missing_letters
from render.video.close_ups import finding_close_ups, shot_of_edits, shot_of_outcome
from render.video.reading import reading_seconds
from render.video.scenes import LONGEST_CLIP, Scene
from render.video.shots import Shot
from render.video.storyboard import Storyboard
from render.worlds.built_in import look_of
from sim.compiling.modes import NOTICES
from sim.history.comparison import Comparison
from sim.history.playhead import LogEntry
from sim.history.set_ups import aims_for_the_group, set_up_names, strategy_word
from sim.history.timeline import LONGEST_CAPTION
from sim.inspection.replays.stretches import Stretch
from sim.inspection.wording import listed
from sim.plugins.failures import result_or_error
from sim.running import edits
from sim.running.edits import Edit, MomentaryEdit, Steer, describe_edit, is_of_the_world
from sim.running.outcomes import describe_figure, group_values, headline_of, latest_result
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.storage.saved_runs import OpenedComparison
from sim.support.errors import UserError, counted
from sim.support.slicing import Job, silently

_SECONDS = 60
_LAPSE, _WATCH, _STILL = 1.0, 1.7, 0.6  # the weight of each kind of scene in sharing out the time
_SHORTEST, _LONGEST = 2.5, 11  # seconds for a scene of weight 1
_SLOWEST, _FASTEST = 2, 15  # steps a second
_HOLD = 1.2  # seconds for which an episode's last state stays on show
_LEAST_TRAINING = 10  # With fewer episodes than this, there is no time-lapse and no mean.
_LEAST_WATCHED = 12  # steps that are shown after a change
_OPENING_STEPS = 36
_INTO_A_CROWD = 2.5  # the zoom of its first scene, at which its agents can be told apart
_MOST_STAGES = 24  # With more changes than this, the closest ones share a stage.
_MOST_BOOKMARKS = 400
_MOST_CLOSE_UPS = 3  # With more stages than this, only the last has one.
_FASTEST_UP_CLOSE = 5  # steps a second
_MOST_NAMED = 3  # changes in one caption
_MOST_SEARCHED = 1000  # steps of a typical episode, for its last reward
_SKEW = 0.3  # A median is named if it differs from the mean by this share.
_WHOLE, _CUT = "Here is a typical one of those.", "This is how a typical one starts."


class _Stage(NamedTuple):
    """A stage starts with some changes to the run, and lasts until the next ones."""

    steps: Stretch
    entries: list[tuple[LogEntry, list[int]]]  # each with the boards that have it


def film_of(run: Comparison, theme: str) -> Job[Storyboard]:
    """Plan the film of the boards on show. This does not change the run."""
    run = run.copy()
    if min(board.end for board in run.boards) == run.timeline.start:
        raise UserError(
            "This run has not taken a step, so there is nothing to film. Train it first."
        )
    scenario, stages, present = run.simulation.scenario, _stages(run), run.copy()
    most = _MOST_BOOKMARKS
    while True:
        marks, notice = _bookmarks(run, most)
        planner = _FilmPlanner(run, marks, len(stages))
        for at, stage in enumerate(stages):
            yield from silently(planner.adding(stage, last=stage is stages[-1]), at / len(stages))
        scenes = _sharing_out_time(planner.scenes)
        if _length(scenes) <= LONGEST_CLIP or not marks:
            break
        most = int(len(marks) * 0.9 * LONGEST_CLIP / _length(scenes))  # Their captions are long.
    if notice:
        NOTICES.warning("%s", notice)
    scenes = [replace(each, shot=each.shot.if_it_fits(scenario)) for each in scenes]
    opened = OpenedComparison(present, notice)
    return Storyboard(scenario.name, opened, theme, views.STAGE, {}).with_scenes(scenes)


def _length(scenes: list[Scene]) -> float:
    return sum(scene.seconds for scene in scenes)


def _sharing_out_time(weighted: list[Scene]) -> list[Scene]:
    """Make the scenes as long as they can be within the film's time, and long enough to read."""
    for unit in np.arange(_SHORTEST, _LONGEST + 0.1, 0.5).tolist():
        longer = [_timed(each, max(each.seconds * unit, _SHORTEST)) for each in weighted]
        if unit > _SHORTEST and _length(longer) > _SECONDS:
            break
        scenes = longer
    return scenes


def _bookmarks(run: Comparison, most: int) -> tuple[dict[int, str], str]:
    """Return the bookmarks to show, and a notice if there are more than a film has time for."""
    marks: dict[int, str] = {}
    for board in run.timeline, *run.boards:
        marks |= {step: words for step, words in board.bookmarks.items() if not marks.get(step)}
    captioned = sorted(step for step in marks if marks[step])
    steps = _spread(captioned, most)
    steps += _spread(sorted(marks.keys() - captioned), most - len(steps))
    for step in steps:
        if marks[step] and (problem := missing_letters(marks[step])):
            raise UserError(f"The bookmark at step {step:,} cannot be drawn: {problem}")
    notice = ""
    if len(steps) < len(marks):
        notice = (
            f"The film has time for {len(steps)} of the {len(marks):,} bookmarks. "
            "They are spread over the run, and those with captions come first."
        )
    return {step: marks[step] for step in steps}, notice


def _spread(steps: list[int], most: int) -> list[int]:
    """Return at most `most` of the steps, evenly spaced from the first to the last."""
    places = np.linspace(0, len(steps) - 1, min(most, len(steps)))
    return [steps[round(place)] for place in places]


def _stages(run: Comparison) -> list[_Stage]:
    first, end = run.timeline.start, min(board.end for board in run.boards)
    having: dict[LogEntry, list[int]] = {}
    for number, board in enumerate(run.boards):
        for entry in dict.fromkeys(board.log):
            if first <= entry.step <= end:
                having.setdefault(entry, []).append(number)
    entries = sorted(having, key=lambda entry: entry.step)
    # All the changes in one episode, such as the steps of steering, belong to one stage.
    gaps = {
        later.step: later.step - earlier.step
        for earlier, later in pairwise([LogEntry(first, -1, edits.Forget(())), *entries])
        if later.step > earlier.step
        and (later.episodes > earlier.episodes or earlier.step == first)
    }
    starts = [first, *sorted(sorted(gaps, key=gaps.__getitem__, reverse=True)[: _MOST_STAGES - 1])]
    stages = []
    for start, stop in pairwise([*starts, end + 1]):
        inside = [(each, having[each]) for each in entries if start <= each.step < stop]
        stages.append(_Stage(Stretch(start, min(stop - 1, end)), inside))
    return stages


class _FilmPlanner:
    """The planner adds scenes for each stage in turn. For now, `seconds` is a scene's weight."""

    def __init__(self, run: Comparison, marks: dict[int, str], stage_count: int) -> None:
        self.scenes: list[Scene] = []
        self._run, self._marks, self._stage_count = run, marks, stage_count
        self._before: list[float] = []  # each board's result in the last stage that had one

    @property
    def _shown(self) -> list[Simulation]:
        return [board.simulation for board in self._run.boards]

    @property
    def _episodes(self) -> NDArray[np.int64]:
        return np.array([each.episodes for each in self._shown])

    def adding(self, stage: _Stage, *, last: bool) -> Job[None]:
        """Add a stage's scenes: its changes, its training, its bookmarks and what was learned."""
        run, (start, end) = self._run, stage.steps
        yield from run.seeking(start)
        first, opening = self._episodes, not self.scenes
        changes, task = self._describe_changes(stage), run.simulation.scenario.world_plugin.idea
        for edit in (entry.edit for entry, _ in stage.entries):
            if isinstance(edit, edits.ChangeMap) or is_of_the_world(run.simulation, edit):
                self._before = []  # Results of another task cannot be compared.
        yield from run.seeking(end)
        episodes, names = int((self._episodes - first)[run.current]), self._names()
        typical, total = typical_among(self._shown, start), self._describe_total()
        results = self._describe_results(names, int((self._episodes - first).min()))
        length = typical.end - typical.start if typical else run.simulation.world.setting_max_steps
        marks = sorted(each for each in self._marks if start <= each <= end)
        is_crowd = run.simulation.scenario.is_crowd
        touched = shot_of_edits([entry.edit for entry, _ in stage.entries])
        if episodes < _LEAST_TRAINING or not typical:
            # Only the last stage can be played past its end, because no change follows it.
            steps = max(length, _LEAST_WATCHED) if last else min(length, end - start)
            words = f"{task if opening else ''} {changes} {results}"
            if is_crowd and touched == Shot() and min(steps, end - start) > _OPENING_STEPS:
                yield from self._adding_crowd(words, Stretch(start, min(start + steps, end)))
            else:
                self._add(_WATCH, words, start, play=steps, shot=touched)
            if touched == Shot() and end - start >= _LEAST_WATCHED:
                yield from self._adding_close_up(Stretch(start, min(start + steps, end)), last)
        else:
            if opening:
                steps, shot = min(_OPENING_STEPS, end - start), Shot(_INTO_A_CROWD * is_crowd)
                self._add(_LAPSE, task, start, play=steps, shot=shot)
            if touches := [e.step for e, _ in stage.entries if isinstance(e.edit, MomentaryEdit)]:
                steps = min(touches[-1] + _LEAST_WATCHED, end) - start
                self._add(_LAPSE, changes, start, play=steps, shot=touched)
                changes = ""
            early = [each for each in marks if each < typical.start]
            marks = marks[len(early) :]
            for since, step in pairwise([start, *early, end]):
                if (yield from self._adding_lapse(since, step, changes or f"{listed(names)}:")):
                    changes = ""
                if step < end:
                    yield from self._adding_bookmark(step, start)
            if run.forked and run.simulation.world.judged_by_outcome:
                words = f"{changes} {results} This is what they have learned."
                yield from run.seeking(end)
                self._add(_WATCH, words, end, outcome=True, shot=shot_of_outcome(run.simulation))
            else:
                steps, note = yield from self._counting_active_steps(typical)
                words = f"{changes} {results} {_WHOLE} {note}"
                self._add(_LAPSE if is_crowd else _WATCH, words, typical.start, play=steps)
                yield from self._adding_close_up(typical, last)
        for step in marks:
            yield from self._adding_bookmark(step, start)
        if last and results:
            # One run of each set-up proves nothing, so a comparison ends on its seeds.
            self._add(_STILL, f"{total} {results}", end, views.COMPARE, shot=Shot(curve=True))

    def _adding_crowd(self, words: str, steps: Stretch) -> Job[None]:
        """Begin among the agents, and then draw back to the whole map and its result."""
        middle = steps.start + _OPENING_STEPS
        self._add(_LAPSE, words, steps.start, play=_OPENING_STEPS, shot=Shot(_INTO_A_CROWD))
        yield from self._run.seeking(steps.end)
        self._add(_LAPSE, self._describe_moment("By episode"), middle, play=steps.end - middle)

    def _adding_close_up(self, episode: Stretch, last: bool) -> Job[None]:
        """Close in on an episode. The more stages a film has, the less time there is for that."""
        if last or self._stage_count <= _MOST_CLOSE_UPS:
            found = yield from finding_close_ups(self._run, episode)
            shown = found if self._stage_count == 1 else found[:1]
            for caption, (start, end), shot in sorted(shown, key=lambda each: each.steps):
                self._add(_LAPSE, caption, start, play=end - start, shot=shot)

    def _adding_lapse(self, start: int, end: int, lead: str) -> Job[bool]:
        """Add a time-lapse if these steps have enough episodes, and return whether they have."""
        yield from self._run.seeking(start)
        first = self._episodes
        yield from self._run.seeking(end)
        counts = self._episodes - first
        if (episodes := int(counts[self._run.current])) >= _LEAST_TRAINING:
            what = "play" if all(map(all_use_pretrained, self._shown)) else "learning"
            words = f"{lead} {_count_range(counts)} episodes of {what}."
            self._add(_LAPSE, words, start, train=episodes, shot=Shot(curve=True))
        return episodes >= _LEAST_TRAINING

    def _add(
        self, weight: float, caption: str, step: int, layout: str = views.STAGE, **action: Any
    ) -> None:
        """Add a scene. In a comparison each names its layout, so that any order can be played."""
        changes = {"layout": layout} if self._run.forked else {}
        words = " ".join(caption.split())
        words = words if len(words) <= LONGEST_CAPTION else f"{words[: LONGEST_CAPTION - 1]}…"
        plain = bool(PLACEHOLDER.search(words))
        self.scenes.append(Scene(weight, "", words, plain, step, changes, **action))

    def _adding_bookmark(self, step: int, stage_start: int) -> Job[None]:
        """Add a scene that plays the bookmark's episode up to the marked step."""
        yield from self._run.seeking(step)
        words = self._marks[step] or self._describe_moment()
        steps = min(self._run.simulation.world.episode_step, step - stage_start, _FASTEST * 4)
        self._add(_LAPSE, words, step - steps, play=steps)

    def _counting_active_steps(self, episode: Stretch) -> Job[tuple[int, str]]:
        """Count an episode's steps while agents act and earn. Say so if most earn nothing."""
        run, length, paid = self._run, episode.end - episode.start, 0
        yield from run.seeking(episode.start)
        spent = look_of(type(run.simulation.world)).spent
        for steps in range(1, min(length, _MOST_SEARCHED) + 1):
            run.advance(1)
            if all(spent(each.agents).all() for each in self._shown):
                return steps, ""
            if any((each.agents["paid"] > 0).any() for each in self._shown):
                paid = steps
            yield 0.0
        if paid and 2 * (paid + _LEAST_WATCHED) < length <= _MOST_SEARCHED:
            return paid + _LEAST_WATCHED, f"After step {paid:,}, nobody earns anything."
        return length, ""

    def _names(self) -> list[str]:
        names = set_up_names([current_scenario(each) for each in self._shown])
        if not self._run.forked:
            return [", ".join(filter(None, names[0]))]
        return [
            f"{name.title} (board {number})" if names.count(name) > 1 else name.title
            for number, name in enumerate(names, 1)
        ]

    def _describe_changes(self, stage: _Stage) -> str:
        boards, told = self._run.boards, list[tuple[str, Edit, str]]()
        for entry, having in stage.entries:
            # Changes at the very start are part of the set-up, which the boards' names describe.
            if entry.step > self._run.timeline.start or isinstance(entry.edit, Steer):
                noun = "Boards" if len(having) > 1 else "Board"
                numbers = listed([str(each + 1) for each in having])
                whose = "" if len(having) == len(boards) else f"{noun} {numbers}: "
                told = [e for e in told if not (e[0] == whose and _replaces(entry.edit, e[1]))]
                if isinstance(entry.edit, Steer):
                    words = _describe_steering(stage, having)
                else:
                    words = _describe(entry.edit, boards[having[0]].simulation)
                told.append((whose, entry.edit, words))
        lines = list(dict.fromkeys((whose, words) for whose, _, words in told))
        said, more, last = [], len(lines) - _MOST_NAMED, ""
        for whose, words in lines[:_MOST_NAMED]:
            said.append(words if whose == last else f"{whose or 'On every board: '}{words}")
            last = whose
        if more > 0:
            said.append(f"And {counted(more, 'more change')}.")
        return " ".join(said)

    def _describe_moment(self, lead: str = "Episode") -> str:
        simulation, world = self._run.simulation, self._run.simulation.world
        moment = f"{lead} {learner_episode(simulation):,}, step {world.episode_step:,}"
        return f"{moment}: {result_or_error(world.name, world.describe_episode)}."

    def _describe_total(self) -> str:
        """Count the episodes as the curve does, which leaves out those of other learners."""
        counts = np.array([learner_episodes(each) for each in self._shown])
        whole = np.array_equal(counts, self._episodes)
        return f"After {_count_range(counts)} episodes {'in all' if whole else 'of learning'}."

    def _describe_results(self, names: list[str], episodes: int) -> str:
        """Give the mean result of the stage's last episodes, and compare the stage before."""
        if episodes < _LEAST_TRAINING:
            return ""
        world = self._run.simulation.world
        tally, unit = headline_of(world), look_of(type(world)).unit(world)
        unit += " between them" * (unit == "reward" and world.agent_count > 1)
        before, self._before = self._before, [latest_result(e, episodes) for e in self._shown]
        count = min(episodes, len(self._run.simulation.state.recent))
        over = f"{unit} on average over this run's last {count:,} episodes"
        figures = [describe_figure(tally, each) for each in self._before]
        if self._run.forked:
            each = listed([" ".join(pair) for pair in zip(names, figures, strict=True)])
            return f"{each} {over}."
        change = ""
        if before and (was := describe_figure(tally, before[0])) != figures[0]:
            change = f", {'up' if self._before[0] > before[0] else 'down'} from {was}"
        # A few disasters can pull the mean far from the typical episode that is shown with it.
        recent = self._run.simulation.state.recent_episodes(episodes)
        mean, median = self._before[0], float(np.median(group_values(tally, recent)))
        is_skewed = abs(mean - median) > _SKEW * max(abs(mean), abs(median))
        middle = f" The median is {describe_figure(tally, median)}." * is_skewed
        return f"{names[0]}: {figures[0]} {over}{change}.{middle}"


def _replaces(edit: Edit, earlier: Edit) -> bool:
    """Say whether an edit overrides an earlier one, so that only the later is worth naming."""
    alike = (edit.kind, getattr(edit, "name", "")) == (earlier.kind, getattr(earlier, "name", ""))
    return alike and set(earlier.agents) <= set(edit.agents)


def _count_range(episodes: NDArray[np.int64]) -> str:
    """Write the boards' episode counts. They differ if one board has shorter episodes."""
    return " to ".join(dict.fromkeys(f"{each:,}" for each in (episodes.min(), episodes.max())))


def _describe_steering(stage: _Stage, boards: list[int]) -> str:
    steps = {
        e.step for e, having in stage.entries if isinstance(e.edit, Steer) and having == boards
    }
    return f"A person steers for {counted(len(steps), 'step')}, and the learner does the rest."


def _describe(edit: Edit, simulation: Simulation) -> str:
    words = describe_edit(simulation, edit)
    if isinstance(edit, edits.Forget):
        return f"{words.removesuffix('forget')}All that was learned is forgotten."
    if isinstance(edit, edits.SwapLearner | edits.SetStrategy | edits.Reseed):
        whom, colon, name = words.rpartition(": ")
        word = strategy_word(
            name, all(aims_for_the_group(simulation, each) for each in edit.agents)
        )
        return f"{whom} is now {word}." if colon else f"Now {word}."
    return f"A change: {words}."


def _timed(scene: Scene, seconds: float) -> Scene:
    """Fit a scene to its time: a long episode goes faster or is cut, and a short one ends early."""
    least = max(reading_seconds(scene.words), _SHORTEST)
    seconds = max(seconds, least)
    if scene.outcome:
        return replace(scene, seconds=round(max(min(seconds, 7), least), 1), speed=3.0)
    if not scene.play:
        return replace(scene, seconds=round(seconds, 1))
    fastest = _FASTEST_UP_CLOSE if scene.shot.spotlight else _FASTEST
    slowest = 1 if scene.play <= _SLOWEST * _SHORTEST else _SLOWEST
    speed = float(min(max(round(scene.play / (seconds - _HOLD)), slowest), fastest))
    # A close-up must reach the event that its caption speaks of.
    whole = scene.shot.spotlight and scene.play <= _FASTEST * _SHORTEST
    steps = scene.play if whole else min(scene.play, round(speed * seconds))
    seconds = round(max(steps / speed + _HOLD, least), 1)
    words = scene.words if steps == scene.play else scene.words.replace(_WHOLE, _CUT)
    return replace(scene, seconds=seconds, caption=words, play=steps, speed=speed)
