"""These commands add, choose and close the boards of a comparison."""

from render.session.session import Session
from render.session.view import COMPARE, WATCH, describe_board


def toggle_fork(session: Session) -> None:
    if session.run.forked:
        keep(session, session.run.current)
    else:
        add(session)


def add(session: Session) -> None:
    session.prepare_for_change()
    session.run.fork()
    if session.view.layout == WATCH:
        session.view.layout = COMPARE


def switch(session: Session, number: int) -> None:
    if number != session.run.current and number < len(session.run.boards):
        session.drop_job()
        session.run.current, session.player.training = number, None
        session.last_steer = None


def switch_to_next(session: Session) -> None:
    switch(session, (session.run.current + 1) % len(session.run.boards))


def keep(session: Session, number: int) -> None:
    """Close every board but one."""
    count = len(session.run.boards)
    if count == 1 or number >= count:
        return
    switch(session, number)
    session.prepare_for_change()
    before = session.timeline.next_undo
    session.run.keep(number)
    if session.timeline.next_undo is not before:
        rest = "Undo brings back the other" if count == 2 else "The others are kept as branches"
        session.offer_undo(f"Kept {describe_board(number, count)}. {rest}.")


def close(session: Session, number: int) -> None:
    count = len(session.run.boards)
    if count == 1 or number >= count:
        return
    session.prepare_for_change()
    session.player.training = None
    before = session.run.branches
    session.run.close(number)
    if session.run.branches != before:
        session.say(f"Closed {describe_board(number, count)}. It is kept as a branch.")
