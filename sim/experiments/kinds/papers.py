"""These are the papers' experiments and claims, as data. To add a learner, add a `PaperStudy`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sim.experiments.design.conditions import show_factors
from sim.strategies.weights import MUTUALISM as MUTUAL
from sim.strategies.weights import SELFISH
from sim.support.settings import Value


@dataclass(frozen=True, eq=False)
class PaperMethod:
    """A method is a learner with a strategy and settings. It is one row of a study's table."""

    learner: str
    strategy: str
    settings: Mapping[str, Value] = field(default_factory=dict)
    paper: Mapping[str, str] = field(default_factory=dict)  # the paper's figures, by measure
    headline: bool = False  # If so, the quick reproduction runs it, and the figures show it.

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.learner, self.strategy, show_factors(self.settings)]))


@dataclass(frozen=True, eq=False)
class PaperStudy:
    """A study compares methods on one scenario."""

    name: str
    title: str
    about: str
    scenario: str
    methods: tuple[PaperMethod, ...]
    columns: Mapping[str, str]  # a heading for each measure shown
    seeds: int
    quick_seeds: int
    ours: bool = False  # If so, it is in neither paper, and is reported after them.


@dataclass(frozen=True, eq=False)
class MapStudy:
    """A map study compares pairs of methods, a baseline and a challenger, on many random maps."""

    name: str
    title: str
    about: str
    world: str
    pairs: Mapping[str, tuple[PaperMethod, PaperMethod]]
    maps: int
    seeds: int  # on each map


class LevelClaim(NamedTuple):
    """The claim that a method's mean lies above a level."""

    words: str
    study: PaperStudy
    method: PaperMethod
    measure: str
    level: float


class ComparisonClaim(NamedTuple):
    """The claim that a method is ahead of a baseline in each of some measures."""

    words: str
    study: PaperStudy
    method: PaperMethod
    baseline: PaperMethod
    measures: tuple[str, ...]
    elsewhere: MapStudy | None = None  # where to test whether it holds on other maps


Claim = LevelClaim | ComparisonClaim
_AS_PRINTED, _CREDIT_ALL = {"as_printed": True}, {"credit": "all"}
_MAJORITY = 0.5
_MABU_MUTUAL_TOTAL = 6.0

Q = PaperMethod("q", SELFISH, paper={"took": "converges here"}, headline=True)
SOCIALITY = PaperMethod("sociality", SELFISH, paper={"yielded": "converges here"}, headline=True)
SOCIALITY_AS_PRINTED = PaperMethod("sociality", SELFISH, _AS_PRINTED)
Q_OWN_VIEW = PaperMethod("q", SELFISH, {"view": "own"})
NAGAYUKI = PaperStudy(
    "nagayuki",
    "Nagayuki: leaving the near goal to another",
    "Both agents are nearest to goal 1. If A takes it, the pair needs 9 steps at best; if A "
    "yields it to B, 4. Each figure is the share of runs that end so. Runs in neither of the "
    "first two columns do not finish.",
    "goals",
    (
        *(Q, SOCIALITY, SOCIALITY_AS_PRINTED, Q_OWN_VIEW),
        *(PaperMethod("q", MUTUAL), PaperMethod("symbiotic", MUTUAL)),
    ),
    {"took": "A takes it", "yielded": "A yields it", "fastest": "exactly 4 steps"},
    seeds=1000,
    quick_seeds=200,
)

CONVENTIONAL = PaperMethod(
    "symbiotic",
    SELFISH,
    paper={"delivered_a": "1.5", "delivered_b": "2.25", "delivered": "3.75"},
    headline=True,
)
MUTUALISM = PaperMethod(
    "symbiotic",
    MUTUAL,
    paper={"delivered_a": "2.1", "delivered_b": "3.9", "delivered": str(_MABU_MUTUAL_TOTAL)},
    headline=True,
)
MUTUALISM_AS_PRINTED = PaperMethod("symbiotic", MUTUAL, _AS_PRINTED)
CONVENTIONAL_ALL = PaperMethod("symbiotic", SELFISH, _CREDIT_ALL)
MUTUALISM_ALL = PaperMethod("symbiotic", MUTUAL, _CREDIT_ALL)
ONE_TABLE = PaperMethod("q", SELFISH)
MABU = PaperStudy(
    "mabu",
    "Mabu: mutualism among trash-collecting robots",
    "Pieces delivered per episode, of 11, on our calibrated map. The paper averages 20 runs.",
    "garbage",
    (
        *(CONVENTIONAL, MUTUALISM, MUTUALISM_AS_PRINTED, CONVENTIONAL_ALL, MUTUALISM_ALL),
        *(ONE_TABLE, PaperMethod("sociality", SELFISH)),
    ),
    {"delivered_a": "A's place", "delivered_b": "B's place", "delivered": "total"},
    # Seeds differ by 1.4 pieces, so fewer would not pin the first decimal.
    seeds=400,
    quick_seeds=400,
)

