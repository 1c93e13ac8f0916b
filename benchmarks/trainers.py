"""The peers in learning.py: `python -m benchmarks.trainers PEER JOB SECONDS WIDTHS`.

Run it where that library is installed. It prints its figures as JSON, on its last line.
Each peer has a network of the given widths, which its policy and its value share.
"""

import json
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from importlib import import_module
from time import process_time
from typing import Any

import numpy as np

GOAL, WINDOW = 9, 500  # pieces, as the mean of that many episodes
GAMMA, LAMBDA, RATE, ENTROPY, CLIP = 0.98, 0.8, 0.002, 0.01, 0.2
COPIES, HORIZON = 128, 50
# The passes over a rollout, and the size of a batch. One pass is quickest, but learns less.
PASSES = {"speed": (1, 3200), "goal": (2, 800)}
SMALL_INPUTS = 36  # as in JaxMARL's coin_game

Update = Callable[[], int]  # It plays and learns for a while, and returns its agent steps.


class Task:
    """Mabu's task on new maps for mutualists, as `neural` has it. It counts the pieces."""

    def __init__(self) -> None:
        import symbiolab

        self._scenario = symbiolab.Run("garbage", learner="neural").scenario
        self._piece = float(self._scenario.value("delivery_reward"))
        self.reward_scale = 1 / (2 * self._piece)  # PufferLib cuts rewards at 1.
        self.episodes: deque[float] = deque(maxlen=WINDOW)
        self._pieces = 0.0
        # Most planes are 0 outside the middle cell. Leaving those out makes the peers quicker.
        model = self.environment()
        used = np.zeros(model.observation_space("agent_0").shape, bool)
        used[:, :, : model.observation_names.index("other agent") + 1] = used[2, 2] = True
        self.inputs = np.flatnonzero(used)
        self.space = import_module("gymnasium").spaces.Box(0, 1, self.inputs.shape, np.float32)

    def environment(self) -> Any:
        import symbiolab

        made = symbiolab.parallel_env(self._scenario, observations="local", new_maps=True)
        return symbiolab.with_strategy(made, "mutualism")

    def compact(self, observations: Any) -> Any:
        return np.reshape(observations, (len(observations), -1)).take(self.inputs, axis=1)

    def count(self, infos: Any, ended: bool) -> None:
        """Add a step of all copies, whose episodes end together."""
        self._pieces += sum(sum(each["paid"]) // self._piece for each in infos)
        if ended:
            self.episodes.extend([self._pieces / COPIES] * COPIES)
            self._pieces = 0.0


def layers(inputs: int, widths: list[int]) -> Any:
    nn = import_module("torch.nn")
    import_module("torch").set_num_threads(1)
    first, second = nn.Linear(inputs, widths[0]), nn.Linear(*widths)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())


def sb3(task: Task, job: str, widths: list[int]) -> Update:
    import symbiolab

    library = import_module("stable_baselines3")
    wrapper: Any = library.common.vec_env.VecEnvWrapper
    extractor: Any = library.common.torch_layers.BaseFeaturesExtractor

    class Compact(wrapper):  # type: ignore[misc]
        def reset(self) -> Any:
            return task.compact(self.venv.reset())

        def step_wait(self) -> Any:
            observations, rewards, ended, infos = self.venv.step_wait()
            task.count(infos, ended[0])
            for info in infos if ended[0] else ():
                info["terminal_observation"] = task.compact([info["terminal_observation"]])[0]
            return task.compact(observations), rewards * task.reward_scale, ended, infos

    class Shared(extractor):  # type: ignore[misc]
        def __init__(self, space: Any) -> None:
            super().__init__(space, widths[1])
            self.layers = layers(space.shape[0], widths)

        def forward(self, observations: Any) -> Any:
            return self.layers(observations)

    model = library.PPO(
        "MlpPolicy",
        Compact(symbiolab.sb3_env(task.environment(), COPIES), task.space),
        learning_rate=RATE,
        n_steps=HORIZON,
        n_epochs=PASSES[job][0],
        batch_size=PASSES[job][1],
        gamma=GAMMA,
        gae_lambda=LAMBDA,
        ent_coef=ENTROPY,
        policy_kwargs={"features_extractor_class": Shared, "net_arch": []},
        seed=0,
        device="cpu",
    )

    def update() -> int:
        model.learn(steps := 2 * COPIES * HORIZON, reset_num_timesteps=False)
        return steps

    return update


