"""These commands add, choose and close the boards of a comparison."""

from render.commands.group import CommandGroup
from render.state.view import COMPARE, WATCH, describe_board


class Boards(CommandGroup):
    def toggle_fork(self) -> None:
        if self._run.forked:
            self.keep(self._run.current)
        else:
            self.add()

    def add(self) -> None:
        self._player.prepare_for_change()
        self._run.fork()
        if self._view.layout == WATCH:
            self._view.layout = COMPARE

    def switch(self, number: int) -> None:
        """Make edits go to another board."""
        if number != self._run.current and number < len(self._run.boards):
            self._player.drop_job()
            self._run.current, self._player.training = number, None
            self._view.last_steer = None

    def switch_to_next(self) -> None:
        self.switch((self._run.current + 1) % len(self._run.boards))

    def keep(self, number: int) -> None:
        """Close every board but one."""
        run, count = self._run, len(self._run.boards)
        if count == 1 or number >= count:
            return
        self.switch(number)
        self._player.prepare_for_change()
        before = run.timeline.next_undo
        run.keep(number)
        if run.timeline.next_undo is not before:
            rest = "Undo brings back the other" if count == 2 else "The others are kept as branches"
            self._notices.offer_undo(f"Kept {describe_board(number, count)}. {rest}.")

    def close(self, number: int) -> None:
        run, count = self._run, len(self._run.boards)
        if count == 1 or number >= count:
            return
        self._player.prepare_for_change()
        self._player.training = None
        before = run.branches
        run.close(number)
        if run.branches != before:
            self._notices.say(f"Closed {describe_board(number, count)}. It is kept as a branch.")
