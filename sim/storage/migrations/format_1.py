"""Reads a saved run of format 1. The constants here describe that format, so they never change.

Format 1 had one board, one log of edits and no captions. It had one kind of record for all worlds
and learners, numbered cells and views in another way, and knew each table by a number.
"""

import hashlib
from ast import literal_eval
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX, signed
from sim.engine import grid, layout
from sim.engine.layout import NONE
from sim.plugins.loading import Loaded
from sim.plugins.modules import fingerprint
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import ChangeSetting
from sim.running.table_keys import view_names
from sim.scenarios.scenario import Scenario
from sim.storage.compatibility import ENGINE
from sim.storage.manifest import Manifest
from sim.storage.stored_state import Columns, StoredState
from sim.support.errors import UserError

# Built-in settings have taken these names since, so users had to rename their own settings.
_TAKEN_NAMES = {"slip", "step_reward", "random_starts", "regrow", "own_condition", "stranding_ends"}
Fields = dict[str, Any]

_BUILT_IN = ("q", "sociality", "symbiotic", "team")
_FIRST_PYTHON_LEARNER = 64
_VIEWS, _FULL_VIEW, _OWN_VIEW, _FIRST_SIDE_VIEW = 11, 9, 10, 11
_TRASH, _OCCUPIED = 2, 16
_PICKED_UP, _CLAIMED = 1 << 4, 1 << 9
# The events with lower bits than these have kept their bits.
_MOVED_EVENTS = {_CLAIMED: 1 << 1, 1 << 10: layout.AIM_CHANGED, 1 << 11: layout.EXPLORED}
_ROW = np.dtype("<i8, (2,)<i8, (5,)<f8, <i8, (5,)<i8")
_ROW.names = "table", "key", "values", "visits", "written"
_WORLD_CONTENT = "stream step episode episode_step over free_goals"
_AGENT_CONTENT = "stream learner steered cell heading energy held goal delivered"
_WORLD_SETTINGS = {
    "goals": "max_steps goal_reward",
    "garbage": "max_steps energy forward_cost turn_cost wait_cost charge_rate low_energy "
    "high_energy capacity pickup_reward delivery_reward charge_reward",
}
# These fields of a learner were kept in the agent's record: {name today: name in format 1}.
_TRACES = {
    "sociality": {"old_w": "w", "old_omega": "omega", "old_theta": "theta"},
    "team": {"old_trial": "trial"},
}


def upgrade_manifest(old: dict[str, Any]) -> dict[str, Any]:
    """Return the same run in the shape of format 2. Its `format` and states stay as they are."""

    def last_of(count: int) -> int | None:
        return count - 1 if count else None

    marks = [{"step": step, "caption": ""} for step in old["bookmarks"]]
    branch = {"last_edit": last_of(len(old["edits"])), "end": old["end"], "bookmarks": marks}
    checkpoints = []
    for each in old["checkpoints"]:
        state = each["state"] | {"digest": each["digest"]}
        checkpoints.append({"last_edit": last_of(each["applied"]), "state": state})
    return old | {
        "edits": [each | {"after": last_of(number)} for number, each in enumerate(old["edits"])],
        "rules": {ENGINE: old["rules"]},
        "boards": [branch | {"present": old["present"]}],
        "current": 0,
        "parting": None,
        "branches": [],
        "origins": 1,
        "checkpoints": checkpoints,
    }


