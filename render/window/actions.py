"""These tables say what each command in render/commands.py does in the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from assets import built_in
from render.commands import LEARNER_NUMBERS, offered
from render.dialogs.base import Dialog
from render.dialogs.branches import BranchesDialog
from render.dialogs.breakpoints import BreakpointsDialog
from render.dialogs.caption import CaptionDialog
from render.dialogs.find import Choice, FindDialog
from render.dialogs.gallery import GalleryDialog
from render.dialogs.help import HelpDialog
from render.dialogs.open import OpenDialog
from render.dialogs.output import FRAMING_WORDS, OutputDialog
from render.dialogs.weights import WeightsDialog
from render.drawing.theme import THEMES
from render.session import (
    boards,
    changes,
    inquiry,
    navigation,
    playback,
    showcase,
    touching,
    view_commands,
)
from render.session.session import Session
from render.session.view import PAGES, WINDOW_LAYOUTS
from render.video.draft import Draft
from render.video.storyboard import load_storyboard
from render.window.app import App
from sim.history.set_ups import strategy_word
from sim.inspection.episodes import KINDS
from sim.scenarios.reading import built_in_scenarios, load_scenario

_NOTCHES = {"larger": 1, "smaller": -1, "usual-size": 0}
# These can be done during a tour, in the editor, or under a dialog.
_ANY_TIME = ("quit", "escape", "theme", "record", "picture", "fullscreen", *_NOTCHES)


def perform(app: App, name: str) -> None:
    if app.dialog and name not in _ANY_TIME:
        dialog, app.dialog = app.dialog, None
        if dialog.command == name:
            return
    if (tour := app.tour) and name not in (*_ANY_TIME, *_ON_A_FILM):
        if name == "play":
            app.toggle_tour(tour)
        if name == "play" or not tour.aside:
            return
        tour.open_up()
    if name in _ANY_TIME or not app.editor:
        if app.session.notice and app.session.notice.command == name:
            app.session.notice = None
        app.guide.note_command(name)
        if name in _DIALOGS:
            app.dialog = _DIALOGS[name](app)
        elif name in _ON_A_FILM:
            app.with_draft(partial(_ON_A_FILM[name], app))
        elif name in _ON_THE_APP:
            _ON_THE_APP[name](app)
        else:
            _ON_THE_SESSION[name](app.session)


def _escape(app: App) -> None:
    """Close the topmost thing."""
    if app.dialog:
        app.dialog = None
    elif app.tour:
        app.end_tour()
    elif app.editor:
        app.editor = None
    elif app.studio.export:
        app.studio.cancel_export()
    else:
        playback.escape(app.session)


def _undo(app: App) -> None:
    """Undo an edit or, if the run has none, bring back the run that it replaced."""
    if app.films.undo_clearing(app.session.run):
        app.session.say("Your edits of the film's scenes are back.")
    elif app.runs.replaced_in_this_world and not app.session.timeline.next_undo:
        app.restore()
    else:
        navigation.undo(app.session)


def _new_run(app: App, seeds_on: int) -> None:
    app.begin(app.runs.successor(seeds_on), app.session.player.playing)


def _compare(app: App, boards_for: Callable[[Session], None]) -> None:
    if app.session.timeline.start:  # as after a reload, so its history can hold no other seed
        _new_run(app, 0)
    boards_for(app.session)


def _toggle_theme(app: App) -> None:
    theme = next(each for each in THEMES.values() if each is not app.session.view.theme)
    app.session.view.theme = app.runs.current.view.theme = theme


def _scale_text(app: App, notches: int) -> None:
    view_commands.scale_text(app.session, notches)
    app.runs.current.view.text_scale = app.session.view.text_scale


def _next_strategy(session: Session, direction: int) -> None:
    showcase.choose_strategy(session, changes.next_strategy(session, direction))


def _findable(app: App) -> list[Choice]:
    """Return every command, and then each strategy, scenario and tour by its name."""
    session = app.session
    learners = [each.title for each in session.simulation.learners.values()]
    choices = [
        Choice(
            words,
            f"{command.label} {group} {command.synonyms}",
            partial(perform, app, command.name),
            command.keys,
        )
        for group, lines in offered(learners).items()
        for command, words in lines
        if command.name not in ("find", "escape")
    ]
    for name in session.simulation.scenario.strategies:
        choose = partial(showcase.choose_strategy, session, name)
        choices.append(Choice(f"Strategy: {name}", strategy_word(name), choose))
    for name, words in FRAMING_WORDS.items():
        choose = partial(setattr, app.studio, "framing", name)
        choices.append(Choice(f"Record and picture {words}", "clean only", choose))
    for name, scenario in ((each, load_scenario(each)) for each in built_in_scenarios()):
        about = f"world gallery {scenario.description}"
        choices.append(Choice(f"Scenario: {name}", about, partial(app.start, scenario)))
    for tour in map(load_storyboard, built_in("storyboards")):
        about = " ".join(["guided", *(scene.caption or "" for scene in tour.scenes)])
        choices.append(Choice(f"Tour: {tour.title}", about, partial(app.start_tour, tour)))
    return choices


def _open_dialog(app: App) -> Dialog:
    places = {"Saved": app.studio.folder, "Recovered": app.recovery.folder}
    return OpenDialog(places | {"Working folder": Path.cwd()}, app.open)


_DIALOGS: dict[str, Callable[[App], Dialog]] = {
    "help": lambda app: HelpDialog(app.session, app.start_tour),
    "breakpoints": lambda app: BreakpointsDialog(app.session),
    "branches": lambda app: BranchesDialog(app.session),
    "gallery": lambda app: GalleryDialog(app.start, app.runs.worlds.values()),
    "open": _open_dialog,
    "output": lambda app: OutputDialog(app.studio.framing, partial(setattr, app.studio, "framing")),
    "caption": lambda app: CaptionDialog(app.session, app.session.timeline.step),
    "caption-last": lambda app: CaptionDialog(
        app.session, navigation.bookmark_before(app.session, app.session.timeline.step + 1)
    ),
    "find": lambda app: FindDialog(_findable(app)),
    "weights": lambda app: WeightsDialog(app.session),
}
_ON_A_FILM: dict[str, Callable[[App, Draft], object]] = {
    "film": lambda app, draft: app.studio.export_film(app.session, draft.result(), ".mp4"),
    "film-gif": lambda app, draft: app.studio.export_film(app.session, draft.result(), ".gif"),
    "scenes": App.edit_scenes,
    "save-storyboard": lambda app, draft: app.films.save(draft, app.session),
}
_ON_THE_APP: dict[str, Callable[[App], object]] = {
    "world": lambda app: app.show_world(app.runs.next_world()),
    "new": partial(_new_run, seeds_on=1),
    "again": partial(_new_run, seeds_on=0),
    "compare-learners": partial(_compare, boards_for=showcase.compare_learners),
    "compare-strategies": partial(_compare, boards_for=showcase.compare_strategies),
    "reload": App.reload,
    "advice": App.follow_advice,
    "edit": App.edit_map,
    "undo": _undo,
    "record": lambda app: app.studio.toggle_recording(app.session),
    "picture": lambda app: app.studio.ask_for_picture(app.session),
    "export-video": lambda app: app.studio.export_clip(app.session, ".mp4"),
    "export-gif": lambda app: app.studio.export_clip(app.session, ".gif"),
    "export-svg": lambda app: app.studio.export_figure(app.session, ".svg"),
    "export-pdf": lambda app: app.studio.export_figure(app.session, ".pdf"),
    "export-log": lambda app: app.studio.export_log(app.session),
    "save": App.save,
    "restore": App.restore,
    "theme": _toggle_theme,
    **{name: partial(_scale_text, notches=notches) for name, notches in _NOTCHES.items()},
    "fullscreen": lambda app: setattr(app, "fullscreen", not app.fullscreen),
    "escape": _escape,
    "quit": App.quit,
}
_ON_THE_SESSION: dict[str, Callable[[Session], object]] = {
    "play": playback.toggle_play,
    "step": playback.step,
    "back": navigation.step_back,
    "next-episode": navigation.next_episode,
    "previous-episode": navigation.previous_episode,
    "faster": lambda session: session.player.shift_speed(1),
    "slower": lambda session: session.player.shift_speed(-1),
    "train": showcase.train,
    "outcome": playback.toggle_outcome,
    **{f"learner-{n}": partial(showcase.swap_by_number, number=n) for n in LEARNER_NUMBERS},
    "mutualism": lambda session: showcase.choose_strategy(
        session, changes.mutualism_or_not(session)
    ),
    "strategy": partial(_next_strategy, direction=1),
    "previous-strategy": partial(_next_strategy, direction=-1),
    "auto-train": showcase.toggle,
    "typical": showcase.show_typical,
    **{name: partial(view_commands.show_layout, layout=name) for name in WINDOW_LAYOUTS},
    "target": view_commands.cycle_target,
    "forget": changes.forget,
    "control": changes.toggle_control,
    "more-memory": changes.double_memory_limit,
    "redo": partial(navigation.undo, redo=True),
    "touch": touching.toggle,
    "settings": inquiry.show_settings,
    **{name: partial(inquiry.show_page, page=name) for name in PAGES},
    "worst-choice": inquiry.find_worst_choice,
    "episodes": inquiry.ask_for_episodes,
    **{f"{kind}-episode": partial(inquiry.play_episode, kind=kind) for kind in KINDS},
    "overlay": view_commands.cycle_overlay,
    "tab": view_commands.cycle_tab,
    "find-previous": partial(navigation.search, forward=False),
    "find-next": partial(navigation.search, forward=True),
    "fork": boards.toggle_fork,
    "add-board": boards.add,
    "next-board": boards.switch_to_next,
    "band": lambda session: session.seeds.toggle(),
    "bookmark": navigation.toggle_bookmark,
    "to-bookmark": navigation.cycle_bookmarks,
    "start": partial(navigation.seek, step=0),
    "end": lambda session: navigation.seek(session, session.timeline.end),
    "zoom-in": partial(view_commands.zoom_timeline, notches=2),
    "zoom-out": partial(view_commands.zoom_timeline, notches=-2),
    "range-start": partial(view_commands.mark_range, end="range_start"),
    "range-end": partial(view_commands.mark_range, end="range_end"),
}
