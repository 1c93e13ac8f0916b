"""Reads and writes lists that give each agent a learner or a strategy, such as `q=8,neural`."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from sim.engine.layout import MAX_AGENTS
from sim.support.errors import UserError, counted, quoted, within
from sim.support.settings import Setting

_COUNT = Setting("a count", "", 0, 0, MAX_AGENTS)


def split_count(item: Any) -> tuple[Any, str]:
    """Split `NAME=COUNT` before its equals sign. The second part is "" if there is no count."""
    if not isinstance(item, str):
        return item, ""
    name, equals, count = item.rpartition("=")
    in_path = ".py" in count.lower()
    return (name, equals + count) if equals and not in_path else (item, "")


def one_each(items: list[Any], agent_count: int) -> list[Any]:
    """Return an item for each agent, given one for all, one for each, or a mix by counts.

    A mix is dealt out in order, from the first agent. One item may lack a count, and gets the rest.
    """
    parts, agents = list(map(split_count, items)), counted(agent_count, "agent")
    if not any(count for _, count in parts):
        if len(items) not in (1, agent_count):
            kind = "names" if isinstance(items[0], str) else "rows"
            counts = f", or counts, as in {items[0]}=8" if agent_count > 8 else ""
            raise UserError(
                f"{len(items)} {kind} do not fit {agents}. "
                f"Give one for all, or one for each{counts}."
            )
        return items * agent_count if len(items) == 1 else items
    counts_given = {}
    for place, (_, count) in enumerate(parts):
        if count:
            with within(quoted(items[place])):
                counts_given[place] = int(_COUNT.parse(count[1:]))
    total, uncounted = sum(counts_given.values()), len(items) - len(counts_given)
    if uncounted > 1:
        raise UserError(f"{uncounted} items have no count, and only one can take the rest.")
    if total > agent_count or (total < agent_count and not uncounted):
        cure = "Lower them" if total > agent_count else "Leave one out, to give that item the rest"
        raise UserError(
            f"the counts add up to {total}, for {agents}. {cure}, or change the population."
        )
    rest = agent_count - total
    return [name for at, (name, _) in enumerate(parts) for _ in range(counts_given.get(at, rest))]


def mix_text(names: Iterable[str]) -> str:
    """Return the shortest mix that gives each agent its name in turn."""
    runs = [(name, len(list(alike))) for name, alike in groupby(names)]
    return runs[0][0] if len(runs) == 1 else ",".join(f"{name}={count}" for name, count in runs)
