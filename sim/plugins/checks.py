"""Refuses a class whose declarations are wrong, or which keeps state outside the simulation."""

import random
from collections.abc import Iterable, MutableMapping, MutableSequence, MutableSet
from difflib import get_close_matches
from types import FunctionType
from typing import Any, get_args

import numpy as np

from sim.compiling.reflection import instructions, members, names_in, overrides, users_functions
from sim.engine import layout
from sim.learners.contract.arrays import RandomField
from sim.learners.contract.base import SHARING, TABLE_KINDS, VIEW, Learner
from sim.learners.contract.building import learner_records
from sim.learners.contract.inputs import MOST_RADIUS
from sim.learners.external.encodings import FORMS
from sim.learners.external.policy import Policy
from sim.plugins.built_in import LATER_CLASSES, LEARNERS, STRATEGY_PLUGINS, WORLDS
from sim.plugins.plugin import NOTICES
from sim.records.fields import ArrayField, Field, FloatField, IntField
from sim.records.record import Sealed, fields_of
from sim.strategies.base import Strategy, adapts, strategy_settings
from sim.strategies.weights import WEIGHT, known_strategy
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import LEARNING_SETTINGS, RUN_SETTINGS, Setting
from sim.worlds.contract import declarations
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import FLOOR, WALL
from sim.worlds.contract.mistakes import check_setting
from sim.worlds.contract.operations import Operations

MAX_MEMORY_NUMBERS = 100_000
_MOST_THINGS = 24
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_CHANGEABLE = (MutableMapping, MutableSequence, MutableSet, np.ndarray, *_GENERATORS)
_SHARED_SETTINGS = {each.name: each for each in (*RUN_SETTINGS, *LEARNING_SETTINGS)}
_TAKEN_BY_SCENARIOS = ("learner", "strategy", "seed", VIEW.name, SHARING.name)
# A class may be older than these methods. So one in another form is passed over, and not refused.
_LATER_METHODS = {
    "local_senses": "def local_senses(self)",
    "adapt_to_seat": "def adapt_to_seat(self, agents, tasks)",
    "shared_arrays": "@classmethod def shared_arrays(cls, world, setting)",
    "own_arrays": "@classmethod def own_arrays(cls, world, setting)",
}
_WHERE_STATE_GOES = "Declare it as a field, or in starting_memory or side_tables, which rewind."


def check_class(code: type[Sealed]) -> None:
    """Raise a UserError that says how to mend the class, if something is wrong with it."""
    base = next(each for each in (World, Learner, Strategy) if issubclass(code, each))
    built_in: Any = {World: WORLDS, Learner: LEARNERS, Strategy: STRATEGY_PLUGINS}[base]
    if code.__name__.casefold() in built_in and code.__name__ not in LATER_CLASSES:
        raise UserError(f"a built-in {base.__name__.lower()} has this name. Rename the class.")
    if code.__init__ is not base.__init__:
        raise UserError(f"remove __init__, as only fields can be kept on self. {_WHERE_STATE_GOES}")
    for name, value in members(code).items():
        if isinstance(value, _CHANGEABLE) and name not in vars(base):
            raise UserError(
                f"{name} could change, and would not rewind. {_WHERE_STATE_GOES} "
                "If it is constant, make it a tuple."
            )
        if isinstance(value, Field) and value is not fields_of(code).get(name):
            raise UserError(f"the field {name} must be declared in the body of the class.")
        if isinstance(value, RandomField):
            raise UserError(f"declare the random array {name} in shared_arrays or own_arrays.")
    for each in users_functions(code):
        _check_function(each)
    _notice_unused(code, Policy if issubclass(code, Policy) else base)
    if issubclass(code, World):
        _check_world(code)
    elif issubclass(code, Learner):
        _check_learner(code)
    elif issubclass(code, Strategy):
        _check_strategy(code)


def _check_strategy(code: type[Strategy]) -> None:
    for weight in code.own_weight, code.others_weight:
        WEIGHT.parse(weight)
    if strategy_settings(code):
        _check_settings(code)
        if not adapts(code):
            raise UserError("only adapt can read a strategy's settings. Add it, or remove them.")
        if any(each.scheduled for each in code.settings):
            raise UserError("a strategy's settings cannot be scheduled. Use step.episodes.")


