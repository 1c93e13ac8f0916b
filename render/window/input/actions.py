"""This file says what each command in render/commands/table.py does in the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from render.commands.showcase import Showcase
from render.commands.table import LEARNER_NUMBERS, offered
from render.dialogs.base import Dialog
from render.dialogs.branches import BranchesDialog
from render.dialogs.breakpoints import BreakpointsDialog
from render.dialogs.commands import Findable, FindDialog
from render.dialogs.film import FRAMING_WORDS, CaptionDialog
from render.dialogs.help import HelpDialog
from render.dialogs.lessons import LessonsDialog
from render.dialogs.opening import GalleryDialog, OpenDialog
from render.dialogs.weights import WeightsDialog
from render.panels.pages.registry import PAGES
from render.session import Session
from render.state.view import STEP, WINDOW_LAYOUTS
from render.video.draft import FilmDraft
from render.video.storyboard import course
from render.window.app import App
from render.window.input.lessons import lesson_takes
from render.window.input.menus import Menus
from sim.history.set_ups import strategy_word
from sim.inspection.questions.habits import KINDS
from sim.scenarios.reading import built_in_scenarios, load_scenario

Actions = dict[str, Callable[[], object]]

_TEXT_NOTCHES = {"larger": 1, "smaller": -1, "usual-size": 0}
# These also work during a lesson, in the editor, and under a dialog.
_ANY_TIME = ("quit", "escape", "theme", "record", "picture", "fullscreen", *_TEXT_NOTCHES)
_AROUND_A_LESSON = ("lessons", "answers", "leave-lesson")


def perform(app: App, name: str) -> None:
    """Carry out a command, unless a dialog, a lesson or the editor is in its way."""
    if app.dialog and name not in _ANY_TIME:
        dialog, app.dialog = app.dialog, None
        if dialog.command == name:  # The key that opens a dialog closes it too.
            return
    if app.lesson and _is_for_the_lesson(app, name) and lesson_takes(app, app.lesson, name):
        return
    if name in _ANY_TIME or not app.editor:
        notices = app.session.notices
        if notices.current and notices.current.command == name:
            notices.clear()
        actions(app)[name]()


def _is_for_the_lesson(app: App, name: str) -> bool:
    if name == "escape":
        return not (app.dialog or app.editor or app.exporter.export)
    return not app.editor and name not in (*_ANY_TIME, *_AROUND_A_LESSON, *_on_a_film(app))


def actions(app: App) -> Actions:
    """Return what each command would do now."""
    return _on_the_run(app.session) | _on_the_app(app) | _on_a_film(app) | _opening_dialogs(app)


def _on_the_run(session: Session) -> Actions:
    run, view, player = session.run, session.view, session.player
    navigator, edits, boards = session.navigator, session.edits, session.boards
    swaps = session.swaps
    showcase, debugger, show_page = session.showcase, session.debugger, session.debugger.show_page
    return {
        **{name: partial(setattr, view, "layout", name) for name in WINDOW_LAYOUTS},
        # Playing and moving through time
        "play": navigator.toggle_play,
        "step": player.step_and_pause,
        "back": navigator.step_back,
        "next-episode": lambda: navigator.seek_episode(run.simulation.episodes + 1),
        "previous-episode": lambda: navigator.seek_episode(run.simulation.episode - 1),
        "start": lambda: navigator.seek(0),
        "end": lambda: navigator.seek(run.timeline.end),
        "faster": lambda: player.shift_speed(1),
        "slower": lambda: player.shift_speed(-1),
        "train": showcase.train,
        "outcome": navigator.toggle_outcome,
        "find-previous": lambda: navigator.search(forward=False),
        "find-next": lambda: navigator.search(forward=True),
        "bookmark": navigator.toggle_bookmark,
        "to-bookmark": navigator.previous_bookmark,
        "zoom-in": lambda: navigator.zoom_timeline(2),
        "zoom-out": lambda: navigator.zoom_timeline(-2),
        "range-start": lambda: setattr(view.timeline, "range_start", run.timeline.step),
        "range-end": lambda: setattr(view.timeline, "range_end", run.timeline.step),
        # Changing the run
        **{f"learner-{number}": partial(swaps.swap, number) for number in LEARNER_NUMBERS},
        "mutualism": swaps.toggle_mutualism,
        "strategy": lambda: swaps.next_strategy(1),
        "previous-strategy": lambda: swaps.next_strategy(-1),
        "paint": session.crowd.toggle_brush,
        "auto-train": showcase.toggle,
        "target": navigator.next_target,
        "forget": edits.forget,
        "control": session.steering.toggle,
        "more-memory": edits.double_memory_limit,
        "touch": session.touch.toggle,
        "redo": lambda: navigator.undo(redo=True),
        # Comparing
        "fork": boards.toggle_fork,
        "add-board": boards.add,
        "next-board": boards.switch_to_next,
        "band": session.seeds.toggle,
        "typical": showcase.show_median,
        # Questioning
        STEP: lambda: show_page(STEP),
        **{name: partial(show_page, name, pause=page.pauses) for name, page in PAGES.items()},
        **{f"{kind}-episode": partial(debugger.play_episode, kind) for kind in KINDS},
        "settings": debugger.show_settings,
        "worst-choice": debugger.find_worst_choice,
        "costliest-choice": debugger.find_costliest_choice,
        "no-return": debugger.find_no_return,
        "episodes": debugger.type_episodes,
        "follow": session.crowd.toggle_following,
        "overlay": navigator.next_overlay,
        "tab": navigator.next_tab,
    }


def _on_the_app(app: App) -> Actions:
    exporter, session = app.exporter, app.session

    def comparing() -> Showcase:
        session.dilemma.close()
        return app.from_the_start().showcase

    return {
        "world": lambda: app.show_world(app.runs.next_world()),
        "new": lambda: app.new_run(seeds_on=1),
        "again": lambda: app.new_run(seeds_on=0),
        "compare-learners": lambda: comparing().compare_learners(),
        "compare-strategies": lambda: comparing().compare_strategies(),
        "dilemma": lambda: app.from_the_start().dilemma.show(),
        "reload": app.reload,
        "advice": app.follow_advice,
        "edit": app.edit_map,
        "undo": app.undo,
        "record": lambda: exporter.toggle_recording(session.run, session.view.theme),
        "picture": lambda: exporter.ask_for_picture(session.run),
        "export-video": lambda: exporter.export_clip(session, ".mp4"),
        "export-gif": lambda: exporter.export_clip(session, ".gif"),
        "export-svg": lambda: exporter.export_figure(session, ".svg"),
        "export-pdf": lambda: exporter.export_figure(session, ".pdf"),
        "export-log": lambda: exporter.export_log(session),
        "save": app.save,
        "restore": app.restore,
        "theme": app.toggle_theme,
        **{name: partial(app.scale_text, notches) for name, notches in _TEXT_NOTCHES.items()},
        "fullscreen": lambda: setattr(app, "fullscreen", not app.fullscreen),
        **dict.fromkeys(("next-scene", "previous-scene"), app.offer_lessons),
        "answers": app.show_answers,
        "leave-lesson": app.end_lesson,
        "escape": app.escape,
        "quit": app.quit,
    }


def _on_a_film(app: App) -> Actions:
    def export(suffix: str, draft: FilmDraft) -> None:
        app.exporter.export_film(app.session.run, draft.result(), suffix, app.runs.sampler)

    uses: dict[str, Callable[[FilmDraft], None]] = {
        "film": partial(export, ".mp4"),
        "film-gif": partial(export, ".gif"),
        "scenes": app.edit_scenes,
        "save-storyboard": lambda draft: app.films.save(draft, app.session.run),
    }
    return {name: partial(app.with_draft, use) for name, use in uses.items()}


def _opening_dialogs(app: App) -> Actions:
    session, exporter = app.session, app.exporter
    run, view, player = session.run, session.view, session.player
    navigator, edits = session.navigator, session.edits
    learners = [each.title for each in run.simulation.learners.values()]
    folders = {"Saved": exporter.folder, "Recovered": app.recovery.folder}

    def caption(step: int) -> Dialog:
        player.halt()
        return CaptionDialog(run.timeline, step)

    dialogs: dict[str, Callable[[], Dialog]] = {
        **Menus(app, partial(perform, app)).openers(),
        "help": lambda: HelpDialog(learners),
        "lessons": lambda: LessonsDialog(app.open_lesson),
        "find": lambda: FindDialog(_findable(app, learners)),
        "gallery": lambda: GalleryDialog(app.start, app.runs.worlds.values()),
        "open": lambda: OpenDialog(folders | {"Working folder": Path.cwd()}, app.open),
        "breakpoints": lambda: BreakpointsDialog(
            player, session.debugger.find_worst_choice, session.view.agent
        ),
        "branches": lambda: BranchesDialog(run, navigator),
        "weights": lambda: WeightsDialog(run, view, edits, session.swaps.choose_strategy),
        "caption": lambda: caption(run.timeline.step),
        "caption-last": lambda: caption(navigator.bookmark_before(run.timeline.step + 1)),
    }

    def show(name: str) -> None:
        app.dialog = dialogs[name]()

    return {name: partial(show, name) for name in dialogs}


def _findable(app: App, learners: list[str]) -> list[Findable]:
    """Return all that Find lists: every command, strategy, framing, scenario and lesson."""
    found = []
    for group, lines in offered(learners).items():
        for each, words in lines:
            if each.name not in ("find", "escape"):
                about = f"{each.label} {group} {each.synonyms}"
                found.append(Findable(words, about, partial(perform, app, each.name), each.keys))
    for name in app.session.simulation.scenario.strategies:
        choose = partial(app.session.swaps.choose_strategy, name)
        found.append(Findable(f"Strategy: {name}", strategy_word(name), choose))
    for name, words in FRAMING_WORDS.items():
        choose = partial(setattr, app.exporter, "framing", name)
        found.append(Findable(f"Record and picture {words}", "clean only", choose))
    for name, scenario in ((each, load_scenario(each)) for each in built_in_scenarios()):
        about = f"world gallery {scenario.description}"
        found.append(Findable(f"Scenario: {name}", about, partial(app.start, scenario)))
    for entry in course():
        start = partial(app.open_lesson, entry.name)
        found.append(Findable(f"Lesson: {entry.title}", f"guided tour {entry.about}", start))
    return found
