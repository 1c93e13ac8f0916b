"""Explains the mistake when a user's world declares, passes or returns a wrong kind of value."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from weakref import ref

from sim.compiling.reflection import overrides
from sim.engine.layout import MAX_AGENTS, Agent
from sim.records.fields import Field
from sim.support.errors import UserError
from sim.support.settings import Setting
from sim.worlds.contract import expectations
from sim.worlds.contract.cells import Cells
from sim.worlds.contract.declarations import Measure, Sense, Task, TooManyError
from sim.worlds.contract.expectations import NUMBER, TEXT, TEXTS, WHOLE, Expected, dict_of, list_of
from sim.worlds.contract.operations import Operations

_ATTRIBUTES = {
    **dict.fromkeys(("default_map", "map_description", "curve_title", "cost_name"), TEXT),
    "setting_defaults": dict_of('settings, as in {"max_steps": 50}'),
    **dict.fromkeys(
        ("has_idle_action", "may_bump_walls"),
        Expected("True or False", lambda given: isinstance(given, bool)),
    ),
    "reward_scale": NUMBER,
    "rules_version": WHOLE,
}
_AGENT = expectations.instance_of("an agent itself, such as self.agents[0]", Agent)
_CELL = WHOLE._replace(words="a cell, such as agent.cell or self.cell_at(row, column)")
# What each parameter of the methods of `Cells` and `Operations` takes, by its name.
_ARGUMENTS = {
    **dict.fromkeys(("agent", "causer", "viewer"), _AGENT),
    **dict.fromkeys(("cell", "other", "but"), _CELL),
    **dict.fromkeys(("thing", "event", "tally", "name"), TEXT._replace(words="a name in quotes")),
    **dict.fromkeys(("row", "column", "number", "index", "value"), WHOLE),
    **{
        name: WHOLE._replace(words=f"the {name}'s number, counted from 0")
        for name in ("action", "task", "goal")
    },
    **dict.fromkeys(
        ("payee", "whom"), WHOLE._replace(words="an agent's number, such as agent.index")
    ),
    "which": WHOLE._replace(words="a number, such as agent.index"),
    "heading": WHOLE._replace(words="0 (up), 1 (right), 2 (down) or 3 (left)"),
    "amount": NUMBER,
}
# What each of a world's methods must return.
_NEVER_COMPILED = {
    "senses": list_of("Senses", lambda each: isinstance(each, Sense)),
    "tasks": list_of("Tasks", lambda each: isinstance(each, Task)),
    **dict.fromkeys(
        ("observed", "local_senses"), list_of('senses, as in [("row", 0)]', lambda _: True)
    ),
    "status": dict_of('facts, as in {"energy": 3}'),
    "describe_senses": TEXTS._replace(words="a list of phrases"),
    "describe_episode": TEXT,
    "outcome": dict_of('results, as in {"steps": 4}'),
    "outcome_measures": list_of(
        "Measures, each with a name and a label",
        lambda each: isinstance(each, Measure) and TEXTS.fits(each[:2]),
    ),
    "measure_outcome": dict_of("numbers or None", lambda each: each is None or NUMBER.fits(each)),
}
_ANYTHING = Expected("anything", lambda _: True)
# The results of these are checked only when Python calls them, and not in compiled code.
_RULES = {
    "reset": _ANYTHING,
    "act": _ANYTHING,
    "sense": Expected("nothing, and give each value with set_sense", lambda given: given is None),
    "may_see_change": Expected("True or False", lambda given: given is not None),
    "end_episode": NUMBER._replace(words="the group's cost, or math.nan"),
    "goal_cell": _CELL._replace(words=f"−1 or {_CELL.words}"),
}
_CLASS_METHODS = {
    "map_problems": Expected("a list of sentences", lambda it: it is None or TEXTS.fits(it)),
    "check_map": Expected(
        "nothing, and raise UserError for a bad map", lambda given: given is None or given is True
    ),
}
_RESULTS = _NEVER_COMPILED | _RULES | _CLASS_METHODS


def check_declarations(code: Any, base: type) -> None:
    """Raise if a world's attribute has the wrong type, or a method has the wrong parameters."""
    for name, expected in _ATTRIBUTES.items():
        expected.check(getattr(code, name), f"{name} must be")
    for setting in code.settings if isinstance(code.settings, tuple | list) else ():
        if isinstance(setting, Setting):
            check_setting(setting)
    for name in _methods(code, _RESULTS):
        if not isinstance(inspect.getattr_static(code, name), staticmethod | classmethod):
            _check_method(name, getattr(code, name), getattr(base, name))


