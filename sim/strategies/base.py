"""The contract of a strategy: the weights that it starts with, and how it changes them."""

from collections.abc import Sequence
from typing import Any, ClassVar

from sim.compiling.hooks import HookMethod
from sim.compiling.primitives import Names, setting_of
from sim.engine.layout import MAX_AGENTS, MAX_PARTIES, TRACE, setting_fields
from sim.learners.contract.context import Payoffs
from sim.records.fields import Span, field, link, span
from sim.records.record import Sealed, extended
from sim.support.memo import memoized
from sim.support.settings import Setting


class Strategy(Sealed):
    """Extend this class to write a strategy. An agent learns from Σ weight × reward.

    Each agent has an instance, whose declared fields are its memory.
    """

    own_weight: ClassVar[float] = 1.0
    others_weight: ClassVar[float] = 0.0
    settings: ClassVar[Sequence[Setting]] = ()
    """Its own settings, which `adapt` reads with `step.setting`."""
    weight_name: ClassVar[str] = "weight"
    """What the window calls its weight on another agent."""
    names_group: ClassVar[bool] = True
    """Whether its agents in a crowd count as a group of this name. If not, their weights decide."""
    rules_version: ClassVar[int] = 1
    """Increase this whenever the same scenario, seed and edits start to give a different run."""

    # The weights that an edit started it with, and how many agents there were then, or else 0.
    _first_weights: Span[float] = span(0.0, MAX_PARTIES, role=TRACE, low=-1, high=1)
    _first_count: int = field(0, 0, MAX_AGENTS, role=TRACE)

    def __init_subclass__(cls, **options: Any) -> None:
        # `check_class` explains what is wrong with a setting that cannot be a field.
        sound = (each for each in strategy_settings(cls) if _can_be_kept(each))
        super().__init_subclass__(keyed=setting_fields(cls, sound), **options)

    def adapt(self, step: Payoffs) -> None:
        """Change the weights with `step.set_weight`, before the agent learns from a step."""

    def explain_weight(self, other: int, name: str) -> str:
        """Say why the weight on another agent last changed. This method is not compiled.

        `other` is that party's number, and `name` its letter, or in a crowd "the others".
        """
        return ""


def adapts(code: type[Strategy]) -> bool:
    """Say whether a strategy changes its weights during a run."""
    return code.adapt is not Strategy.adapt


def strategy_settings(code: type[Strategy]) -> tuple[Setting, ...]:
    """Return a strategy's settings. An older class may mean something else by that name."""
    declared = code.settings if isinstance(code.settings, tuple | list) else [code.settings]
    return tuple(each for each in declared if isinstance(each, Setting))


def _can_be_kept(setting: Setting) -> bool:
    is_number = setting.default != {} and setting.kind in (bool, int, float)
    return isinstance(setting.name, str) and (is_number or bool(setting.choices))


class _PayoffsWithSettings(Payoffs):
    """What a strategy is given if it has settings. They lie among its own fields."""

    def setting(self, name: str) -> Any:
        return setting_of(self._instance, name)


@memoized
def strategy_hooks(code: type[Strategy]) -> dict[str, HookMethod]:
    base = _PayoffsWithSettings if strategy_settings(code) else Payoffs
    context = extended(base, _instance=link(code), _SENSES=Names(), _FOR_STRATEGY=True)
    return {"adapt": (context, "_adapt")}
