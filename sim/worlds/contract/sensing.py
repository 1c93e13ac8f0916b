"""Decides where each of a world's senses is packed, and which senses each view sees."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.compiling.primitives import NONE, Names, signed
from sim.engine import senses as plans
from sim.engine.layout import FULL_VIEW, MAX_TASKS, OWN_VIEW, SELF_VIEW, SENSE_WORDS, WORLD_VIEWS
from sim.support.errors import UserError, known_name
from sim.worlds.contract.declarations import VIEWS, Sense, SenseKey, Task, TooManyError
from sim.worlds.contract.maps import Map

_NARROW_SIDE = 128  # on maps up to this size, eight agents' cells fit in a key's two words


def cell_senses(layout: Map, prefix: str, **options: Any) -> tuple[Sense, Sense]:
    """Return the senses of a cell's column and row, in the order of their places in a key."""
    packing = (8 if max(layout.height, layout.width) <= _NARROW_SIDE else 10), 1
    return (
        Sense(f"{prefix}column", 0, layout.width - 1, packing=packing, **options),
        Sense(f"{prefix}row", 0, layout.height - 1, packing=packing, **options),
    )


class Sensing:
    """A world's senses and views, with the plans that sim.engine.senses reads."""

    def __init__(self, layout: Map, declared: Sequence[Sense], tasks: Sequence[Task]) -> None:
        listed = [*cell_senses(layout, "", view="own"), *declared]
        listed.sort(key=lambda sense: VIEWS.index(sense.view))
        self.senses = {each.key: each for each in listed}
        if len(self.senses) < len(listed):
            raise UserError("two senses have one name and index. Every world has row and column.")
        self.names = Names(dict.fromkeys(each.name for each in listed))
        # The rows for undeclared indexes keep an empty range, from 1 to 0.
        self.sense_plan = np.zeros((len(self.names) * plans.MAX_COPIES, plans.HIGH + 1), np.int64)
        self.sense_plan[:, plans.LOW] = 1
        self._pack(listed)
        self.blank_words = np.zeros(SENSE_WORDS, np.int64)  # with every sense at 0
        word, shift, _, bias = self.sense_plan.T[: plans.LOW]
        np.bitwise_or.at(self.blank_words, word, bias << shift)
        if len(tasks) > MAX_TASKS:
            raise TooManyError(f"it has {len(tasks)} tasks. The limit is {MAX_TASKS}.")
        if len({task.name for task in tasks}) < len(tasks):
            raise UserError("two of its tasks have the same name. Rename one.")
        self.views = {number: self._named(task.senses) for number, task in enumerate(tasks)}
        groups = {FULL_VIEW: ["full"], OWN_VIEW: ["own"], SELF_VIEW: ["own", "self"]}
        for view, seen in groups.items():
            self.views[view] = [each.key for each in listed if each.view in seen]
        self.view_plan = np.zeros((WORLD_VIEWS, plans.WORD_COUNT + 1), np.int64)
        for view, keys in self.views.items():
            self._plan_view(view, keys)

    @property
    def has_condition(self) -> bool:
        """Say whether an agent senses anything of its own condition."""
        return self.views[SELF_VIEW] != self.views[OWN_VIEW]

    @property
    def words(self) -> tuple[int, ...]:
        """Return the word that holds the senses of each name, or only NONE if a view has several.

        These are compiled in. So that few maps need another compile, they are all or nothing.
        """
        found = {
            (it.name, it.view, self.sense_plan[self.slot(key), plans.WORD].item())
            for key, it in self.senses.items()
        }
        words = {name: word for name, _, word in found}
        is_simple = len(found) == len(words) and len({it[1:] for it in found}) == len(
            {it[1] for it in found}
        )
        return tuple(words[name] if is_simple else NONE for name in self.names)

    def slot(self, key: SenseKey) -> int:
        """Return a sense's row in `sense_plan`."""
        return self.names.index(key[0]) * plans.MAX_COPIES + key[1]

    def read(self, words: Any, view: int) -> dict[SenseKey, Any]:
        """Unpack a view's senses from an agent's words. Each word may also be an array of words."""
        plan: Any = self.sense_plan.data
        return {key: plans.read_sense(plan, words, self.slot(key)) for key in self.views[view]}

    def packing(self, view: int) -> dict[SenseKey, tuple[int, ...]]:
        """Return where each sense lies in a view's key, as (word, shift, mask, bias)."""
        rows = {key: self.sense_plan[self.slot(key)].tolist() for key in self.views[view]}
        words = sorted({row[plans.WORD] for row in rows.values()})
        return {key: (words.index(row[0]), *row[1 : plans.LOW]) for key, row in rows.items()}

    def packings(self) -> dict[int, dict[SenseKey, tuple[int, ...]]]:
        return {view: self.packing(view) for view in self.views}

    def can_rekey(self, view: int, other: "Sensing", other_view: int) -> bool:
        """Say whether this view's keys can be converted to another view's. Hashed keys cannot."""
        ours, theirs = self.packing(view), other.packing(other_view)
        exact = all(word < 2 for word, *_ in (*ours.values(), *theirs.values()))
        return ours == theirs or (ours.keys() == theirs.keys() and exact)

    def _named(self, wanted: Sequence[str | SenseKey]) -> list[SenseKey]:
        """Return the senses that a task names, or raise if one is not declared."""
        for each in wanted:
            name = each if isinstance(each, str) else each[0]
            spelled_right = known_name("sense", name, self.names) == name
            if not (spelled_right and (isinstance(each, str) or each in self.senses)):
                raise UserError(f"a task names the sense {each!r}, which is not declared so.")
        return [key for key in self.senses if key in wanted or key[0] in wanted]

    def _pack(self, listed: list[Sense]) -> None:
        """Fill `sense_plan`. Each group of senses starts a new word, which keeps keys short."""
        word, shift, group = -1, 0, ""
        for sense in listed:
            span = max(int(sense.high) - int(sense.low), 1)
            bits, bias = sense.packing or (span.bit_length(), -int(sense.low))
            if sense.low + bias < 0 or sense.high + bias >> bits:
                raise UserError(f"the range of {sense.name} does not fit its packing.")
            if sense.view != group or shift + bits > 64:
                word, shift, group = word + 1, 0, sense.view
            if word == SENSE_WORDS:
                raise TooManyError(
                    f"its senses need over {SENSE_WORDS} words of 64 bits. Use fewer."
                )
            row = word, shift, (1 << bits) - 1, bias, sense.low, sense.high
            self.sense_plan[self.slot(sense.key)] = row
            shift += bits

    def _plan_view(self, view: int, keys: list[SenseKey]) -> None:
        masks: dict[int, int] = {}
        for word, shift, mask, *_ in self.sense_plan[[self.slot(key) for key in keys]].tolist():
            masks[word] = masks.get(word, 0) | mask << shift
        pairs = [part for word in sorted(masks) for part in (word, signed(masks[word]))]
        self.view_plan[view, : len(pairs)], self.view_plan[view, -1] = pairs, len(masks)
