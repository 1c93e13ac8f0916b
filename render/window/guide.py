"""The guide suggests one thing to try next, and never one that has been tried."""

from collections.abc import Iterator
from typing import NamedTuple

from render.commands.crowd import rarer_strategy
from render.commands.table import command_button
from render.seeds.pretrained import all_use_pretrained
from render.seeds.progress import episodes_since_change, starts_blank
from render.state.view import COMPARE, DEBUG, STEP, WATCH, View
from render.window.runs import OpenRuns
from render.worlds.built_in import look_of
from sim.history.comparison import Comparison
from sim.history.set_ups import aims_for_the_group, strategy_word
from sim.learners.external.policy import Policy
from sim.storage.pretrained import LEARNER, has_pretrained
from sim.strategies.weights import MUTUALISM, SELFISH

_LITTLE_TRAINING = 0.05  # of the scenario's episodes


class Hint(NamedTuple):
    words: str
    command: str = ""  # A click on the hint performs this.


class Guide:
    def __init__(self) -> None:
        self._tried: set[str] = set()  # commands

    def note_command(self, name: str) -> None:
        self._tried.add(name)

    def note_state(self, run: Comparison, view: View) -> None:
        """Note what is on show as tried, whichever way the person came to it."""
        layout = view.layout
        if view.camera.follows:
            self._tried.add("follow")
        if layout == DEBUG:
            self._tried.add(DEBUG)
        if layout == COMPARE and run.forked:
            self._tried |= {"compare-learners", "mutualism"}

    def hint(self, runs: OpenRuns) -> Hint:
        session = runs.current
        simulation, agent = session.simulation, session.view.agent
        if session.player.training:
            return Hint("" if session.player.lapse else "Space stops the training.", "play")
        if pending := session.seeds.pending:
            return Hint("" if pending.opening is None else "In a moment, they will learn.")
        little = simulation.scenario.episodes * _LITTLE_TRAINING
        if simulation.learner_state(agent).episodes < little and starts_blank(simulation, agent):
            return Hint("Press T to train them.", "train")
        if session.view.is_presentation and episodes_since_change(session.timeline) is not None:
            return Hint("Press T to train under the change.", "train")
        if session.view.layout == WATCH and session.verdicts.misleading():
            return Hint("Click here to show a typical run.", "typical")
        return next((hint for step, hint in _steps(runs) if step not in self._tried), Hint(""))


def _steps(runs: OpenRuns) -> Iterator[tuple[str, Hint]]:
    """Yield, in order, each command that is worth trying and the hint that leads to it."""
    session, simulation = runs.current, runs.current.simulation
    agents = look_of(type(simulation.world)).agents_noun

    def step(command: str, words: str) -> tuple[str, Hint]:
        return command, Hint(f"Next: {words}.", command)

    if session.view.layout == DEBUG and session.view.page == STEP:
        yield step("right", "click “Was it right?”")
    learner = simulation.learner(session.view.agent).code
    unmoved = issubclass(learner, Policy) or aims_for_the_group(simulation, session.view.agent)
    if len(simulation.agents) > 1 and not unmoved:
        mutual = simulation.strategy_name(session.view.agent) == MUTUALISM
        other = SELFISH if mutual else MUTUALISM
        other = rarer_strategy(simulation) if simulation.scenario.is_crowd else other
        yield step("mutualism", f"press M to make the {agents} {strategy_word(other)}")
    if simulation.scenario.is_crowd and session.view.layout == WATCH:
        yield step("paint", "click Paint, and give some of them another strategy")
        yield step("follow", f"click one of the {agents} to follow it")
    touch = step("touch", "click Touch, and drop things in their way")
    if all_use_pretrained(simulation) and session.view.layout == WATCH:
        yield touch
    yield step(DEBUG, f"click one of the {agents} to see why it acts")
    if len(simulation.agents) > 1 and not issubclass(learner, Policy):
        yield step("dilemma", "ask “Is it a dilemma?”")
    yield step("compare-learners", "click here to compare every learner")
    if has_pretrained(simulation.scenario) and not all_use_pretrained(simulation):
        key = list(simulation.learners).index(LEARNER) + 1
        yield step(f"learner-{key}", f"press {key} for {agents} that work on any map")
    yield step("control", "press H to take control, and try to beat them")
    yield step("world", f"press W for the {runs.next_world()} world")
    yield step("find", f"{command_button('find').key} finds every command")
