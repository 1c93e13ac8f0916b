"""An answer sheet holds a student's predictions and attempts, and writes them as plain text."""

import re
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from render.dialogs.lessons import AnswersDialog
from render.session import Session
from render.state.slide import QuestionCard
from render.video.conditions import describe_figures
from render.video.measures import needs_seeds
from render.video.storyboard import Storyboard
from render.window.files.exporter import Exporter
from sim.history.comparison import Comparison
from sim.running.edits import Steer, describe_edit
from sim.support.errors import UserError
from sim.support.files import replacing

_MOST_CHANGES = 20


class Attempt(NamedTuple):
    met: bool
    measured: str
    run: str  # its scenario, seed and length
    changes: tuple[str, ...]


class AnswerSheet:
    def __init__(self, storyboard: Storyboard) -> None:
        self._heading, self._title = storyboard.heading, storyboard.title
        self._quizzes = [scene.quiz for scene in storyboard.scenes]
        self.name = self._notes = ""  # as the student typed them
        self._saved = ""  # the text that was last written
        # All of these go by the scene's number.
        self.latest: dict[int, int] = {}  # the option picked since the question was last asked
        self._predictions: dict[int, int] = {}  # A pick after seeing the answer is not one.
        self._answers: dict[int, QuestionCard] = {}
        self.attempts: dict[int, Attempt] = {}

    @property
    def is_unsaved(self) -> bool:
        has_any = self._predictions or self.attempts or self._notes
        return bool(has_any) and self.to_text() != self._saved

    def dialog(self, exporter: Exporter, run: Comparison) -> AnswersDialog:
        def keep(name: str, notes: str) -> None:
            self.name, self._notes = name, notes

        save = partial(self.save, exporter, run)
        return AnswersDialog(self._heading, self._marks(), (self.name, self._notes), keep, save)

    def save(self, exporter: Exporter, run: Comparison) -> None:
        # A whole class hands these in, so the student's name keeps the files apart.
        name = " ".join(re.findall(r"\w+", f"answers {self._title} {self.name}".replace("'", "")))
        path, self._saved = exporter.new_path(run, ".txt", name), self.to_text()
        exporter.save_later(path, partial(_write, self._saved))

    def predict(self, number: int, option: int) -> None:
        self.latest[number] = option
        if number not in self._answers:
            self._predictions[number] = option

    def note_answer(self, number: int, card: QuestionCard) -> None:
        self._answers[number] = card

    def note_attempt(self, number: int, tried: Session, given: Session) -> None:
        """Hold a task's goal against the student's run. The first success is kept."""
        goal, earlier = self._quizzes[number].goal, self.attempts.get(number)
        simulation, name = tried.simulation, given.simulation.first_scenario.name
        if not goal or (earlier and earlier.met) or simulation.first_scenario.name != name:
            return
        if any(map(needs_seeds, goal.names)):  # Debug would not train them.
            tried.seeds.sampler.want(self, tried.seeds.of_boards)
        if tried.player.job or tried.player.training:
            return
        with suppress(UserError):  # The student may have closed a board that the goal names.
            met, measured = goal.holds(tried), describe_figures(tried, goal)
            if met or "…" not in measured:
                run = f"{name}, seed {simulation.seed}, {simulation.episodes:,} episodes"
                self.attempts[number] = Attempt(met, measured, run, _changes(tried, given))

    def describe_attempt(self, number: int) -> str:
        attempt = self.attempts.get(number)
        return f"{'Done' if attempt.met else 'Not yet'}: {attempt.measured}." if attempt else ""

    def _marks(self) -> list[tuple[str, bool | None]]:
        """Return each question and task with whether it went well, or None if it was skipped."""
        found: list[tuple[str, bool | None]] = []
        for number, quiz in enumerate(self._quizzes):
            if quiz.ask:
                card, picked = self._answers.get(number), self._predictions.get(number)
                found.append(
                    (quiz.ask, picked == card.answer if card and picked is not None else None)
                )
            elif quiz.task:
                attempt = self.attempts.get(number)
                found.append((quiz.task, attempt.met if attempt else None))
        return found

    def to_text(self) -> str:
        lines = [self._heading, f"Name: {self.name}", f"Date: {date.today().isoformat()}"]
        asking = [at for at, quiz in enumerate(self._quizzes) if quiz.ask or quiz.task]
        for count, number in enumerate(asking, 1):
            quiz = self._quizzes[number]
            lines += ["", f"{count}. {' '.join((quiz.ask or quiz.task).split())}"]
            details = self._on_a_question(number) if quiz.ask else self._on_a_task(number)
            lines += [f"   {each}" for each in details]
        return "\n".join([*lines, *(["", f"Notes: {self._notes}"] if self._notes else []), ""])

    def _on_a_question(self, number: int) -> list[str]:
        labels, card = self._quizzes[number].labels, self._answers.get(number)
        picked = self._predictions.get(number)
        lines = [f"My prediction: {'none' if picked is None else labels[picked]}"]
        if not card:
            return [*lines, "The run's answer: not reached"]
        answer = "none of the options" if card.answer is None else labels[card.answer]
        lines += [f"The run's answer: {answer}", f"Measured: {card.measured}"]
        return lines + [f"Boards, from the left: {' | '.join(card.boards)}"] * bool(card.boards)

    def _on_a_task(self, number: int) -> list[str]:
        goal, attempt = self._quizzes[number].goal, self.attempts.get(number)
        outcome = self.describe_attempt(number) or "Not tried, or not finished."
        lines = [f"Goal: {goal and goal.in_words()}", outcome]
        if attempt:
            lines += [f"Run: {attempt.run}", f"Changes: {'; '.join(attempt.changes) or 'none'}"]
        return lines


def _write(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _changes(tried: Session, given: Session) -> tuple[str, ...]:
    """Describe the latest edits that the student has made, other than steering."""
    timeline, had = tried.timeline, set(map(id, given.timeline.log))
    made = (each.edit for each in timeline.log[: timeline.playhead.applied] if id(each) not in had)
    edits = [each for each in made if not isinstance(each, Steer)][-_MOST_CHANGES:]
    return tuple(describe_edit(tried.simulation, each) for each in edits)
