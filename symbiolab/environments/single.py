"""One agent among trained partners, as a Gymnasium environment."""

from collections.abc import Mapping
from operator import index
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from sim.engine.layout import AGENT_NAMES, is_crowd
from sim.learners.external.encodings import Form
from sim.running.external import PartneredRun
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, quoted, within
from sim.support.settings import Value
from symbiolab.api import arguments
from symbiolab.environments.base import NO_EPISODE, BaseEnvironment, RewardMix, party_rewards

_STAND_IN = "q"  # The engine needs a learner in every seat. This one's choices are overruled.


class SingleAgentEnvironment(BaseEnvironment[PartneredRun], gymnasium.Env[Any, Any]):
    """The caller plays one agent. The others play as they do in an evaluation."""

    def __init__(
        self,
        scenario: Scenario,
        agent: int,
        form: Form,
        mix: RewardMix | None,
        greedy: bool,
        render_mode: str | None = None,
    ) -> None:
        self._agent, self._mix, self._greedy = agent, mix, greedy
        self._under_way = False
        super().__init__(scenario, render_mode, form)
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        self.observation_space = self._new_space()
        given = {"scenario": scenario, "agent": agent, "form": form, "mix": mix, "greedy": greedy}
        given["render_mode"] = self.render_mode
        entry_point = f"{__name__}:{type(self).__name__}"
        self.spec = EnvSpec(self.metadata["name"], entry_point, kwargs=given)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode. A seed governs the world and the partners' choices."""
        self._begin_episode(seed)
        self._under_way = True
        info: dict[str, Any] = {}
        return self._observe(info), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one step. An action that its mask rules out acts as the world's last action."""
        run, world = self._run, self._run.world
        run.step_with(self._agent, self._parse_action(action))
        over, self._draws_seed = world.over, False
        self._under_way = not over
        everyone, paid = run.rewards[:, -1].tolist(), run.rewards[self._agent, :-1].tolist()
        reward, info = everyone[self._agent], {"paid": paid, "rewards": everyone}
        if self._mix:
            whole = party_rewards(everyone)[self._agent]
            reward, info["unmixed_reward"] = self._mix.of(paid, whole), reward
        terminated = over and world.terminated
        return self._observe(info), reward, terminated, over and not terminated, info

    def _new_run(self, simulation: Simulation) -> PartneredRun:
        simulation.world.evaluating = self._greedy
        return PartneredRun(simulation, self._form)

    def _start_run(self, seed: int) -> None:
        super()._start_run(seed)
        gymnasium.Env.reset(self, seed=int(seed))  # This seeds `np_random`, for wrappers.

    def _parse_action(self, action: Any) -> int:
        if not self._under_way:
            raise UserError(NO_EPISODE)
        try:
            if 0 <= (number := index(action)) < len(self.action_names):
                return number
        except TypeError:
            pass
        last = len(self.action_names) - 1
        raise UserError(f"step needs a whole number from 0 to {last}, not {quoted(action)}.")

    def _observe(self, info: dict[str, Any]) -> Any:
        if self.render_mode == "human":
            self.render()
        encoding, agent = self._run.encoding, self._agent
        if self._masks_in_info:
            info["action_mask"] = encoding.masks[agent].copy()
        return encoding.encode(range(agent, agent + 1))[0]


def with_partners(
    scenario: Scenario,
    agent: arguments.Agent,
    partners: arguments.Starts | None,
    settings: Mapping[str, Value],
) -> tuple[Scenario, int]:
    """Return the scenario with a trained agent in every seat but one, and that seat's number."""
    everyone = range(len(scenario.agents))
    seat = arguments.seat_of(scenario, agent)
    others = [each for each in everyone if each != seat]
    stand_in = vars(scenario.agents[seat]) | {"learner": _STAND_IN, "start": None, "adaptation": ""}
    with within("partners"):
        if partners is not None and not isinstance(partners, Mapping):
            if scenario.is_crowd:  # It is far quicker to start all agents at once.
                scenario, partners = arguments.with_starts(scenario, [(None, partners)]), {}
            else:
                partners = {AGENT_NAMES[each]: partners for each in others}
        scenario = scenario.with_plan(seat, **stand_in)
        if any(arguments.seat_of(scenario, each) == seat for each in partners or {}):
            raise UserError(f"{AGENT_NAMES[seat]} is the agent that you play. Leave it out.")
        scenario = arguments.with_starts(scenario, (partners or {}).items())
        if missing := [AGENT_NAMES[each] for each in others if not scenario.agents[each].start]:
            names = (
                f"{len(missing)} of the agents" if is_crowd(len(missing)) else ", ".join(missing)
            )
            raise UserError(
                f'nobody plays {names}. Give a Run, the path of a saved one, or "pretrained".'
            )
    return arguments.set_up(scenario, settings=settings), seat
