"""Starts a scenario's agents from the trained network that comes with its built-in world.

That network lies in a saved run. A scenario is read below the code that opens runs, so this file
takes only the network's arrays and settings from it.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import assets
from sim.compiling.primitives import SETTING_PREFIX
from sim.engine.layout import NONE
from sim.engine.tables import row_type
from sim.learners.contract.arrays import SHARED
from sim.learners.contract.building import learner_settings
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.scenarios.scenario import PRETRAINED, AgentPlan, Scenario, WarmStart
from sim.support.errors import UserError
from sim.support.files import RUN_SUFFIX
from sim.support.settings import Value
from sim.worlds.contract.maps import Map

LEARNER = "neural"


def pretrained_path(world: str) -> Path:
    if world not in WORLDS:
        raise UserError(
            f"only the built-in worlds have a {PRETRAINED} network. "
            f"Train one for {world}, with --learner {LEARNER} --set new_maps=true."
        )
    return Path(assets.__file__).with_name(PRETRAINED) / f"{world}{RUN_SUFFIX}"


def with_pretrained(scenario: Scenario) -> Scenario:
    """Give the world's network to every agent whose learner it is for."""
    start = shipped_start(scenario.world_name)
    if all(plan.learner != LEARNER for plan in scenario.agents):
        raise UserError(f"the {PRETRAINED} network is for {LEARNER}, which no agent has.")
    plans = (replace(it, start=start) if it.learner == LEARNER else it for it in scenario.agents)
    return replace(scenario, agents=tuple(plans))


def has_network(plan: AgentPlan) -> bool:
    """Say whether a plan has a pretrained network, even if it begins with another learner."""
    return plan.start is not None and plan.start.source == PRETRAINED


def starts_pretrained(scenario: Scenario) -> bool:
    """Say whether a scenario's file needs `start_from`, to start as the scenario does."""
    return {has_network(plan) for plan in scenario.agents if plan.learner == LEARNER} == {True}


def usual_scenario(world: str, settings: Mapping[str, Value]) -> Scenario:
    """Return a built-in world on its default map, with agents that have a blank network."""
    code = WORLDS[world].code
    layout = Map.parse(code.default_map, code.legend)
    return Scenario(
        world, world, layout, (AgentPlan(LEARNER, None, settings),) * len(layout.starts)
    )


def network_start(
    world: str, arrays: Mapping[str, Any], settings: Mapping[str, Value]
) -> WarmStart:
    """Return a warm start of shared arrays alone. It fits any map, and any number of agents."""
    memory = {f"{SHARED}/{name}": np.array(arrays[name]) for name in sorted(arrays)}
    content = hashlib.sha256(repr((world, sorted(settings.items()))).encode())
    for numbers in memory.values():
        content.update(numbers.tobytes())
    declared = learner_settings(LEARNERS[LEARNER].code)
    fixed = {each.name: settings[each.name] for each in declared if each.fixed}
    rows = np.zeros(0, row_type(len(WORLDS[world].code.actions)))
    learned_in, digest = usual_scenario(world, fixed), content.hexdigest()
    return WarmStart(LEARNER, digest, PRETRAINED, learned_in, rows, memory, settings, NONE)


@cache
def shipped_start(world: str) -> WarmStart:
    """Return the warm start that comes with a world."""
    with zipfile.ZipFile(pretrained_path(world)) as file:

        def first_record(name: str) -> Any:
            return np.load(io.BytesIO(file.read(f"{name}.npy")))[0]

        stored = json.loads(file.read("run.json"))["checkpoints"][0]["state"]["arrays"]
        network = first_record(next(each["file"] for each in stored if each["part"] == SHARED))
        learner_state = first_record(f"0/minds/{LEARNER}")
    settings = {}
    for each in learner_settings(LEARNERS[LEARNER].code):
        value = learner_state[SETTING_PREFIX + each.name].item()
        settings[each.name] = list(each.choices)[value] if each.choices else each.kind(value)
    return network_start(world, {name: network[name] for name in network.dtype.names}, settings)
