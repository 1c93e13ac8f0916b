"""These commands start and stop a run's play."""

from render.session import view as views
from render.session.session import Session


def toggle_play(session: Session) -> None:
    player = session.player
    if player.outcome_over:
        player.settle()
        player.play()
    elif player.playing or player.training or session.job:
        session.halt()
    else:
        session.controlled = None
        player.play()


def step(session: Session) -> None:
    session.halt()
    if not session.player.outcome_over:
        session.player.step()
        session.player.phase = 0.0


def toggle_outcome(session: Session) -> None:
    session.drop_job()
    session.controlled = None
    if session.player.outcomes and not session.player.outcome_over:
        session.player.settle()
    else:
        session.player.show_outcome()


def escape(session: Session) -> None:
    """Cancel what is under way, or else leave one mode."""
    view, player = session.view, session.player
    if session.job or player.training:
        session.drop_job()
        player.training = None
    elif session.answers.cancel():
        pass
    elif player.outcomes:
        player.settle()
        session.notice = None
    elif session.controlled is not None:
        session.controlled = None
    elif session.notice:
        session.notice = None
    elif view.touching:
        view.touching = False
    elif view.layout == views.DEBUG and view.page != views.STEP:
        view.page = views.STEP
    elif session.marked_range:
        view.range_start = view.range_end = None
    else:
        view.overlay, view.zoomed_steps, view.camera = views.OFF, None, views.Camera()