def pufferlib(task: Task | None, job: str, widths: list[int]) -> Update:
    """Use its trainer on the task, or for None on a small environment that does no work at all."""
    library, nn = import_module("pufferlib"), import_module("torch.nn")
    spaces, base, module = import_module("gymnasium").spaces, library.PufferEnv, nn.Module
    copies = [task.environment() for _ in range(COPIES)] if task else []
    space = task.space if task else spaces.Box(0, 1, (SMALL_INPUTS,), np.float32)
    rows = 2 * COPIES if task else 1024

    class Copies(base):  # type: ignore[misc,valid-type]
        single_observation_space, single_action_space = space, spaces.Discrete(4)
        num_agents = rows

        def reset(self, seed: int = 0) -> Any:
            if task:
                seen = [each.reset(seed=seed + n)[0] for n, each in enumerate(copies)]
                self._show(task, seen)
            else:
                self.observations[:] = np.random.default_rng(seed).random(self.observations.shape)
                self.rewards[:] = self.observations[:, 0]
            return self.observations, []

        def step(self, actions: Any) -> Any:
            if task:
                pairs = zip(copies, actions.reshape(-1, 2).tolist(), strict=True)
                steps = (each.step({"agent_0": a, "agent_1": b}) for each, (a, b) in pairs)
                seen, rewards, _, _, infos = zip(*steps, strict=True)
                self.terminals[:] = ended = not copies[0].agents
                self.rewards[:] = [task.reward_scale * it for two in rewards for it in two.values()]
                task.count((it for two in infos for it in two.values()), ended)
                self._show(task, [each.reset()[0] for each in copies] if ended else seen)
            return self.observations, self.rewards, self.terminals, self.truncations, []

        def _show(self, task: Task, seen: Any) -> None:
            self.observations[:] = task.compact([it for two in seen for it in two.values()])

    class Network(module):  # type: ignore[misc,valid-type]
        def __init__(self) -> None:
            super().__init__()
            self.layers, self.last = layers(space.shape[0], widths), nn.Linear(widths[1], 5)

        def forward(self, observations: Any, state: Any) -> Any:
            return self.last(self.layers(observations)).split([4, 1], dim=1)

        forward_eval = forward

    passes, batch = PASSES[job]
    options: dict[str, Any] = {"update_epochs": passes, "bptt_horizon": HORIZON, "seed": 0}
    options |= {"batch_size": "auto", "minibatch_size": batch, "max_minibatch_size": batch}
    options |= {"gamma": GAMMA, "gae_lambda": LAMBDA, "ent_coef": ENTROPY, "clip_coef": CLIP}
    options |= {"vf_coef": 0.5, "vf_clip_coef": CLIP, "max_grad_norm": 0.5, "learning_rate": RATE}
    options |= {"optimizer": "adam", "adam_beta1": 0.9, "adam_beta2": 0.999, "adam_eps": 1e-5}
    options |= {"prio_alpha": 0.8, "prio_beta0": 0.2, "vtrace_rho_clip": 1.0, "vtrace_c_clip": 1.0}
    options |= {"device": "cpu", "precision": "float32", "env": "garbage"}
    options |= {"data_dir": tempfile.gettempdir()}  # It never gets as far as a checkpoint.
    options |= dict.fromkeys(("total_timesteps", "checkpoint_interval"), 10**12)
    off = "torch_deterministic", "cpu_offload", "use_rnn", "compile", "anneal_lr"
    import_module("torch").manual_seed(0)
    trainer = library.pufferl.PuffeRL(options | dict.fromkeys(off, False), Copies(), Network())
    trainer.utilization.stop()
    trainer.print_dashboard = lambda: None

    def update() -> int:
        trainer.evaluate()
        trainer.train()
        return rows * HORIZON

    return update


