"""How a value changed, as sums that a reader can check. Every number is read from the trace."""

from dataclasses import dataclass

from sim.engine.layout import Record, agent_label
from sim.learners import LEARNERS, has_pooled
from sim.running.simulation import Simulation

Equation = tuple[str, list[str], str]  # a name, the terms to add up, and their sum


def number(value: float, digits: int) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _factor(value: float, digits: int) -> str:
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


@dataclass(frozen=True)
class Share:
    agent: str
    weight: float
    reward: float


@dataclass(frozen=True)
class Update:
    shares: list[Share]
    reward: float
    gamma: float
    next_value: float | None  # None when the step ended the table's task
    target: float
    alpha: float
    old_value: float
    new_value: float
    pooled: list[float]  # every table's old value, if they share the error
    mean: float | None  # of those

    def equations(self, digits: int) -> list[Equation]:
        # Among many agents, those who were paid nothing would only crowd the line.
        shares = [share for share in self.shares if share.reward or len(self.shares) <= 2]
        terms = [
            f"{_factor(share.weight, digits)}×{_factor(share.reward, digits)} ({share.agent})"
            for share in shares
        ]
        future = "0 (the end)"
        if self.next_value is not None:
            future = f"{number(self.gamma, digits)}×{_factor(self.next_value, digits)}"
        estimate = self.old_value if self.mean is None else self.mean
        error = f"{number(self.target, digits)}−{_factor(estimate, digits)}"
        change = f"{number(self.alpha, digits)}×({error})"
        return [
            ("reward", terms or ["0 (nobody was paid)"], number(self.reward, digits)),
            ("target", [number(self.reward, digits), future], number(self.target, digits)),
            *self._mean_equation(digits),
            ("value", [number(self.old_value, digits), change], number(self.new_value, digits)),
        ]

    def _mean_equation(self, digits: int) -> list[Equation]:
        if self.mean is None:
            return []
        terms = [_factor(value, digits) for value in self.pooled]
        terms[0] = f"({terms[0]}"
        terms[-1] += f")/{len(terms)}"
        return [("mean", terms, number(self.mean, digits))]


@dataclass(frozen=True)
class LateUpdate:
    """Team's second update of an earlier choice, made just before this step's own."""

    step: int  # of that choice
    action: str
    decay: float  # γλ
    errors: list[float]  # of the steps that followed it
    error: float  # their discounted sum
    alpha: float
    old_value: float
    new_value: float

    def equations(self, digits: int) -> list[Equation]:
        decay, error = number(self.decay, digits), _factor(self.error, digits)
        terms = [
            f"{decay}{f'^{later}' * (later > 1)}×{_factor(each, digits)}"
            for later, each in enumerate(self.errors, 1)
            if each
        ]
        change = [number(self.old_value, digits), f"{number(self.alpha, digits)}×{error}"]
        return [
            ("errors", terms, number(self.error, digits)),
            ("value", change, number(self.new_value, digits)),
        ]


def read_update(simulation: Simulation, trace: Record, table: int) -> Update | None:
    if not trace.updated >> table & 1:
        return None
    pooled = has_pooled(trace)
    shared = 0 if pooled else table  # pooled tables have one target
    olds = trace.old_value if pooled else trace.values[:, trace.action]
    rewards = trace.counted.tolist()
    rewards[trace.index] = float(trace.own_reward[shared])
    return Update(
        shares=[
            Share(agent_label(agent), float(trace.weights[agent]), rewards[agent])
            for agent in range(len(simulation.agents))
        ],
        reward=float(trace.mixed_reward[shared]),
        gamma=float(trace.gamma),
        next_value=None if trace.ended >> table & 1 else float(trace.next_value[shared]),
        target=float(trace.target[shared]),
        alpha=float(trace.alpha if trace.chooser < len(LEARNERS) else trace.rates[table]),
        old_value=float(olds[table]),
        new_value=float(trace.new_value[table]),
        pooled=olds[: trace.table_count].tolist() if pooled else [],
        mean=float(trace.estimate) if pooled else None,
    )


def read_late_update(simulation: Simulation, trace: Record, table: int) -> LateUpdate | None:
    if not (has_pooled(trace) and trace.updated and trace.late_step):
        return None
    return LateUpdate(
        step=int(trace.late_step),
        action=simulation.scenario.world.actions[trace.late_action],
        decay=float(trace.late_decay),
        errors=trace.late_errors.tolist(),
        error=float(trace.late_error),
        alpha=float(trace.late_alpha),
        old_value=float(trace.late_old[table]),
        new_value=float(trace.late_new[table]),
    )
