"""A scene can ask a question, set a task and make claims. The run decides each of them."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from render.video.conditions import RunCondition, read_condition
from sim.history.timeline import LONGEST_CAPTION
from sim.support.errors import UserError, quoted, within
from sim.support.files import text_entry
from sim.support.settings import Setting

KEYS = "ask", "options", "reveal", "task", "goal", "steer", "claim"
MOST_OPTIONS = 4
_LONGEST = {"ask": 140, "task": 110, "option": 48}  # characters that fit beside the boards
_MOST_CLAIMS = 20
_NEEDS = {"ask": "options", "options": "ask", "reveal": "ask"}
_NEEDS |= {"task": "goal", "goal": "task", "steer": "task"}
_EXAMPLES = {
    "ask": '"Who delivers more?"',
    "options": '{ Left = "left.mean > right.mean", Right = "otherwise" }',
    "task": '"Deliver 8 pieces."',
    "goal": '"mean >= 8"',
}


@dataclass(frozen=True)
class Quiz:
    ask: str = ""
    options: tuple[tuple[str, RunCondition], ...] = ()
    reveal: str = ""  # the caption once the run has answered
    task: str = ""
    goal: RunCondition | None = None
    steer: bool = False  # The task is a game against the learner.
    claims: tuple[RunCondition, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for label, _ in self.options)

    def conditions(self) -> Iterator[tuple[str, RunCondition]]:
        """Yield each condition, after the key that holds it."""
        yield from ((f"options: {quoted(label)}", each) for label, each in self.options)
        yield from [("goal", self.goal)] if self.goal else []
        yield from (("claim", each) for each in self.claims)

    def to_table(self) -> dict[str, Any]:
        table = {
            **{name: getattr(self, name) for name in ("ask", "reveal", "task", "steer")},
            "goal": self.goal and self.goal.text,
            "claim": [each.text for each in self.claims],
            "options": {label: each.text for label, each in self.options},
        }
        return {name: value for name, value in table.items() if value}


def caption_entry(entries: Mapping[str, Any], name: str) -> str:
    words, most = text_entry(entries, name, "").strip(), _LONGEST.get(name, LONGEST_CAPTION)
    if len(words) > most:
        raise UserError(f"{name} has {len(words):,} characters. The limit is {most}.")
    return "\n".join(line.strip() for line in words.splitlines())


def read_quiz(entries: Mapping[str, Any], fields: Container[str]) -> Quiz:
    """Read the quiz of a scene, which can have these `fields`."""
    ask, reveal, task = (caption_entry(entries, name) for name in ("ask", "reveal", "task"))
    given = {*entries} - {name for name, words in (("ask", ask), ("task", task)) if not words}
    if ask and task:
        raise UserError("ask and task cannot share a scene. Give each its own.")
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise UserError(f"{name} needs {needed}. Add {needed} = {_EXAMPLES[needed]}.")
    with within("options"):
        try:
            options = _read_options(entries["options"]) if ask else ()
        except UserError:
            _check_for_strays(entries["options"], fields)
            raise
    with within("goal"):
        goal = _measuring(entries["goal"]) if task else None
    with within("claim"):
        claims = entries.get("claim", [])
        claims = claims if isinstance(claims, list) else [claims]
        if len(claims) > _MOST_CLAIMS:
            raise UserError(f"a scene can make {_MOST_CLAIMS}. Move the others to another scene.")
        claims = tuple(map(_measuring, claims))
    steer = bool(Setting("steer", "", False).parse(entries.get("steer", False)))
    return Quiz(ask, options, reveal, task, goal, steer, claims)


def _measuring(given: object) -> RunCondition:
    condition = read_condition(given)
    if not condition.names:
        raise UserError('only the last option can be "otherwise". Name a figure: "mean > 8".')
    return condition


def _check_for_strays(table: object, fields: Container[str]) -> None:
    """Raise if a scene's field stands after its options, where TOML takes it for one of them."""
    for name in table if isinstance(table, Mapping) else ():
        if name in fields:
            raise UserError(f"{name} was taken for an option. Move it above [scene.options].")


def _read_options(table: object) -> tuple[tuple[str, RunCondition], ...]:
    if not isinstance(table, Mapping) or not 2 <= len(table) <= MOST_OPTIONS:
        example = _EXAMPLES["options"]
        raise UserError(f"give 2 to {MOST_OPTIONS}, each with its condition, as in {example}.")
    options = []
    for number, (label, given) in enumerate(table.items(), 1):
        with within(quoted(label)):
            words = " ".join(caption_entry({"option": label}, "option").split())
            if not words:
                raise UserError("an option needs some words. Put them before the = sign.")
            options.append((words, (read_condition if number == len(table) else _measuring)(given)))
    return tuple(options)