def _notice_unused(code: type[Sealed], base: type[Sealed]) -> None:
    """Warn about a method or attribute that nothing uses, and that looks like a misspelling."""
    read = {name for each in users_functions(code) for name in names_in(each.__code__)}
    ours = {name: callable(each) for name, each in members(base).items() if name[0] != "_"}
    makes_state = getattr(code, "tables", "made") == "made"
    has_tables = getattr(code, "tables", "none") != "none"
    has_a_method = any(
        getattr(code, each) is not getattr(base, each) for each in ours if ours[each]
    )
    for name, value in members(code).items():
        if name in read or isinstance(value, Field):
            continue
        alike = [each for each, is_method in ours.items() if is_method == callable(value)]
        if name == "make_state" and not makes_state and value is not Learner.make_state:
            cure = 'Add tables = "made".'
        elif name == "action_values" and has_tables and value is not Learner.action_values:
            cure = 'Add tables = "none".'
        elif name in _LATER_METHODS and name in ours and _is_misshapen(code, base, name):
            cure = f"Write it as: {_LATER_METHODS[name]}"
        elif name in members(base):
            continue
        elif name in _SHARED_SETTINGS:
            cure = f"Give it in {'setting_defaults' if base is World else 'defaults_in'}."
        elif near := get_close_matches(name, alike, 1, 0.75):
            cure = f"Did you mean {near[0]}?"
        elif callable(value) and base is Learner and not has_a_method:
            cure = "A learner's methods are choose, learn and end_episode."
        else:
            continue
        NOTICES.warning("Nothing uses %s.%s. %s", code.__name__, name, cure)


def _is_misshapen(code: type[Sealed], base: type[Sealed], name: str) -> bool:
    return members(code)[name] is not members(base)[name] and not overrides(code, base, name)


def _check_function(function: FunctionType) -> None:
    """Refuse a function that assigns a global, or draws random numbers from outside the run."""
    name, loaded = function.__name__, None
    for instruction in instructions(function.__code__):
        if instruction.opname == "STORE_GLOBAL":
            raise UserError(f"{name} changes the global {instruction.argval}. {_WHERE_STATE_GOES}")
        if instruction.opname == "LOAD_GLOBAL":
            loaded = function.__globals__.get(instruction.argval)
        else:
            loaded = np.random if loaded is np and instruction.argval == "random" else None
        source = getattr(loaded, "__self__", loaded)
        if source is random or source is np.random or isinstance(source, _GENERATORS):
            raise UserError(
                f"{name} draws random numbers that the run's seed does not govern. "
                "Use uniform(), below() or pick()."
            )


def _check_learner(code: type[Learner]) -> None:
    if members(code)["array_parts"] is not members(Learner)["array_parts"]:
        raise UserError("every learner has an 'array_parts' already. Rename yours.")
    if (tables := known_name("kind of tables", code.tables, TABLE_KINDS)) != code.tables:
        raise UserError(f"write tables = {tables!r}.")
    if issubclass(code, Policy):
        form = known_name("form of observations", code.observations, FORMS)
        if form != code.observations:
            raise UserError(f"write observations = {form!r}.")
        if code.act is Policy.act:
            raise UserError("a policy needs the method act(self, observation, now).")
    if code.tables == "none":
        Setting("least_epsilon", "", 0.0).parse(code.least_epsilon)
    if code.tables == "none" or (issubclass(code, Policy) and code.observations == "local"):
        Setting("view_radius", "", 0, 0, MOST_RADIUS).parse(code.view_radius)
    known_strategy(code.default_strategy)
    _check_list(code, "side_tables", str, layout.MAX_SIDE_TABLES)
    _check_list(code, "required_senses", str)
    _check_list(code, "reported_measures", declarations.Measure)
    for name, start in code.starting_memory.items():
        if not isinstance(name, str) or np.asarray(start).dtype.kind not in "biuf":
            raise UserError(f"starting_memory's {quoted(name)} must be a name for numbers.")
    _check_settings(code)
    kept = fields_of(learner_records(code).memory)
    _check_size(kept.values(), "Use own_arrays, or side_tables for the states that it meets.")
    for measure in code.reported_measures:
        if measure.name not in kept or isinstance(kept[measure.name], ArrayField):
            raise UserError(f"the measure {measure.name!r} must name a number that it keeps.")


def _check_world(code: type[AnyWorld]) -> None:
    for name in members(Operations).keys() | {each for each in vars(World) if each.startswith("_")}:
        if name in members(World) and members(code)[name] is not members(World)[name]:
            raise UserError(f"every world has a {name!r} already. Rename yours.")
    if not (isinstance(code.agent_class, type) and issubclass(code.agent_class, layout.Agent)):
        raise UserError("agent_class must be a class that extends symbiolab.Agent.")
    _check_list(code, "actions", declarations.Action, layout.MAX_ACTIONS)
    _check_list(code, "legend", declarations.Thing, _MOST_THINGS)
    _check_list(code, "events", declarations.Event, layout.MAX_EVENTS)
    _check_list(code, "tallies", declarations.Tally, layout.MAX_TALLIES)
    _check_list(code, "gauges", declarations.Gauge)
    _check_settings(code)
    _check_size([*fields_of(code).values(), *fields_of(code.agent_class).values()], "Use things.")
    can_end_in_a_move = code.may_bump_walls and not code.has_idle_action
    if not code.actions or (code.actions[-1].heading is not None and not can_end_in_a_move):
        raise UserError(
            "the last action must be one that does nothing, such as stay. For it to be a move, "
            "set has_idle_action = False and may_bump_walls = True, as it is always legal."
        )
    if any(each.heading not in (None, 0, 1, 2, 3) for each in code.actions):
        raise UserError("an action's heading is 0 (up), 1 (right), 2 (down) or 3 (left).")
    _check_legend(code)
    _check_measures(code)
    _check_defaults(code)