def _check_method(name: str, users: Any, inherited: Any) -> None:
    parameters = list(inspect.signature(inherited).parameters)
    try:
        inspect.signature(users).bind(*parameters)
    except TypeError:
        start = f"@classmethod def {name}(cls, " if inspect.ismethod(inherited) else f"def {name}("
        example = f"{start}{', '.join(parameters)})"
        raise UserError(f"{name} must be a method, as in: {example}") from None


def check_setting(setting: Setting) -> None:
    """Raise if a part of a world's or a learner's setting has the wrong type."""
    expectations.check_fields(setting)
    if setting.kind is int and not (setting.low % 1 == setting.high % 1 == 0):
        raise UserError(
            f"{setting.name} has a whole number as its default, so its limits must be whole. "
            "To allow fractions, write the default as in 1.0."
        )


def _methods(code: Any, names: Iterable[str]) -> list[str]:
    """Return the names that are methods we call. A user may reuse the others, as for a field."""
    called = (name for name in names if name != "outcome" or code.judged_by_outcome)
    # A world may be older than `local_senses`, and have something else of that name.
    base = next(each for each in reversed(code.__mro__) if "local_senses" in vars(each))
    called = (name for name in called if name != "local_senses" or overrides(code, base, name))
    return [name for name in called if not isinstance(getattr(code, name), Field)]


def result_of(name: str, method: Any, *arguments: object) -> Any:
    """Call one of a world's methods. If the result is wrong, raise with the method's line."""
    try:
        result = method(*arguments)
    except (TypeError, AttributeError, UserError) as error:
        _blame_an_argument(error)
        raise
    if name not in _RULES:
        result = _plain(result)
    if not _RESULTS[name].fits(result):
        code = getattr(method, "__code__", None)
        place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}: " if code else ""
        _RESULTS[name].check(result, f"{place}{name} must return")
    return result


def checked_methods(code: type) -> dict[str, Callable[..., Any]]:
    """Return a wrapper that checks the result, for each method that is never compiled."""

    def checking(name: str) -> Callable[..., Any]:
        declared = inspect.getattr_static(code, name)
        return lambda world, *given: result_of(name, declared.__get__(world, code), *given)

    return {name: checking(name) for name in _methods(code, _NEVER_COMPILED)}


def check_rules_of(world: Any) -> None:
    """Wrap this instance's rules in checks. The compiler reads the class, so it skips them."""
    code, held = type(world), ref(world)  # a strong reference would delay freeing the state

    def call(name: str, *given: object) -> Any:
        try:
            return result_of(name, getattr(super(code, held()), name), *given)
        except IndexError:
            with explaining_crowd(held()):
                raise

    vars(world).update({name: partial(call, name) for name in _methods(code, _RULES)})


@contextmanager
def explaining_crowd(world: Any) -> Iterator[None]:
    """In a crowd, add the likely cause and its cure to an error that comes of assuming a count."""
    try:
        yield
    except (TooManyError, IndexError) as error:
        if not world.is_crowd:
            raise
        cure = (
            "Keep what each agent has in a field of the agent_class, or make room for "
            f"{MAX_AGENTS}."
            if isinstance(error, IndexError)
            else "Declare a sense or a task for each of self.party_count, not for each agent, "
            "and find an agent's party with self.party_of."
        )
        cause = f"The likely cause is the crowd of {world.agent_count} agents."
        explained = UserError(f"{str(error).rstrip('.')}. {cause} {cure}")
        raise explained.with_traceback(error.__traceback__) from None


def _plain(result: object) -> object:
    """Run a generator to its end, and turn NumPy's numbers into Python's, which can be saved."""
    if isinstance(result, Mapping):
        return {key: it.tolist() if hasattr(it, "tolist") else it for key, it in result.items()}
    return list(result) if isinstance(result, Iterator) else result


def _blame_an_argument(error: Exception) -> None:
    """Name any wrong argument that a rule gave us. Checking only after an error costs no time."""
    try:
        for frame, _ in traceback.walk_tb(error.__traceback__):
            for name in _OPERATIONS.get(frame.f_code, ()):
                demand = f"in {frame.f_code.co_name}, `{name}` must be"
                _ARGUMENTS[name].check(frame.f_locals[name], demand)
    except UserError as blame:
        raise blame.with_traceback(error.__traceback__) from None


_OPERATIONS = {
    method.__code__: [each for each in inspect.signature(method).parameters if each in _ARGUMENTS]
    for name, method in (vars(Cells) | vars(Operations)).items()
    if inspect.isfunction(method) and not name.startswith("_")
}