def upgrade_code(manifest: Manifest, loaded: Iterable[AnyPlugin]) -> None:
    """Update the manifest's description of each user's class, so that today's class matches it.

    Two changes that users had to make are accepted: renaming a setting whose name was taken, and
    turning whole numbers in a learner's memory into floats.
    """
    for plugin in loaded:
        saved, keeps = manifest.scenario["code"][plugin.name], plugin.identity()["keeps"]
        # Format 1 hashed only the class's own file, without the modules that the file imports.
        if isinstance(plugin, Loaded) and saved["sha256"] == fingerprint(plugin.sources[:1]):
            saved["sha256"] = plugin.fingerprint
        *old_names, saved["memory"] = saved["keeps"].split("; ")
        *new_names, memory = keeps.split("; ")
        renamed = {old: new for old, new in zip(old_names, new_names, strict=False) if old != new}
        same_memory = _as_floats(saved["memory"]) == _as_floats(memory)
        if same_memory and len(old_names) == len(new_names) and renamed.keys() <= _TAKEN_NAMES:
            saved["keeps"] = keeps
            for old, new in renamed.items():
                _rename_setting(manifest, old, new)


def _as_floats(memory: str) -> str:
    return memory.replace("'<i8'", "'<f8'")


def _rename_setting(manifest: Manifest, old: str, new: str) -> None:
    for settings in manifest.scenario["settings"], *manifest.scenario["agents"].values():
        if old in settings:
            settings[new] = settings.pop(old)
    for stored in manifest.edits:
        if isinstance(stored.edit, ChangeSetting) and stored.edit.name == old:
            stored.edit = replace(stored.edit, name=new)


# Reading a checkpoint


def read_checkpoint(
    scenario: Scenario, code: Fields, state: Fields, read: Callable[[str], bytes | None]
) -> StoredState:
    """Return the checkpoint as today's format would have stored it."""
    count, own_learners = len(scenario.agents), [each.name for each in scenario.loaded]
    names = dict(enumerate(_BUILT_IN)) | dict(enumerate(own_learners, _FIRST_PYTHON_LEARNER))
    rows = np.frombuffer(read("rows") or b"", _ROW)
    memory = _memory(scenario, code, read("memory") or b"")
    if _digest(scenario, state, names, memory, rows) != state["digest"]:
        raise UserError("its state does not match its digest")
    agents = state["agents"]
    parts: dict[str, Columns] = {
        "world": _columns([_world(scenario, state)]),
        "agents": _columns([_agent(scenario, each, state["world"]["over"]) for each in agents]),
        "turns": _columns([_turn(scenario, each, list(names)) for each in agents]),
        "terrain": {"content": _terrain(scenario, state["trash"])},
        "rows": {name: rows[name] for name in ("key", "visits")}
        | {name: rows[name][:, : scenario.world.action_count] for name in ("values", "written")},
    }
    for number, name in names.items():
        minds = [each[name] for each in state["minds"]]
        parts[f"minds/{name}"] = _columns([_learner_state(scenario, name, each) for each in minds])
        if name in _BUILT_IN:
            pairs = zip(minds, agents, strict=True)
            own_fields = _columns([_learner_fields(name, *pair, number) for pair in pairs])
        else:
            own_fields = {field: memory[name][field] for field in memory[name].dtype.names or ()}
        parts[f"learners/{name}"] = own_fields
    for name, width in ("curve", 1 + 3 * count), ("recent", 1 + (3 + count) * count):
        table = np.frombuffer(read(name) or b"", "<f8").reshape(-1, width)
        score, delivered, stranded, earned = np.split(table[:, 1:], np.arange(1, 4) * count, axis=1)
        parts[name] = {"steps": table[:, 0], "score": score, "tally_delivered": delivered}
        parts[name] |= {"tally_stranded": stranded, "earned": earned.reshape(len(table), -1, count)}
    entry = {"learners": list(names.values()), "strategies": [], "plain": own_learners}
    return StoredState(entry | {"tables": _tables(scenario, rows, names)}, parts.get)


def _columns(records: list[Fields]) -> Columns:
    return {name: np.array([each[name] for each in records]) for name in records[0]}


def _cell(old: int) -> int:
    return grid.cell_at((old >> 8) - 1, (old & 255) - 1)


