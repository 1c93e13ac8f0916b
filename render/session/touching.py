"""These commands change the episode under way, or type over a number. Each is an edit."""

from collections.abc import Callable
from dataclasses import replace

from render.session import changes, navigation
from render.session import view as views
from render.session.prompt import Prompt
from render.session.session import Session
from render.session.study import WEIGHTS, Study
from sim.engine.layout import agent_label
from sim.running.edits import Edit
from sim.running.episode_edits import (
    Move,
    Put,
    Remove,
    SetGauge,
    gauge_range,
    loose_things,
    thing_in,
)
from sim.running.value_edits import VALUE, SetMemory, SetValue
from sim.strategies.weights import WEIGHT
from sim.support.settings import Setting, Value
from sim.worlds.maps import Position


def toggle(session: Session) -> None:
    view = session.view
    view.touching = not (view.touching and view.layout == views.DEBUG)
    view.layout = views.DEBUG
    if view.touching:
        session.halt()
        session.player.settle()


def thing_in_hand(session: Session) -> str:
    """Return what a click puts down, or nothing if the world has no such thing."""
    names = [each.name for each in loose_things(session.simulation.world)]
    return session.view.thing if session.view.thing in names else "".join(names[:1])


def move(session: Session, agent: int, cell: Position, continuing: bool) -> None:
    _touch(session, Move((agent,), cell), continuing)


def put_or_remove(session: Session, cell: Position) -> None:
    simulation = session.simulation
    everyone = tuple(range(len(simulation.agents)))
    if (there := thing_in(simulation.world, cell)) and not there.trace_of:
        _touch(session, Remove(everyone, cell))
    elif thing := thing_in_hand(session):
        _touch(session, Put(everyone, thing, cell))


def slide_gauge(session: Session, agent: int, name: str, share: float, continuing: bool) -> None:
    limits = gauge_range(session.simulation.world, name)
    value = round(limits.low + share * (limits.high - limits.low))
    _touch(session, SetGauge((agent,), name, value), continuing)


def type_gauge(session: Session, agent: int, name: str) -> None:
    def accept(value: Value) -> None:
        _touch(session, SetGauge((agent,), name, int(value)))

    now, limits = (
        session.simulation.agents[agent][name],
        gauge_range(session.simulation.world, name),
    )
    _ask(session, f"{agent_label(agent)}'s {name}", limits, now, accept)


def type_setting(session: Session, setting: Setting) -> None:
    now = session.simulation.value(setting.name, session.view.agent)
    _ask(
        session,
        setting.name.replace("_", " ").capitalize(),
        setting,
        now,
        lambda value: changes.change_setting(session, setting.name, value),
    )


def type_value(session: Session, study: Study, name: str, now: float) -> None:
    def accept(given: Value) -> None:
        simulation, agent, value = session.simulation, study.agent, float(given)
        if study.kept == WEIGHTS:
            changes.set_weight(session, agent, study.place, value, continuing=False)
        elif study.kept:
            learner = simulation.learner(agent).name
            _touch(session, SetMemory((agent,), learner, study.kept, study.place, value))
        else:
            _touch(session, SetValue.at(simulation, agent, study.states, study.place, value))
            values = (*study.values[: study.place], value, *study.values[study.place + 1 :])
            session.view.study = replace(study, step=simulation.step, values=values)
        session.offer_undo(f"From this step on, “{name}” stands at {VALUE.show(value)}.")

    _ask(
        session,
        f"“{name}”, from this step on",
        WEIGHT if study.kept == WEIGHTS else VALUE,
        now,
        accept,
    )


def _ask(
    session: Session, title: str, setting: Setting, now: Value, accept: Callable[[Value], None]
) -> None:
    session.halt()
    help = f"Type {setting.allowed}."
    session.prompt = Prompt(
        title,
        f"{now:.6g}" if setting.kind is float else str(now),
        help,
        lambda typed: accept(setting.parse(typed.replace("−", "-"))),
    )


def _touch(session: Session, edit: Edit, continuing: bool = False) -> None:
    navigation.check_is_the_run(session)
    session.halt()
    changes.edit(session, edit, continuing=continuing)
    session.player.phase = 1.0
