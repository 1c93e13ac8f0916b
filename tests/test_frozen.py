"""The same scenario, seed and edits give the same actions, values and curves in every release.

Numbers are pinned in tests/data/frozen.json, and never change. The words that explain them are
pinned apart, in wording.json, so that they can be improved. `python -m tests.test_frozen` adds
any missing cases to the first file, and rewrites the second.
"""

import hashlib
import json
from dataclasses import astuple

import numpy as np
import pytest

import symbiolab
from tests.helpers import ROOT

DATA = ROOT / "tests" / "data"
FROZEN, WORDING = DATA / "frozen.json", DATA / "wording.json"
LEARNERS = ("q", "sociality", "symbiotic", "team")
CROWDED = {
    "goals": "a.b.c.d\n.#...#.\n1.2.3.4\n.......\n5.6#7.8\ne.f.g.h",
    "garbage": "a.b*c.d\n*#.*.#*\n1.2+3.4\n.*.*.*.\n5.6#7.8\ne*f.g*h",
    "coins": "a.b.c.d\n.#...#.\n.......\n...#...\ne.f.g.h",
    "commons": "a.b.c.d\n.#***#.\n*..*..*\n**.#.**\ne.f.g.h",
}
USERS = {
    name: f"{DATA / 'learners' / 'researchers.py'}:{name}"
    for name in ("ExpectedSarsa", "SarsaLambda", "WoLF")
}
CASES = [f"{world} {name} {count}" for world in CROWDED for name in LEARNERS for count in (2, 8)]
CASES += [f"{world} {name} 2" for world in ("goals", "garbage") for name in USERS]
CASES += [f"garbage team {count} today" for count in (2, 8)]
CASES += ["garbage team 8 shift", "coins q 8 reciprocity"]
CASES += [f"{world} sociality 8 classroom" for world in CROWDED]
# A case with no variant runs team under its first rules, as do the runs that were saved then.
VARIANTS = {
    "": {"own_condition": False, "stranding_ends": False},
    "today": {},
    "shift": {"regrow": 0.05},
    "reciprocity": {},
    "classroom": {"slip": 0.2, "step_reward": -0.1, "random_starts": True},
}
RELEASED = {
    folder / name: expected
    for folder in (DATA / "released", DATA / "released" / "version-2")
    for name, expected in json.loads((folder / "expected.json").read_text()).items()
}


def scenario(world, count):
    return world if count == "2" else {"world": world, "map": CROWDED[world]}


def short_hash(*parts):
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def numbers_in(value):
    if isinstance(value, list | tuple):
        return [numbers_in(each) for each in value if not isinstance(each, str)]
    return value


def stretch(run, steps, known, words):
    """Return a hash for each kind of number that the next steps show, and add to `words`."""
    actions, reasons = [], []
    for _ in range(steps):
        found = [run.step().explain(0), run.explain(len(run.agents) - 1)]
        actions.append([(each.position, each.score) for each in run.agents])
        actions.append([each.action for each in found])
        for each in found:
            reasons.append([each.winner, each.aim and list(each.aim.w.values())])
            words.append([each.saw, each.aim and vars(each.aim)])
            if known:
                words.append([each.manner, each.events])
            for table in each.tables:
                updates = list(filter(None, (table.update, table.late_update)))
                reasons.append([table.values, [numbers_in(astuple(u)) for u in updates]])
                words.append([table.name, [u.equations(12) for u in updates]])
    curve = run.curve()
    return {
        "steps": run.steps,
        "actions": short_hash(actions),
        "reasons": short_hash(reasons),
        "values": short_hash([run.values(agent).tolist() for agent in range(len(run.agents))]),
        "curves": short_hash(curve.steps.tolist(), curve.score.tolist(), run.outcome()),
    }