def _view(old: int) -> int:
    moved = {_FULL_VIEW: layout.FULL_VIEW, _OWN_VIEW: layout.OWN_VIEW}
    side = old - _FIRST_SIDE_VIEW
    return layout.FIRST_SIDE_VIEW + side if side >= 0 else moved.get(old, old)


def _padded(given: Any, *shape: int) -> Any:
    values = np.asarray(given)
    return np.pad(values, [(0, size - had) for size, had in zip(shape, values.shape, strict=True)])


def _world(scenario: Scenario, state: Fields) -> Fields:
    old, picked = state["world"], any(each["events"] & _PICKED_UP for each in state["agents"])
    settings = {SETTING_PREFIX + name: old[name] for name in scenario.world_settings if name in old}
    changed = {
        "stream": signed(old["stream"]),
        "moves": signed(old["moves"]),
        "taken_goals": (1 << scenario.world.goal_count) - 1 - old["free_goals"],
        "cost_known": old["cost"] != NONE,
        "saw_no_trash": not (picked or any(state["trash"])),
    }
    return {**old, **settings, **changed}


def _agent(scenario: Scenario, old: Fields, over: bool) -> Fields:
    had, garbage = old["events"], scenario.world_name == "garbage"
    events = had & (_CLAIMED - 1)
    for old_bit, new_bit in _MOVED_EVENTS.items():
        if had & old_bit:
            events |= new_bit
    tallies = [float(old["delivered"]), float(old["stranded"] and over)] if garbage else [0.0]
    kept = {name: old[name] for name in old.keys() - {"stream"}}
    cells = {name: _cell(old[name]) for name in ("cell", "cell_before")}
    return kept | cells | {"events": events, "tallies": _padded(tallies, layout.MAX_TALLIES)}


def _turn(scenario: Scenario, old: Fields, numbers: list[int]) -> Fields:
    tables, chooser = range(old["table_count"])[: layout.MAX_TABLES], old["chooser"]
    pooled = chooser == _BUILT_IN.index("team") and old["pooled"]
    aimed = chooser in (_BUILT_IN.index("sociality"), _BUILT_IN.index("team")) and not pooled
    views = [_view((old["first_view"] + table) % _VIEWS) for table in tables]
    words, updates = np.zeros(layout.SENSE_WORDS, np.int64), np.zeros((layout.MAX_TABLES, 8))
    for table, view in enumerate(views):
        view_words = scenario.world.plan.sensing.view_plan[view, :4:2]
        for word, part in zip(view_words, old["saw"][table], strict=True):
            words[word] |= part
        names = "own_reward", "mixed_reward", "next_value", "target"
        shared = [old[name][0 if pooled else table] for name in names]
        rate = old["rates"][table] if chooser >= _FIRST_PYTHON_LEARNER else old["alpha"]
        before = old["old_value"][table] if pooled else old["values"][table][old["action"]]
        estimate = old["estimate"] if pooled else before
        updates[table] = *shared, rate, before, estimate, old["new_value"][table]
    sizes = np.abs(updates[:, layout.NEW_VALUE] - updates[:, layout.OLD_VALUE])
    changes = [sizes[table] for table in tables if old["updated"] >> table & 1]
    same = "steered table_count allowed epsilon manner table best_action gamma updated ended"
    same += " weights counted"
    return {name: old[name] for name in same.split()} | {
        "stream": signed(old["stream"]),
        "learner": numbers.index(old["learner"]),
        "chooser": NONE if chooser == NONE else numbers.index(chooser),
        "views": sum(view << table * layout.VIEW_BITS for table, view in enumerate(views)),
        "aim": old["table"] if aimed else NONE,
        "combined": pooled,
        "estimated": old["updated"] if pooled else 0,
        "largest_change": max(changes, default=0.0),
        "words": words,
        "updates": updates,
        "values": _padded(old["values"], layout.MAX_TABLES + 1, layout.MAX_ACTIONS),
    }