RANDOM_MAPS = MapStudy(
    "random-maps",
    "Mutualism on random maps",
    "The symbiotic learner on 9 × 9 maps with the paper's contents and 4 walls, all placed at "
    "random. With few seeds on each, a single map's winner can be chance.",
    "garbage",
    {"credit=caused": (CONVENTIONAL, MUTUALISM), "credit=all": (CONVENTIONAL_ALL, MUTUALISM_ALL)},
    maps=50,
    seeds=4,
)

TEAM = PaperMethod("team", MUTUAL, headline=True)
TEAM_GOALS = replace(
    NAGAYUKI,
    name="team-goals",
    title="In neither paper: team on Nagayuki's task",
    about="Our own learner, with its own defaults and the same number of episodes.",
    methods=(TEAM,),
    ours=True,
)
TEAM_GARBAGE = replace(
    MABU,
    name="team-garbage",
    title="In neither paper: team on Mabu's task",
    about=f"{TEAM_GOALS.about} Pieces delivered per episode, of 11.",
    methods=(TEAM, PaperMethod("team", SELFISH)),
    seeds=100,
    quick_seeds=20,
    ours=True,
)

STUDIES = (NAGAYUKI, MABU, TEAM_GOALS, TEAM_GARBAGE)
MAP_STUDIES = (RANDOM_MAPS,)

CLAIMS: tuple[Claim, ...] = (
    LevelClaim("Nagayuki: with Q-learning, A takes the near goal.", NAGAYUKI, Q, "took", _MAJORITY),
    LevelClaim("Nagayuki: with sociality, A yields it.", NAGAYUKI, SOCIALITY, "yielded", _MAJORITY),
    LevelClaim(
        "Nagayuki: A yields it with ω as the paper prints it.",
        *(NAGAYUKI, SOCIALITY_AS_PRINTED, "yielded", _MAJORITY),
    ),
    ComparisonClaim(
        "Nagayuki: sociality does more than its smaller view would alone.",
        *(NAGAYUKI, SOCIALITY, Q_OWN_VIEW, ("yielded",)),
    ),
    ComparisonClaim(
        "Mabu: mutualism delivers more than self-improvement.",
        *(MABU, MUTUALISM, CONVENTIONAL, ("delivered",), RANDOM_MAPS),
    ),
    ComparisonClaim(
        "Mabu: both places gain from mutualism.",
        *(MABU, MUTUALISM, CONVENTIONAL, ("delivered_a", "delivered_b"), RANDOM_MAPS),
    ),
    ComparisonClaim(
        "Mabu: mutualism delivers more under the other reading, credit=all.",
        *(MABU, MUTUALISM_ALL, CONVENTIONAL_ALL, ("delivered",), RANDOM_MAPS),
    ),
    LevelClaim(
        "Mabu: mutualism reaches the paper's total with ε as the paper prints it.",
        *(MABU, MUTUALISM_AS_PRINTED, "delivered", _MABU_MUTUAL_TOTAL),
    ),
    ComparisonClaim(
        "Mabu: distributed tables learn more than one table in the same episodes.",
        *(MABU, CONVENTIONAL, ONE_TABLE, ("delivered",)),
    ),
)

CAVEATS = (
    "The garbage map is calibrated. The paper's is lost, and ours was picked from about 1,000 "
    "layouts as the nearest to the paper's results (under credit=all). Agreement on it shows "
    "that those results are possible, not that they are general.",
    "Nagayuki prints ω = 0.5 × 0.9977ⁿ, which ends up aiming for the worse goal. We read "
    "ω = 1 − 0.5 × 0.9977ⁿ.",
    "Mabu prints that an agent acts greedily with probability ε = 0.05. We read that it explores "
    "with that probability. as_printed=true restores both formulas.",
    "Mabu mixes the rewards found after an agent acts. We count those that its own action paid "
    "(credit=caused); credit=all counts all that were paid in the step.",
)
