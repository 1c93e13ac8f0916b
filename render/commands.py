"""The one table of commands. It feeds the keys, the buttons, the help screen and the docs."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from render.drawing.widgets import Button
from render.session import navigation, view_commands

if TYPE_CHECKING:
    from render.window.app import App

Action = Callable[["App"], object]


@dataclass(frozen=True)
class Command:
    name: str
    keys: tuple[str, ...]
    label: str  # on a button
    help: str
    action: Action
    repeats: bool = False  # while its key is held


def _command(
    name: str, keys: str, label: str, help: str, action: Action, repeats: bool = False
) -> Command:
    return Command(name, tuple(keys.split()), label, help, action, repeats)


def _learner(number: int) -> Command:
    return _command(
        f"learner-{number}", str(number), "", "Swap to this learner", lambda app: app.swap(number)
    )


GROUPS: dict[str, list[Command]] = {
    "Play": [
        _command("play", "Space", "Play", "Play or pause", lambda app: app.session.toggle_play()),
        _command("step", "Right", "Step", "One step on", lambda app: app.session.step(), True),
        _command(
            "back",
            "Left",
            "Back",
            "One step back",
            lambda app: navigation.step_back(app.session),
            True,
        ),
        _command(
            "next-episode",
            "Shift+Right",
            "Next",
            "One episode on",
            lambda app: navigation.next_episode(app.session),
            True,
        ),
        _command(
            "previous-episode",
            "Shift+Left",
            "Previous",
            "One episode back",
            lambda app: navigation.previous_episode(app.session),
            True,
        ),
        _command(
            "faster",
            "Up",
            "Faster",
            "Faster, up to flat out",
            lambda app: app.session.player.shift_speed(1),
            True,
        ),
        _command(
            "slower",
            "Down",
            "Slower",
            "Slower",
            lambda app: app.session.player.shift_speed(-1),
            True,
        ),
        _command(
            "train", "T", "Train", "Train, then go on as before", lambda app: app.session.train()
        ),
        _command(
            "outcome",
            "G",
            "Outcome",
            "Play the outcome episode",
            lambda app: app.session.toggle_outcome(),
        ),
        _command(
            "world", "W", "World", "Next world; each keeps its run", lambda app: app.next_world()
        ),
        _command(
            "gallery",
            "Shift+W",
            "Gallery",
            "The gallery of scenarios",
            lambda app: app.show("gallery"),
        ),
        _command("new", "N", "New run", "New run on the next seed", lambda app: app.new_run(1)),
        _command(
            "again", "Shift+N", "Again", "New run on the same seed", lambda app: app.new_run(0)
        ),
    ],
    "Change": [
        *map(_learner, range(1, 10)),
        _command(
            "mutualism",
            "M",
            "Mutualism",
            "Mutualism or self-improvement",
            lambda app: app.session.toggle_mutualism(),
        ),
        _command(
            "strategy", "S", "Strategy", "Next strategy", lambda app: app.session.cycle_strategy(1)
        ),
        _command(
            "previous-strategy",
            "Shift+S",
            "Strategy",
            "Previous strategy",
            lambda app: app.session.cycle_strategy(-1),
        ),
        _command(
            "target",
            "Tab",
            "Agents",
            "Whom changes apply to",
            lambda app: view_commands.cycle_target(app.session),
        ),
        _command(
            "forget",
            "Backspace",
            "Forget",
            "Forget what this learner knows",
            lambda app: app.session.forget(),
        ),
        _command(
            "control",
            "H",
            "Steer",
            "Take control of an agent",
            lambda app: app.session.toggle_control(),
        ),
        _command("edit", "E", "Edit map", "Edit the map", lambda app: app.edit_map()),
        _command("undo", "Ctrl+Z", "Undo", "Undo a change", lambda app: app.undo()),
        _command("redo", "Ctrl+Y Ctrl+Shift+Z", "Redo", "Redo it", lambda app: app.undo(redo=True)),
    ],
    "Question": [
        _command(
            "overlay",
            "O",
            "Overlay",
            "Overlay: values, visits, senses",
            lambda app: view_commands.cycle_overlay(app.session, 1),
        ),
        _command(
            "tab",
            "A",
            "Tab",
            "The inspector's next tab",
            lambda app: view_commands.cycle_tab(app.session),
        ),
        _command(
            "breakpoints",
            "B",
            "Stops",
            "Breakpoints to stop at",
            lambda app: app.show("breakpoints"),
        ),
        _command(
            "find-previous",
            "J",
            "Find previous",
            "Back to the last breakpoint",
            lambda app: navigation.search(app.session, forward=False),
        ),
        _command(
            "find-next",
            "Shift+J",
            "Find next",
            "On to the next breakpoint",
            lambda app: navigation.search(app.session, forward=True),
        ),
        _command(
            "fork",
            "F",
            "Compare",
            "Fork and compare; keep a side",
            lambda app: app.session.toggle_fork(),
        ),
        _command(
            "side",
            "X",
            "Switch side",
            "Switch to the other side",
            lambda app: app.session.switch_board(1 - app.session.run.current),
        ),
        _command(
            "band",
            "D",
            "Seeds",
            "Is this run typical of its seeds?",
            lambda app: view_commands.toggle_band(app.session),
        ),
        _command(
            "bookmark",
            "K",
            "Bookmark",
            "Set or clear a bookmark",
            lambda app: app.session.timeline.toggle_bookmark(),
        ),
        _command(
            "to-bookmark",
            "Shift+K",
            "Bookmarks",
            "Go to the previous bookmark",
            lambda app: navigation.cycle_bookmarks(app.session),
        ),
        _command(
            "start", "Home", "Start", "Go to the start", lambda app: navigation.seek(app.session, 0)
        ),
        _command(
            "end",
            "End",
            "End",
            "Go to the furthest step",
            lambda app: navigation.seek(app.session, app.session.timeline.end),
        ),
        _command(
            "zoom-in",
            "Z",
            "Zoom in",
            "Zoom the timeline in",
            lambda app: view_commands.zoom_timeline(app.session, app.session.timeline.step, 2),
            True,
        ),
        _command(
            "zoom-out",
            "Shift+Z",
            "Zoom out",
            "Zoom it out",
            lambda app: view_commands.zoom_timeline(app.session, app.session.timeline.step, -2),
            True,
        ),
    ],
    "Keep": [
        _command(
            "record",
            "R",
            "Record",
            "Start or stop recording",
            lambda app: app.studio.toggle_recording(app.session),
        ),
        _command(
            "picture",
            "P",
            "Picture",
            "Take a picture",
            lambda app: app.studio.ask_for_picture(app.session),
        ),
        _command(
            "range-start",
            "I",
            "In",
            "Mark a range's start",
            lambda app: view_commands.mark_range(app.session, "range_start"),
        ),
        _command(
            "range-end",
            "U",
            "Out",
            "Mark its end",
            lambda app: view_commands.mark_range(app.session, "range_end"),
        ),
        _command(
            "export-video",
            "V",
            "Export range",
            "Export the range as MP4",
            lambda app: app.studio.export_clip(app.session, ".mp4"),
        ),
        _command(
            "export-gif",
            "Shift+V",
            "Export GIF",
            "Export it as GIF",
            lambda app: app.studio.export_clip(app.session, ".gif"),
        ),
        _command(
            "export-log",
            "C",
            "Export log",
            "Export its step log as CSV",
            lambda app: app.studio.export_log(app.session),
        ),
        _command("save", "Ctrl+S", "Save", "Save the run", lambda app: app.save()),
        _command(
            "open", "Ctrl+O", "Open", "Open a run or a scenario", lambda app: app.show("open")
        ),
        _command("restore", "Ctrl+R", "Restore", "Restore the last run", lambda app: app.restore()),
        _command("theme", "L", "Theme", "Light or dark theme", lambda app: app.toggle_theme()),
        _command("help", "? F1", "Help", "Keys and guided tours", lambda app: app.show("help")),
        _command("escape", "Esc", "Close", "Close, cancel or leave", lambda app: app.escape()),
        _command("quit", "Ctrl+Q", "Quit", "Quit", lambda app: app.quit()),
    ],
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
BY_KEY = {key: command for command in COMMANDS.values() for key in command.keys}
_ARROWS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}


def key_label(key: str) -> str:
    parts = [_ARROWS.get(part, part) for part in key.split("+")]
    return "+".join(
        "Cmd" if part == "Ctrl" and sys.platform == "darwin" else part for part in parts
    )


def command_button(name: str, label: str | None = None, active: bool = False) -> Button:
    command = COMMANDS[name]
    key = key_label(command.keys[0])
    return Button(label or command.label, key, f"{command.help} ({key})", name, active=active)