def _learner_state(scenario: Scenario, learner: str, old: Fields) -> Fields:
    aims = "aim" in old and old["last_step"] and not old.get("pooling")
    found = {name: old[name] for name in ("weights", "episodes", "last_step")}
    found |= {SETTING_PREFIX + name.removesuffix("_choice"): value for name, value in old.items()}
    if learner not in _BUILT_IN:
        for slot, setting in enumerate(scenario.learners[learner].code.settings):
            value = old[f"own_{slot}"]
            found[SETTING_PREFIX + setting.name] = value if setting.kind is float else int(value)
    return found | {"aim": old["aim"] if aims else NONE}


def _learner_fields(learner: str, mind: Fields, agent: Fields, number: int) -> Fields:
    if learner not in _TRACES:
        return {}
    trace = agent | {new: agent[old] for new, old in _TRACES[learner].items()}
    trace |= {"had_record": agent["old_record"] != NONE}
    if agent["chooser"] != number:
        trace |= {"w_updated": NONE, "late_step": 0}
    return {name: value for name, value in (trace | mind).items() if name != "stream"}


def _terrain(scenario: Scenario, lying: list[bool]) -> Any:
    contents = scenario.world.contents.copy()
    for cell, there in zip(scenario.map.find("*"), lying, strict=True):
        if not there:
            contents[cell] = 0
    return contents


def _tables(scenario: Scenario, rows: Any, names: Mapping[int, str]) -> list[Fields]:
    tables = []
    for number, count in zip(*np.unique(rows["table"], return_counts=True), strict=True):
        learner = names[int(number >> 7)]
        view = view_names(scenario.world, scenario.learners[learner].code)[_view(int(number & 15))]
        agent = int(number >> 4 & 7)
        tables.append({"learner": learner, "agent": agent, "view": view, "rows": int(count)})
    return tables


def _memory(scenario: Scenario, code: Fields, data: bytes) -> dict[str, Any]:
    """Return the named arrays of each user's learner, with a row for each agent."""
    if not scenario.loaded:
        return {}
    agents, learners, found = len(scenario.agents), len(scenario.loaded), {}
    block = np.frombuffer(data, np.uint8).reshape(agents, learners, len(data) // agents // learners)
    for place, learner in enumerate(scenario.loaded):
        kind = np.dtype(literal_eval(code[learner.name]["memory"]))
        found[learner.name] = np.ndarray(agents, kind, block[:, place, : kind.itemsize].tobytes())
    return found


def _digest(
    scenario: Scenario, state: Fields, names: Mapping[int, str], memory: Fields, rows: Any
) -> str:
    """Return the hash that format 1 kept of a checkpoint's content."""
    result = hashlib.sha256(f"{scenario.world_name}\n{scenario.map}".encode())

    def add(value: Any, kind: Any = None) -> None:
        result.update(np.asarray(value, kind).tobytes())

    world, agents = state["world"], state["agents"]
    for name in f"{_WORLD_CONTENT} {_WORLD_SETTINGS[scenario.world_name]}".split():
        value = world[name] if name in world else scenario.value(name)
        add(value, "<u8" if name == "stream" else None)
    for name in _AGENT_CONTENT.split():
        add([each[name] for each in agents], "<u8" if name == "stream" else "<i8")
    occupied = {grid.position(_cell(each["cell"])) for each in agents}
    for cell, there in zip(scenario.map.find("*"), state["trash"], strict=True):
        add((_TRASH if there else 0) | (_OCCUPIED if cell in occupied else 0), np.uint8)
    for index, minds in enumerate(state["minds"]):
        for number, name in names.items():
            if minds[name]["last_step"] or agents[index]["learner"] == number:
                add([index, number], "<i8")
                for field, value in minds[name].items():
                    add(value, np.int8 if field == "trail_follows" else None)
                if name in memory:
                    add(memory[name][index : index + 1])
    for name in "table", "key", "values":
        add(rows[name])
    return result.hexdigest()
