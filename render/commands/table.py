"""The one table of commands feeds the keys, the buttons, the help screen and the docs.

The table only names and describes them. render/window/input/actions.py says what each one does.
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from render.drawing.widgets import Button


class Command(NamedTuple):
    name: str
    keys: tuple[str, ...]  # empty if the command has only a button
    label: str  # on a button
    help: str
    repeats: bool  # while its key is held
    synonyms: str  # more words by which Find finds it


def _command(
    name: str, keys: str, label: str, help: str, also: str = "", *, repeats: bool = False
) -> Command:
    return Command(name, tuple(keys.split()), label, help, repeats, also)


_FIGURE = "figure chart plot graph slide"
_VIDEO = "video movie clip"
LEARNER_NUMBERS = range(1, 10)
_MENUS = "worlds", "learners", "strategies", "speed", "output", "tools"
GROUPS: dict[str, list[Command]] = {
    "Show": [
        _command("watch", "F2 Ctrl+1", "Watch", "Watch: one board and its story"),
        _command("compare", "F3 Ctrl+2", "Compare", "Compare: boards and their seeds"),
        _command("debug", "F4 Ctrl+3", "Debug", "Debug: why an agent acts"),
        _command("compare-learners", "", "Every learner", "Compare every learner"),
        _command(
            "compare-strategies", "", "Selfish against mutualist", "Compare selfish and mutualist"
        ),
        _command("dilemma", "", "Is it a dilemma?", "Is it a dilemma?", "payoff matrix Schelling"),
        _command("typical", "", "Show a typical run", "Play the median seed"),
        _command("fullscreen", "F11 Alt+Enter", "Full screen", "Full screen, or back"),
        _command("larger", "Ctrl+plus", "Larger", "Larger text", "font zoom"),
        _command("smaller", "Ctrl+minus", "Smaller", "Smaller text", "font zoom"),
        _command("usual-size", "Ctrl+0", "Usual size", "Text at its usual size"),
        _command("theme", "L", "Theme", "Light or dark theme", "colour color"),
        _command("tools", "", "Tools", "Tools: fork, stops, save and more"),
        _command("find", "Ctrl+K", "Find", "Find any command by name"),
        _command("help", "? F1", "Help", "The keys"),
    ],
    "Learn": [
        _command("lessons", "Ctrl+L", "Lessons", "List the lessons", "course guided tour"),
        _command("next-scene", "PageDown", "Go on", "A lesson's next scene"),
        _command("previous-scene", "PageUp", "Go back", "Its scene before"),
        _command("answers", "", "My answers", "Save your answers to a lesson"),
        _command("leave-lesson", "Shift+Esc", "Leave", "Leave the lesson"),
    ],
    "Play": [
        _command("play", "Space", "Play", "Play or pause"),
        _command("step", "Right", "Step", "One step on", repeats=True),
        _command("back", "Left", "Back", "One step back", repeats=True),
        _command("next-episode", "Shift+Right", "Next", "One episode on", repeats=True),
        _command("previous-episode", "Shift+Left", "Previous", "One episode back", repeats=True),
        _command("faster", "Up", "Faster", "Faster, up to flat out", repeats=True),
        _command("slower", "Down", "Slower", "Slower", repeats=True),
        _command("speed", "", "Speed", "Choose a speed, or take control"),
        _command("train", "T", "Train", "Train, then go on as before"),
        _command("outcome", "G", "Outcome", "Play the outcome episode"),
        _command("world", "W", "World", "Next world; each keeps its run"),
        _command("worlds", "", "Worlds", "Choose a world or a scenario"),
        _command("gallery", "Shift+W", "Gallery", "The gallery of scenarios"),
        _command("new", "N", "New run", "New run on the next seed"),
        _command("again", "Shift+N", "Again", "New run on the same seed"),
        _command("reload", "F5", "Reload", "Reload your own code"),
    ],
    "Change": [
        *(_command(f"learner-{n}", str(n), "", "Swap to this learner") for n in LEARNER_NUMBERS),
        _command("learners", "", "Learners", "Choose a learner"),
        _command("strategies", "", "Strategy", "Choose a strategy"),
        _command("mutualism", "M", "Mutualism", "Mutualist or selfish"),
        _command("strategy", "S", "Strategy", "Next strategy"),
        _command("previous-strategy", "Shift+S", "Strategy", "Previous strategy"),
        _command("paint", "Shift+M", "Paint", "Paint a strategy on part of a crowd", "brush"),
        _command("weights", "", "Weights", "Set each pair's weight"),
        _command("auto-train", "", "Train on swap", "Train after a swap, or not"),
        _command("target", "Tab", "Agents", "Whom changes apply to"),
        _command("forget", "Backspace", "Forget", "Forget what this learner knows", "reset clear"),
        _command("control", "H", "Take control", "Take control of an agent", "steer drive"),
        _command(
            "touch", "", "Touch", "Touch the world: drop things and walls", "move remove trash"
        ),
        _command("settings", "", "Settings", "Change any setting", "alpha epsilon gamma parameter"),
        _command("edit", "E", "Edit map", "Edit the map", "draw walls"),
        _command("more-memory", "", "Double the limit", "Double the memory limit"),
        _command("advice", "", "Start over with those", "Use the advised settings"),
        _command("undo", "Ctrl+Z", "Undo", "Undo a change"),
        _command("redo", "Ctrl+Y Ctrl+Shift+Z", "Redo", "Redo it"),
        _command("branches", "", "Branches", "List the futures that are kept"),
    ],
    "Question": [
        _command("this-step", "", "This step", "Why did it do that?"),
        _command("right", "", "Was it right?", "Was it right? Belief beside fact"),
        _command("life", "", "Values", "A value's life, and where it came from"),
        _command("habits", "", "Habits", "Its habits: routes and events"),
        _command("tables", "", "Tables", "Browse its tables"),
        _command(
            "worst-choice",
            "",
            "Find its worst choice",
            "Find where belief and fact differ most",
            "mistake stranded why",
        ),
        _command(
            "costliest-choice",
            "",
            "Where it costs others most",
            "Find the choice that costs others most",
            "harm steal strip take selfish why",
        ),
        _command(
            "no-return",
            "",
            "When was it doomed?",
            "Find its point of no return",
            "doomed stranded battery when why",
        ),
        _command("episodes", "", "Range", "Choose the episodes to look at"),
        _command("typical-episode", "", "Typical", "Play a typical recent episode"),
        _command("best-episode", "", "Best", "Play the best recent episode"),
        _command("worst-episode", "", "Worst", "Play the worst recent episode"),
        _command("follow", "Shift+F", "Follow", "Follow the chosen agent", "camera zoom sees"),
        _command("overlay", "O", "Overlay", "Overlay: values, routes, senses"),
        _command("tab", "A", "Tab", "The inspector's next tab"),
        _command(
            "breakpoints", "B", "Stops", "Breakpoints to stop at", "stranded delivered pause until"
        ),
        _command("find-previous", "J", "Find previous", "Back to the last breakpoint"),
        _command("find-next", "Shift+J", "Find next", "On to the next breakpoint"),
        _command("fork", "F", "Fork", "Fork and compare; keep a board"),
        _command("add-board", "", "+", "Add a board to compare"),
        _command("next-board", "X", "Next board", "Switch to the next board"),
        _command("band", "D", "Seeds", "Is this run typical of its seeds?"),
        _command("bookmark", "K", "Bookmark", "Set or clear a bookmark"),
        _command("caption", "", "Caption this step", "Caption this step, with a bookmark"),
        _command("caption-last", "", "Caption it", "Caption the last bookmark"),
        _command("to-bookmark", "Shift+K", "Bookmarks", "Go to the previous bookmark"),
        _command("start", "Home", "Start", "Go to the start"),
        _command("end", "End", "End", "Go to the furthest step"),
        _command("zoom-in", "Z", "Zoom in", "Zoom the timeline in", repeats=True),
        _command("zoom-out", "Shift+Z", "Zoom out", "Zoom it out", repeats=True),
    ],
    "Keep": [
        _command("film", "", "Make the film", "Film this run, as MP4", _VIDEO),
        _command("film-gif", "", "As a GIF", "Film this run, as GIF", _VIDEO),
        _command("scenes", "", "Edit its scenes", "Edit the film's scenes"),
        _command("save-storyboard", "", "Save as a storyboard", "Save the film as a storyboard"),
        _command("output", "", "Film", "Every way to film and export"),
        _command("export-svg", "", "SVG", "Export the curve as SVG", _FIGURE),
        _command("export-pdf", "", "PDF", "Export the curve as PDF", _FIGURE),
        _command("record", "R", "Record", "Start or stop recording", _VIDEO),
        _command("picture", "P", "Picture", "Take a picture", "screenshot image PNG slide"),
        _command("range-start", "I", "In", "Mark a range's start"),
        _command("range-end", "U", "Out", "Mark its end"),
        _command("export-video", "V", "Export range", "Export the range as MP4", _VIDEO),
        _command("export-gif", "Shift+V", "Export GIF", "Export it as GIF"),
        _command("export-log", "C", "Export log", "Export its step log as CSV"),
        _command("save", "Ctrl+S", "Save", "Save the run"),
        _command("open", "Ctrl+O", "Open", "Open a run or a scenario", "load recover"),
        _command("restore", "Ctrl+R", "Restore", "Restore the last run"),
        _command("escape", "Esc", "Close", "Close, cancel or leave"),
        _command("quit", "Ctrl+Q", "Quit", "Quit"),
    ],
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
BY_KEY = {key: command for command in COMMANDS.values() for key in command.keys}
_ARROWS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "plus": "+", "minus": "−"}
_ARROWS |= {"PageDown": "PgDn", "PageUp": "PgUp"}


def offered(learners: Sequence[str]) -> dict[str, list[tuple[Command, str]]]:
    """Return each group's commands with their words, for a run with learners of these titles."""
    swaps = {f"learner-{number}": f"Swap to {title}" for number, title in enumerate(learners, 1)}
    return {
        group: [
            (command, swaps.get(command.name, command.help))
            for command in commands
            if command.name in swaps or not command.name.startswith("learner-")
        ]
        for group, commands in GROUPS.items()
    }


def key_label(key: str) -> str:
    label = "+".join(_ARROWS.get(part, part) for part in key.split("+"))
    return label.replace("Ctrl", "Cmd") if sys.platform == "darwin" else label


def command_button(name: str, label: str | None = None, active: bool = False) -> Button:
    command = COMMANDS[name]
    key = key_label(command.keys[0]) if command.keys else ""
    hint = f"{command.help} ({key})" if key else command.help
    return Button(label or command.label, key, hint, name, active=active, menu=name in _MENUS)