def _check_legend(code: type[AnyWorld]) -> None:
    marks = "".join([FLOOR, WALL, layout.AGENT_LETTERS, *(each.characters for each in code.legend)])
    fits_a_map = marks == marks.lower() and marks.isprintable() and set(marks).isdisjoint(' \\"')
    if len(set(marks)) < len(marks) or not fits_a_map:
        raise UserError(
            "each thing needs characters of its own: small letters, digits or signs, "
            'but not . # \\ " or a to h.'
        )
    owned = (each for each in code.legend if each.owned)
    if any(len(each.characters) not in (0, layout.MAX_PARTIES) for each in owned):
        raise UserError('an owned thing has no characters, or one for each agent: "12345678".')
    for thing in code.legend:
        if not (isinstance(thing.cluster, int) and thing.cluster >= 1):
            raise UserError(f"the cluster of {thing.name} must be a whole number from 1.")
        for kind, given in (declarations.Shape, thing.shape), (declarations.Colour, thing.colour):
            if given not in get_args(kind):
                allowed = ", ".join(get_args(kind))
                raise UserError(f"{thing.name} cannot be {given!r}. Use one of {allowed}.")


def _check_measures(code: type[AnyWorld]) -> None:
    tallies = [each.name for each in code.tallies]
    for name in code.headline, *(each.per for each in code.tallies if each.per):
        if name not in tallies and (name != code.headline or name not in ("reward", "steps")):
            raise UserError(f"{name!r} is not one of its tallies.")
    for gauge in code.gauges:
        kept = fields_of(code.agent_class)
        if not all(isinstance(kept.get(name), IntField) for name in (gauge.name, gauge.before)):
            raise UserError(f"the gauge {gauge.name} must name two int fields of agent_class.")


def _check_defaults(code: type[AnyWorld]) -> None:
    shared = _SHARED_SETTINGS | {VIEW.name: VIEW}
    for name, value in code.setting_defaults.items():
        if known_name("setting", name, shared) != name:
            raise UserError(f"spell {name!r} in setting_defaults as `symbiolab settings` does.")
        shared[name].parse(value)
    known_name("learner", code.default_learner, LEARNERS)


def _check_list(code: Any, name: str, kind: type, most: int = 64) -> None:
    """Check that a class attribute is a tuple of up to `most` things, with different names."""
    items = getattr(code, name)
    fits = isinstance(items, tuple | list) and len(items) <= most
    if not (fits and all(isinstance(each, kind) for each in items)):
        what = "names" if kind is str else f"{kind.__name__} objects"
        raise UserError(f"{name} must be a tuple of up to {most} {what}.")
    names = [getattr(each, "name", each) for each in items]
    if len(set(names)) < len(names):
        raise UserError(f"two of its {name} have the same name. Rename one.")


def _check_size(fields: Iterable[Field], cure: str) -> None:
    """Refuse fields that hold too many numbers. `cure` is the advice for the user."""
    sizes = (each.words for each in fields if isinstance(each, ArrayField | IntField | FloatField))
    if sum(sizes) > MAX_MEMORY_NUMBERS:
        raise UserError(f"it keeps over {MAX_MEMORY_NUMBERS:,} numbers. {cure}")


def _check_settings(code: Any) -> None:
    _check_list(code, "settings", Setting)
    taken = {*_SHARED_SETTINGS, *_TAKEN_BY_SCENARIOS}
    names = [each.name for each in code.settings]
    for setting in code.settings:
        check_setting(setting)
        if not setting.name.isidentifier() or setting.name.casefold() in taken:
            raise UserError(
                f"the setting name {quoted(setting.name)} is taken, or is not one word. Rename it."
            )
        taken.add(setting.name.casefold())
        if setting.scheduled and f"{setting.name}_decay" not in names:
            raise UserError(f"{setting.name} cannot be scheduled without {setting.name}_decay.")
        if setting.kind not in (bool, int, float) and not setting.choices:
            raise UserError(f"{setting.name} needs a number as its default, or choices.")
        for world in WORLDS:
            setting.parse(setting.default_in(world))
