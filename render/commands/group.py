"""Every group of commands is given the same three parts of a session."""

from dataclasses import dataclass

from render.state.notices import Notices
from render.state.player import Player
from render.state.view import View
from sim.history.comparison import Comparison


@dataclass
class CommandGroup:
    """A group that needs further parts adds them as fields."""

    _player: Player
    _view: View
    _notices: Notices

    @property
    def _run(self) -> Comparison:
        return self._player.run
