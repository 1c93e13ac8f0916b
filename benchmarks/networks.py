"""How well `neural` plays: `python -m benchmarks networks`, for docs/reference/neural.md.

The maps are those of `random-map` with seeds 0 to 99. The networks trained on maps that another
generator drew, and no choice of a setting or a network looked at these.
"""

import sys
from collections.abc import Sequence
from time import process_time
from typing import Any

import numpy as np

from benchmarks.measuring import report
from sim.experiments.analysis.measures import earned_name
from sim.experiments.analysis.statistics import difference, estimate
from sim.plugins.built_in import LEARNERS
from sim.scenarios.pretrained import LEARNER
from sim.worlds.contract.declarations import Measure
from symbiolab import Run, evaluate

MAPS, EPISODES, SEEDS = 100, 10, range(100, 105)
Rows = Sequence[dict[str, Any]]


def played(run: Run, on: str, maps: int | None = MAPS) -> Rows:
    """Return the mean measures on each random map like a scenario's, or in 20 seeds on its own."""
    seeds = 1 if maps else 20
    return evaluate(run, on=on, maps=maps, episodes=EPISODES, seeds=seeds, seed=200, jobs=1).runs


def pretrained(scenario: str, strategy: str = "mutualism") -> Run:
    return Run(scenario, start_from="pretrained", strategy=strategy)


def column(rows: Rows, name: str) -> list[float]:
    return [row[name] for row in rows]


def mean(rows: Rows, name: str) -> float:
    return float(np.mean(column(rows, name)))


def shown(rows: Rows, name: str, *, share: bool = False) -> str:
    return estimate(column(rows, name)).show(Measure(name, "", share))


def own_share(rows: Rows) -> float:
    """Return the share of pieces that went to the robot's own place. Each pays its owner 100."""
    to_other = mean(rows, earned_name(0, 1)) + mean(rows, earned_name(1, 0))
    return 1 - to_other / 100 / mean(rows, "delivered")


def garbage() -> None:
    names = "mutualism", "selfish", "altruism"
    mutual, selfish, altruist = (played(pretrained("garbage", each), "garbage") for each in names)
    report(
        "mutualists deliver", shown(mutual, "delivered"), "10.3", mean(mutual, "delivered") >= 10.3
    )
    report("mutualists, to their own place", f"{own_share(mutual):.1%}")
    report("selfish robots deliver", shown(selfish, "delivered"))
    share = own_share(selfish)
    report("selfish robots, to their own place", f"{share:.1%}", "over 95%", share > 0.95)
    count, share = mean(altruist, "delivered"), own_share(altruist)
    report("altruists deliver", shown(altruist, "delivered"), "6", count >= 6)
    report("altruists, to their own place", f"{share:.1%}", "under 5%", share < 0.05)
    gain = difference(column(mutual, "delivered"), column(selfish, "delivered"))
    report("mutualists less selfish, map by map", gain.show(Measure("", "")))
    for name in names[:2]:
        rows = played(pretrained("garbage", name), "garbage", None)
        report(f"{name}, on the built-in map", shown(rows, "delivered"))
    rows = played(pretrained("shift"), "shift")
    report("long shift: delivered", shown(rows, "delivered"), "55", mean(rows, "delivered") >= 55)
    stranded = shown(rows, "stranded", share=True)
    report("long shift: stranded", stranded, "under 15%", mean(rows, "stranded") < 0.15)
    # It goes on learning on one map as a mutualist, and is then tried as before.
    used = pretrained("garbage").train()
    report("after a training on one map: mutualists", shown(played(used, "garbage"), "delivered"))
    rows = played(used.set_strategy("selfish"), "garbage")
    report("after a training on one map: selfish, to own place", f"{own_share(rows):.1%}")


def from_blank() -> None:
    """Give intervals over seeds: on new maps, and then for Mabu's claim on the built-in map."""
    means: dict[str, list[float]] = {"mutualism": [], "selfish": []}
    for strategy, seed in ((strategy, seed) for strategy in means for seed in SEEDS):
        run = Run(
            "garbage", learner=LEARNER, strategy=strategy, seed=seed, settings={"new_maps": True}
        )
        means[strategy].append(mean(played(run.train(20_000), "garbage"), "delivered"))
    plain, least = Measure("", ""), min(means["mutualism"])
    report("blank mutualists, 20,000 new maps", estimate(means["mutualism"]).show(plain))
    report("the worst of those seeds", f"{least:.2f}", "9.3", least >= 9.3)
    report("blank selfish robots, 20,000 new maps", estimate(means["selfish"]).show(plain))
    report(
        "mutualists less selfish, seed by seed",
        difference(means["mutualism"], means["selfish"]).show(plain),
    )
    for strategy in means:
        runs = (Run("garbage", learner=LEARNER, strategy=strategy, seed=each) for each in SEEDS)
        means[strategy] = [sum(each.train().outcome()["delivered"]) for each in runs]
        report(f"blank, {strategy}, on the built-in map", estimate(means[strategy]).show(plain))
    report(
        "mutualists less selfish, seed by seed",
        difference(means["mutualism"], means["selfish"]).show(plain),
    )


def other_worlds() -> None:
    """Compare mutualists. Each learner's median run, of those on the built-in map, travels."""
    for world, name in ("coins", "reward"), ("goals", "steps"), ("commons", "apples"):
        for strategy in "mutualism", "selfish":
            for maps in None, MAPS:
                rows = played(pretrained(world, strategy), world, maps)
                where = "random maps" if maps else "built-in map"
                report(f"{world}, {name}: pretrained, {strategy}, {where}", shown(rows, name))
        for learner in LEARNERS:
            runs = [Run(world, learner=learner, strategy="mutualism", seed=each) for each in SEEDS]
            at_home = [mean(played(each.train(), world, None), name) for each in runs]
            figure = estimate(at_home).show(Measure("", ""))
            report(f"{world}, {name}: {learner}, trained on the built-in map", figure)
            median = runs[np.argsort(at_home)[len(runs) // 2]]
            report(
                f"{world}, {name}: that {learner}, random maps", shown(played(median, world), name)
            )


def speed() -> None:
    """Compare the processor's time for learning, in turns, so that a busy machine slows both."""
    rates: dict[str, list[float]] = {LEARNER: [], "symbiotic": []}
    for learner in list(rates) * 5:
        run = Run("garbage", learner=learner).train(500)
        began, first = process_time(), run.steps
        rates[learner].append((run.train(2000).steps - first) / (process_time() - began))
    ours, theirs = 2 * np.median(rates[LEARNER]), np.median(rates["symbiotic"])
    report("agent steps a second; symbiotic's joint steps", f"{ours:,.0f}; {theirs:,.0f}")
    scaled = float(ours * 6e6 / theirs)
    report("the same where symbiotic takes 6 million", f"{scaled:,.0f}", "400,000", scaled >= 4e5)


if __name__ == "__main__":
    for part in speed, garbage, from_blank, other_worlds:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
