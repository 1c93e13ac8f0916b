"""Refuses a user's learner or strategy that would take a crowd's parties for its agents."""

from sim.compiling.reflection import names_in, users_functions
from sim.engine.layout import MAX_PARTIES
from sim.plugins.plugin import AnyPlugin
from sim.support.errors import UserError
from sim.support.memo import memoized

_TAKE_A_PARTY = ("weight_on", "set_weight", "given_to", "received_from")
_KNOW_OF_PARTIES = ("party_count", "own_party", "party_of")


def check_for_crowd(plugin: AnyPlugin) -> None:
    """Raise if a class calls a method that takes a party, and shows no sign of knowing that."""
    if not plugin.built_in and (method := _misused_method(plugin.code)):
        raise UserError(
            f"{plugin.name} cannot work in a crowd, where {method} takes a party: 0 for the agent "
            "itself and 1 for all the others. Loop over step.party_count, or pass "
            f"step.party_of(agent). Or keep to {MAX_PARTIES} agents."
        )


@memoized
def _misused_method(code: type) -> str:
    names = {name for each in users_functions(code) for name in names_in(each.__code__)}
    used = (name for name in _TAKE_A_PARTY if name in names)
    return next(used, "") if names.isdisjoint(_KNOW_OF_PARTIES) else ""