def jaxmarl(widths: list[int], copies: int = 128) -> Update:
    """Train on its coin_game. Its package has no trainer, so this is the least that PPO must do.

    That is one pass over each rollout, in which PPO's ratio is 1, all in one compiled call.
    """
    jax, optax, nn = map(import_module, ("jax", "optax", "flax.linen"))
    game, jnp, random = import_module("jaxmarl").make("coin_game"), jax.numpy, jax.random
    choices, adam = int(game.action_space(game.agents[0]).n), optax.adam(RATE)
    first, second, last = map(nn.Dense, (*widths, choices + 1))
    network = nn.Sequential([first, nn.relu, second, nn.relu, last])

    def rows(by_agent: Any) -> Any:
        return jnp.concatenate([by_agent[agent] for agent in game.agents]).astype(jnp.float32)

    def loss(weights: Any, seen: Any, actions: Any, gains: Any, targets: Any) -> Any:
        out = network.apply(weights, seen)
        logs = nn.log_softmax(out[..., :-1])
        taken = (logs * nn.one_hot(actions, choices)).sum(-1)
        entropy = -(jnp.exp(logs) * logs).sum(-1)
        return ((out[..., -1] - targets) ** 2 / 2 - taken * gains - ENTROPY * entropy).mean()

    def back(later: Any, step: Any) -> Any:
        (gain, next_value), (value, reward, goes_on) = later, step
        gain = reward + GAMMA * goes_on * (next_value + LAMBDA * gain) - value
        return (gain, value), gain

    def learn(weights: Any, moments: Any, now: Any, key: Any) -> Any:
        def play(now: Any, key: Any) -> Any:
            (seen, states), keys = now, random.split(key, copies + 1)
            out = network.apply(weights, seen)
            actions = random.categorical(keys[0], out[:, :-1])
            joint = dict(zip(game.agents, actions.reshape(2, -1), strict=True))
            after, states, rewards, ended, _ = jax.vmap(game.step)(keys[1:], states, joint)
            return (rows(after), states), (
                seen,
                actions,
                out[:, -1],
                rows(rewards),
                1 - rows(ended),
            )

        keys = random.split(key, HORIZON + 1)
        now, (seen, actions, *steps) = jax.lax.scan(play, now, keys[1:])
        end = network.apply(weights, now[0])[:, -1]
        gains = jax.lax.scan(back, (0 * end, end), steps, reverse=True)[1]
        batch = (
            each.reshape(-1, *each.shape[2:]) for each in (seen, actions, gains, gains + steps[0])
        )
        changes, moments = adam.update(jax.grad(loss)(weights, *batch), moments)
        return optax.apply_updates(weights, changes), moments, now, keys[0]

    key, compiled = random.PRNGKey(0), jax.jit(learn)
    seen, states = jax.jit(jax.vmap(game.reset))(random.split(key, copies))
    weights = jax.jit(network.init)(key, rows(seen))
    carried = [weights, adam.init(weights), (rows(seen), states), key]

    def update() -> int:
        carried[:] = jax.block_until_ready(compiled(*carried))
        return 2 * copies * HORIZON

    return update


def timed(update: Update, seconds: float, pieces: Callable[[], float] = float) -> dict[str, float]:
    """Go on for some seconds of the processor's time, or until `pieces` reaches the goal."""
    steps, began = 0, process_time()
    while process_time() - began < seconds and pieces() < GOAL:
        steps += update()
    return {"steps": steps, "seconds": process_time() - began, "pieces": pieces()}


def main(peer: str, job: str, seconds: str, *sizes: str) -> dict[str, float]:
    widths = list(map(int, sizes))
    if peer == "jaxmarl":
        update = jaxmarl(widths)
    elif peer == "pufferlib-alone":
        update = pufferlib(None, job, widths)
    else:
        task = Task()
        update = (sb3 if peer == "sb3" else pufferlib)(task, job, widths)
    if job == "goal":
        return timed(update, float(seconds), lambda: sum(task.episodes) / WINDOW)
    update(), update()  # These compile, and fill the caches.
    return timed(update, float(seconds))


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
