"""The yellow line says when the run on show could mislead, and what would mend that."""

from typing import NamedTuple

from render.seeds.progress import episodes_since_change, starts_blank
from render.session import Session
from render.state.view import WATCH

_LITTLE_TRAINING = 0.05  # of the scenario's episodes


class Hint(NamedTuple):
    words: str
    command: str = ""  # A click on the hint performs this.


def hint_about(session: Session, caption: str) -> Hint:
    """Return the hint that the run calls for, or else the first minute's `caption`."""
    simulation, agent = session.simulation, session.view.agent
    if session.player.training:
        return Hint("" if session.player.lapse else "Space stops the training.", "play")
    if session.seeds.pending:
        return Hint(caption)
    little = simulation.scenario.episodes * _LITTLE_TRAINING
    if simulation.learner_state(agent).episodes < little and starts_blank(simulation, agent):
        return Hint("Press T to train them.", "train")
    if session.view.is_presentation and episodes_since_change(session.timeline) is not None:
        return Hint("Press T to train under the change.", "train")
    if session.view.layout == WATCH and session.verdicts.misleading():
        return Hint("Click here to show a typical run.", "typical")
    return Hint(caption)
