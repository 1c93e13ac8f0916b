"""Every setting, gathered from the worlds and learners that declare them."""

from collections.abc import Mapping

from sim.learners import LEARNERS
from sim.learners.base import Learner
from sim.support.errors import UserError, known_name
from sim.support.settings import LEARNING_SETTINGS, RUN_SETTINGS, Setting
from sim.worlds import WORLDS
from sim.worlds.base import World


def world_settings(world: World) -> tuple[Setting, ...]:
    return RUN_SETTINGS + world.settings


def learner_settings(learner: Learner) -> tuple[Setting, ...]:
    return LEARNING_SETTINGS + learner.settings


WORLD_SETTINGS = {each.name: each for world in WORLDS.values() for each in world_settings(world)}
AGENT_SETTINGS = {
    each.name: each for learner in LEARNERS.values() for each in learner_settings(learner)
}
SETTINGS = AGENT_SETTINGS | WORLD_SETTINGS


def find_setting(
    name: object, world: World, *, of_agent: bool = False, among: Mapping[str, Setting] = SETTINGS
) -> Setting:
    """The setting called `name`, if it means something here."""
    setting = among[known_name("setting", name, among)]
    if setting.name in WORLD_SETTINGS:
        if setting not in world_settings(world):
            raise UserError(f"the {world.name} world has no {setting.name}. Remove it.")
        if of_agent:
            raise UserError(f"{setting.name} holds for all agents. Set it without naming one.")
    return setting