def behaviour(case):
    """Return the hashes of a case's numbers, and the hash of its words."""
    world, learner, count, variant, *_ = *case.split(), ""
    run = symbiolab.Run(
        scenario(world, count),
        seed=11,
        learner=USERS.get(learner, learner),
        strategy=variant if variant == "reciprocity" else None,
        settings={"max_steps": 60, **VARIANTS[variant]},
    )
    # How a user's own rule came to a choice is not known, and so not pinned.
    episodes, known = (3, False) if learner in USERS else (600, True)
    words = []
    found = [stretch(run, 70, known, words), stretch(run.train(episodes), 70, known, words)]
    run.set_strategy("predation", "b").set("alpha", 0.25).steer(run.actions[0], "a")
    run.step(7).swap("sociality" if learner == "team" else "team", "a")
    found.append(stretch(run.train(episodes // 3), 70, known, words))
    found.append(stretch(run.forget("b").step(5).swap(run.agents[1].learner), 70, known, words))
    return found, short_hash(words)


def observations(case):
    environment = symbiolab.parallel_env(scenario(*case.split()), max_steps=40)
    seen, moves = [], np.random.RandomState(0)
    environment.reset(seed=3)
    for _ in range(300):
        if not environment.agents:
            environment.reset()
        choices = len(environment.action_names)
        found, *rest = environment.step(
            {each: moves.randint(choices) for each in environment.agents}
        )
        seen.append([[part.tolist() for part in each.values()] for each in found.values()])
        seen.append(rest)
    return short_hash(seen, environment.observation_space("agent_0")["observation"].nvec.tolist())


ENVIRONMENTS = [f"{world} {count}" for world in CROWDED for count in (2, 8)]


@pytest.mark.parametrize("case", CASES)
def test_a_world_and_learner_behave_as_they_did(case):
    numbers, words = behaviour(case)
    assert numbers == json.loads(FROZEN.read_text())[case]
    assert words == json.loads(WORDING.read_text())[case], "Only the wording changed."


@pytest.mark.parametrize("case", ENVIRONMENTS)
def test_an_environment_behaves_as_it_did(case):
    assert observations(case) == json.loads(FROZEN.read_text())[case]


def report(run, expected):
    """Return what `expected` has of a run. Version 1's digests were other strings."""
    values = [run.values(agent) for agent in range(len(run.agents))]
    return {
        "steps": run.steps,
        "positions": [list(agent.position) for agent in run.agents],
        "outcome": run.outcome(),
        "values": pytest.approx(
            sum(np.abs(each[np.isfinite(each)]).sum() for each in values), 1e-12
        ),
        "score": pytest.approx(run.curve().score.sum(), 1e-12),
    } | ({"digest": run.digest()} if "digest" in expected else {})


@pytest.mark.filterwarnings("error::UserWarning")  # with which a run opens that cannot rewind
@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name} {path.name}")
def test_a_released_run_opens_rewinds_replays_and_resumes(path, tmp_path):
    expected = RELEASED[path]
    saved, later, earlier = (expected[each] for each in ("saved", "500 steps on", "earlier"))
    first_code = {"learner": "hysteretic.py:Hysteretic"} if "python" in path.name else {}
    code = {kind: str(path.parent / to) for kind, to in expected.get("code", first_code).items()}
    first = symbiolab.Run.open(path.with_suffix(".symbio"), **code)
    first.save(tmp_path / "again.symbio")
    for run in first, symbiolab.Run.open(tmp_path / "again.symbio", **code):
        digest, reasons = run.digest(), str(run.explain("b"))
        assert report(run, saved) == saved
        assert report(run.fork().step(500), later) == later
        assert report(run.seek(earlier["steps"]), earlier) == earlier
        replayed = run.seek(0).step(saved["steps"])
        assert (replayed.digest(), str(replayed.explain("b"))) == (digest, reasons)


def write(path, cases):
    lines = (f" {json.dumps(case)}: {json.dumps(found)}" for case, found in cases.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    now = {case: behaviour(case) for case in CASES}
    numbers = {case: found[0] for case, found in now.items()}
    numbers |= {case: observations(case) for case in ENVIRONMENTS}
    write(FROZEN, numbers | json.loads(FROZEN.read_text()))
    write(WORDING, {case: found[1] for case, found in now.items()})
