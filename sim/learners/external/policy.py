"""A learner that plays a policy which another library trained through PettingZoo."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from sim.learners.contract.base import Learner
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition
from sim.learners.external.encodings import Encoding, Form
from sim.support.errors import UserError, quoted
from sim.support.settings import Value
from sim.worlds.contract.building import AnyWorld


class Policy(Learner):
    """Extend this class to play a policy that was trained on `parallel_env`. It learns nothing.

    `act` runs in plain Python, so it may call any library.
    """

    observations: ClassVar[Literal["dict", "flat", "grid", "local"]] = "dict"
    """The form that it was trained on, as given to `parallel_env`. Its radius is `view_radius`."""
    compiles = False
    combined_name = "policy"

    def act(self, observation: Any, now: Situation) -> Any:
        """Return an action, or a score for each action. The best legal score is then chosen."""
        raise NotImplementedError

    def choose(self, now: Situation) -> int:
        encoding = _encoding(now, Form(self.observations, self.view_radius))
        encoding.readings.read(now._agent)
        (observation,) = encoding.encode(range(now.agent, now.agent + 1))
        answer = self.act(observation, now)
        numbers, last = _numbers(answer), now.action_count - 1
        if numbers.size == 1 and numbers.dtype.kind in "iu" and 0 <= numbers[0] <= last:
            if (action := int(numbers[0])) in now.legal:
                return action
            now.because("its action {} is masked, and so acts as the last", action)
            return last
        if numbers.size == last + 1 and numbers.dtype.kind in "iuf":
            # An illegal action's score is often −∞, which `epsilon_greedy_on` would refuse.
            return now.epsilon_greedy_on(np.where(encoding.masks[now.agent], numbers, 0).tolist())
        raise UserError(
            f"act must return a whole number from 0 to {last}, or {last + 1} scores, "
            f"not {quoted(answer)}."
        )

    def learn(self, step: Transition) -> None:
        """Leave the policy as it was trained."""

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        return {"epsilon": 0.0}

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        return ("alpha",)


def _encoding(now: Situation, form: Form) -> Encoding:
    """Return the encoding, which is cached on the world, so that all its agents share one."""
    kept: dict[Form, Encoding] = vars(now._world).setdefault("_encodings", {})
    if form not in kept:
        kept[form] = form.encoding(now._world)  # type: ignore[arg-type]
    return kept[form]


def _numbers(answer: Any) -> Any:
    try:
        return np.ravel(np.asarray(answer))
    except ValueError:  # its parts differ in shape, as in (action, state)
        return np.zeros(0)
