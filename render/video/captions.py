"""A caption can take figures from the run, such as {steps}. All else stays as it was typed."""

import re
from collections.abc import Sequence

from render.charts.measure import written
from render.charts.runs import learner_episodes
from render.drawing.text import undrawable
from render.session import Session
from render.state.view import View
from render.video.scenes import Scene
from sim.plugins.failures import result_or_error
from sim.running.outcomes import describe_figure, group_mean, tally_named

PLACEHOLDER = re.compile(r"\{(?:(left|right|earlier|[1-4])\.)?([\w-]+)\}")


def words_of(view: View) -> str:
    """Return all that a frame says in its title card and its caption."""
    return f"{view.title_card}\n{view.caption or ''}".strip()


def missing_letters(words: str) -> str:
    """Return a sentence that names the characters which cannot be drawn, if there are any."""
    letters = undrawable(words)
    return letters and (
        f"the fonts lack {' '.join(letters[:8])} (U+{ord(letters[0]):04X}). "
        "They cover Latin, Greek and Cyrillic."
    )


def drawable(words: str) -> str:
    """Return the words without the characters that cannot be drawn."""
    return words.translate(dict.fromkeys(map(ord, undrawable(words)))).strip()


def unreadable_scenes(scenes: Sequence[Scene]) -> str:
    for number, scene in enumerate(scenes, 1):
        if problem := missing_letters(scene.title + (scene.caption or "")):
            return f"scene {number}: {problem}"
    return ""


def fill_in(caption: str, session: Session) -> str:
    def figure(match: re.Match[str]) -> str:
        value = _figure(session, match[1] or "", match[2])
        return match[0] if value is None else value

    return PLACEHOLDER.sub(figure, caption)


def _figure(session: Session, whose: str, name: str) -> str | None:
    run, seeds = session.run, session.seeds
    places = {"": run.current, "left": 0, "right": len(run.boards) - 1}
    number = (places | {str(each + 1): each for each in range(len(run.boards))}).get(whose)
    if name == "mean" and not tally_named(session.simulation.world, name):
        earlier = seeds.earlier.sample if seeds.earlier and whose == "earlier" else None
        sample = earlier if number is None else seeds.sample(number)
        if sample is None:
            return None
        return written(sample.scenario.world, sample.mean) if sample.done else "…"
    if number is None:
        return None
    simulation, world = run.boards[number].simulation, session.player.shown(number).world
    if name == "result":
        return str(result_or_error(world.name, world.describe_episode)) if world.over else "…"
    if name == "episodes":  # Count them as the layout's curve does.
        by_learner = session.view.is_presentation
        return f"{learner_episodes(simulation) if by_learner else simulation.episodes:,}"
    if name == "steps":
        return f"{world.episode_step:,}"
    tally = tally_named(world, name)
    recent = simulation.state.recent_episodes()
    return describe_figure(tally, group_mean(tally, recent)) if tally else None
