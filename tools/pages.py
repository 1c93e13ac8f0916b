"""`python -m tools.pages` writes the reference pages that list what the source declares."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from typer.main import get_command

from render.commands.table import offered
from render.window.glossary.terms import GLOSSARY
from sim.learners.contract.building import learner_settings
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.scenarios.reading import load_scenario
from sim.support.settings import LEARNING_SETTINGS, RUN_SETTINGS, Setting
from symbiolab.cli import application

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
_NOTE = "<!-- `python -m tools.pages` writes this page from the source. Do not edit it. -->"
_SCENARIOS = {name: load_scenario(name) for name in WORLDS}
_COMMON = 5  # An option that so many commands share is described only once.


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    escaped = ((cell.replace("|", r"\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def glossary() -> Iterator[str]:
    yield "# Glossary"
    yield (
        "These are the terms that symbiolab uses. Rest the pointer on one in the window, and it "
        "gives the same meaning with the numbers of the run on show."
    )
    for title, terms in GLOSSARY.items():
        yield f"## {title}"
        yield "\n".join(f"- **{term.name}**: {term.meaning}" for term in terms)


def keys() -> Iterator[str]:
    yield "# The window's keys and commands"
    yield (
        "This page lists all that [the window](window.md) can do. Ctrl+K finds any of it by name, "
        "including the commands that have no key. On macOS, Cmd stands for Ctrl."
    )
    for title, commands in offered([each.title for each in LEARNERS.values()]).items():
        yield f"## {title}"
        rows = ((", ".join(each.keys), words) for each, words in commands if each.keys)
        yield _table(("key", "command"), rows)
        if others := [f"- {words}" for each, words in commands if not each.keys]:
            yield from ("These have no key:", "\n".join(others))


def _option_row(option: Any) -> tuple[str, str]:
    names = ", ".join([*option.opts, *option.secondary_opts])
    words = [option.help or ""]
    if option.required:
        words.append("It is required.")
    elif option.default and not option.is_flag:
        words.append(f"The default is {str(option.default).removesuffix('.0')}.")
    return f"`{names} {option.metavar}`" if option.metavar else f"`{names}`", " ".join(words)


def commands() -> Iterator[str]:
    group: Any = get_command(application())
    options = {
        name: [_option_row(p) for p in each.params if p.opts[0].startswith("-") and not p.hidden]
        for name, each in group.commands.items()
    }
    uses = Counter(row for rows in options.values() for row in rows)
    common = [row for row, count in uses.items() if count >= _COMMON]
    yield "# The command line"
    yield (
        "This page lists every command with its options, as `symbiolab COMMAND --help` does. With "
        "no command, `symbiolab` opens the window. In a checkout, `python main.py` is the same."
    )
    yield from ("## Common options", _table(("option", "meaning"), common))
    for name, command in group.commands.items():
        arguments = [each for each in command.params if not each.opts[0].startswith("-")]
        yield from (f"## {name}", command.help)
        yield f"```sh\n{' '.join(['symbiolab', name, *(each.metavar for each in arguments)])}\n```"
        rows = [(f"`{each.metavar}`", each.help) for each in arguments]
        rows += [row for row in options[name] if row not in common]
        yield _table(("argument or option", "meaning"), rows)
        names = (row[0].strip("`").split()[0] for row in options[name] if row in common)
        if shared := [f"`{each}`" for each in names]:
            yield f"It also takes these [common options](#common-options): {', '.join(shared)}."


def _default(setting: Setting, learner: str | None = None) -> str:
    """Return a setting's default, and name the worlds if it differs between them."""
    worlds = defaultdict(list)
    for name, scenario in _SCENARIOS.items():
        if scenario.catalog.get(setting.name) == setting:
            worlds[setting.show(scenario.value(setting.name, learner=learner))].append(name)
    if len(worlds) == 1:
        return next(iter(worlds))
    return "; ".join(f"{value} in {', '.join(names)}" for value, names in worlds.items())


def settings() -> Iterator[str]:
    listed: set[tuple[str, str]] = set()

    def section(title: str, members: Iterable[Setting], learner: str | None = None) -> list[str]:
        rows = [
            (f"`{each.name}`", each.help, _default(each, learner), each.allowed)
            for each in members
            if (each.name, each.help) not in listed or _default(each, learner) != _default(each)
        ]
        listed.update((name.strip("`"), words) for name, words, *_ in rows)
        heads = "setting", "meaning", "default", "allowed"
        return [f"## {title}", _table(heads, rows)] if rows else []

    yield "# Settings"
    yield (
        "This page lists every built-in setting. Change one with `--set NAME=VALUE`, in a "
        "[scenario file](scenarios.md#the-file) or in Debug's inspector. `b.NAME` changes it for "
        "agent b alone. `symbiolab settings SCENARIO` gives the values in any scenario, and "
        "[Rules](rules.md) says how each is used."
    )
    first, *_ = _SCENARIOS.values()
    yield from section("Every world", (first.catalog[each.name] for each in RUN_SETTINGS))
    yield from section("Every learner", (first.catalog[each.name] for each in LEARNING_SETTINGS))
    for name, plugin in LEARNERS.items():
        yield from section(f"The learner `{name}`", learner_settings(plugin.code), name)
    shared = (each for each in first.catalog.values() if each.name not in first.world_settings)
    yield from section("Strategies", shared)
    for name, scenario in _SCENARIOS.items():
        yield from section(f"The world `{name}`", scenario.catalog.values())


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{write.__name__}.md": "\n\n".join([_NOTE, *write()]) + "\n"
        for write in (glossary, keys, commands, settings)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
