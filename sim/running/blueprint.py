"""Lays out the parts of a state in its block of bytes."""

from typing import NamedTuple

from sim.engine import curves
from sim.engine.layout import Turn
from sim.learners.contract.building import learner_records
from sim.records.fields import WORD
from sim.records.record import Record, size_of
from sim.scenarios.scenario import Scenario


class Blueprint(NamedTuple):
    """Says where each part of a state is in its block of bytes. The curves come last."""

    kinds: dict[str, type[Record]]  # the class of each part that has a record for each agent
    parts: dict[str, slice]
    columns: int  # of the curve

    @classmethod
    def of(cls, scenario: Scenario) -> "Blueprint":
        world, count = scenario.world, len(scenario.agents)
        kinds: dict[str, type[Record]] = {"agents": world.agent_class, "turns": Turn}
        for name, learner in scenario.learners.items():
            kinds[f"minds/{name}"], kinds[f"learners/{name}"] = learner_records(learner.code)
        kinds |= {f"strategies/{name}": each.code for name, each in scenario.adaptations.items()}
        columns = curves.curve_columns(count, world.tally_count)
        sizes = {"world": size_of(type(world))}
        sizes |= {name: size_of(kind) * count for name, kind in kinds.items()}
        sizes |= {"cells": len(world._cell_memory), "curve": WORD * curves.BINS * columns}
        latest, group_row = int(scenario.value("outcome_episodes")), WORD * 2 * len(scenario.groups)
        sizes |= {"group_curve": curves.BINS * group_row, "group_recent": latest * group_row}
        sizes["recent"] = WORD * latest * (columns + count * world.party_count)
        parts, end = {}, 0
        for name, size in sizes.items():
            parts[name] = slice(end, end + size)
            end += size
        return cls(kinds, parts, columns)
