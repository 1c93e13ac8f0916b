"""What the inspector shows of a learner: how a value changed, and why an agent has its aim."""

from dataclasses import dataclass

Equation = tuple[str, list[str], str]  # a name, the terms to add up, and their sum


def number(value: float, digits: int) -> str:
    """Format a number to some significant digits, with a true minus sign and no "−0"."""
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _factor(value: float, digits: int) -> str:
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


@dataclass(frozen=True)
class Share:
    """One agent's term in a mixed reward."""

    agent: str
    weight: float
    reward: float


@dataclass(frozen=True)
class Update:
    """The numbers in one table's update in a step."""

    shares: list[Share]
    reward: float
    gamma: float
    next_value: float | None  # None when the step ended the table's task
    target: float
    alpha: float
    old_value: float
    new_value: float
    pooled: list[float]  # every table's old value, if they share the error
    mean: float | None  # the estimate in the error, if that was not `old_value`

    def equations(self, digits: int) -> list[Equation]:
        # With many agents, the terms for agents that were paid nothing would fill the line.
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
        if self.mean is None or not self.pooled:
            return []
        terms = [_factor(value, digits) for value in self.pooled]
        terms[0] = f"({terms[0]}"
        terms[-1] += f")/{len(terms)}"
        return [("mean", terms, number(self.mean, digits))]


@dataclass(frozen=True)
class LateUpdate:
    """A second update of an earlier choice, which was made just before this step's own."""

    step: int  # the step of that choice
    action: str
    decay: float  # γλ
    errors: list[float]  # the error of each step that followed it
    error: float  # their discounted sum
    alpha: float
    old_value: float
    new_value: float

    def equations(self, digits: int) -> list[Equation]:
        decay, error = number(self.decay, digits), _factor(self.error, digits)
        terms = [
            f"{decay if later == 1 else f'{decay}^{later}'}×{_factor(each, digits)}"
            for later, each in enumerate(self.errors, 1)
            if each
        ]
        change = [number(self.old_value, digits), f"{number(self.alpha, digits)}×{error}"]
        return [
            ("errors", terms, number(self.error, digits)),
            ("value", change, number(self.new_value, digits)),
        ]


@dataclass(frozen=True)
class Aim:
    """The goal that an agent aimed at, and why."""

    goal: str
    reason: str
    w: dict[str, float]  # each goal's w when the aim was drawn
    update: str  # what it learned from the episode's result; empty until the episode ends
