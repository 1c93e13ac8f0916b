"""A set-up is a scenario with the learners, strategies and settings that a run has come to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.engine.layout import agent_label
from sim.history.branches import Branch
from sim.history.playhead import Entry
from sim.learners.building import learner_settings
from sim.running.edits import Agents, ChangeSetting, Edit, Forget, Reseed, SetStrategy, SwapLearner
from sim.running.map_edit import ChangeMap
from sim.scenarios.scenario import Scenario
from sim.support.settings import Value

_EVERYDAY_NAMES = {"self-improvement": "selfish", "mutualism": "mutualist"}


class Name(NamedTuple):
    title: str  # what sets it apart
    rest: str  # its learner and strategy, where the title leaves them out


def branch_of(base: Scenario, set_up: Scenario, seed: int, steps: int) -> Branch:
    """Return the future of a run of `base` that is the run of `set_up` on `seed`."""
    edits: list[Edit] = []
    if set_up.map != base.map:
        edits.append(
            moved := ChangeMap(tuple(range(len(base.agents))), str(set_up.map), set_up.name)
        )
        base = moved.changed(base)
    swaps: dict[str, Agents] = defaultdict(tuple)
    strategies: dict[str, Agents] = defaultdict(tuple)
    settings: dict[tuple[str, Value], Agents] = defaultdict(tuple)
    for agent, (plan, first) in enumerate(zip(set_up.agents, base.agents, strict=True)):
        if plan.learner != first.learner:
            swaps[plan.learner] += (agent,)
        had = base.weights(agent, plan.learner), first.adaptation * (first.learner == plan.learner)
        if (set_up.weights(agent), plan.adaptation) != had:
            strategies[plan.adaptation] += (agent,)
        usual = _settings(base, agent, plan.learner)
        for name, value in _settings(set_up, agent, plan.learner).items():
            if value != usual[name]:
                settings[name, value] += (agent,)
    edits += [
        Reseed(tuple(range(len(base.agents))), seed),
        *_forgetting(base, set_up),
        *(SwapLearner(agents, name) for name, agents in swaps.items()),
        *(
            SetStrategy(agents, tuple(map(set_up.weights, agents)), adaptation)
            for adaptation, agents in strategies.items()
        ),
        *(ChangeSetting(agents, name, value) for (name, value), agents in settings.items()),
    ]
    return Branch(tuple(Entry(0, 0, edit) for edit in edits), steps, {})


def _forgetting(base: Scenario, set_up: Scenario) -> Iterator[Edit]:
    """Yield the edits that clear each warm start that `set_up` has lost."""
    for agent, start in base.starts.items():
        if agent not in set_up.starts:
            own = base.agents[agent].learner
            if own == start.learner:
                yield Forget((agent,))
            else:
                there, back = (SwapLearner((agent,), name) for name in (start.learner, own))
                yield from (there, Forget((agent,)), back)


def _settings(scenario: Scenario, agent: int, learner: str) -> dict[str, Value]:
    """Return the world's settings, and those that an agent with this learner starts with."""
    own = learner_settings(scenario.learners[learner].code)
    return {each.name: scenario.value(each.name, agent, learner) for each in own} | {
        name: scenario.value(name) for name in scenario.world_settings
    }


def strategy_word(name: str) -> str:
    return _EVERYDAY_NAMES.get(name, name)


def names_of(set_ups: Sequence[Scenario]) -> list[Name]:
    """Name each by what tells it from the others, and by any setting or map of its own."""
    facets = [
        _facets(each) | map_name for each, map_name in zip(set_ups, _maps(set_ups), strict=True)
    ]
    names = []
    for own, set_up in zip(facets, set_ups, strict=True):
        rivals, telling = facets, []
        for key in dict.fromkeys(key for each in facets for key in each):
            alike = [each for each in rivals if each.get(key) == own.get(key)]
            if len(alike) < len(rivals) and key in own:
                telling.append(key)
            rivals = alike
        # A learner's name alone stands for it with its usual strategy.
        if telling == ["learner"] and any(plan.strategy for plan in set_up.agents):
            telling.append("strategy")
        chosen = {"map", *set_up.settings, *(key for e in set_up.agents for key in e.settings)}
        telling += [
            key
            for key in own
            if key in chosen
            and key not in telling
            and any(e.get(key, own[key]) != own[key] for e in facets)
        ]
        telling = telling or ["learner"]
        if "start" in own and "start" not in telling:
            telling.append("start")  # so that it is never taken for a set-up that begins blank
        parts = [own[key] for key in telling]
        title = ("; " if any("," in each for each in parts) else ", ").join(parts)
        rest = " · ".join(own[key] for key in ("learner", "strategy") if key not in telling)
        names.append(
            Name(title[0].upper() + title[1:] if telling[0] in ("strategy", "map") else title, rest)
        )
    return names


def _maps(set_ups: Sequence[Scenario]) -> list[dict[str, str]]:
    """Name each one's map by its scenario or, if an edit kept that name, by a number."""
    maps = list(dict.fromkeys(each.map for each in set_ups))
    named = len({each.name for each in set_ups}) == len(maps)
    return [
        {"map": f"map “{each.name}”" if named else f"map {maps.index(each.map) + 1}"}
        if maps[1:]
        else {}
        for each in set_ups
    ]


def _facets(set_up: Scenario) -> dict[str, str]:
    agents = range(len(set_up.agents))
    learners = [plan.learner for plan in set_up.agents]
    facets = {
        "learner": _of_each([set_up.learners[each].title for each in learners], "Mixed learners"),
        "strategy": _of_each(
            [strategy_word(set_up.strategy_name(agent)) for agent in agents], "mixed strategies"
        ),
    }
    starts = [plan.start_for() for plan in set_up.agents]
    if any(starts):
        origins = [f"from {each.name}" if each else "untrained" for each in starts]
        facets["start"] = _of_each(origins, "from other runs")
    settings = [_settings(set_up, agent, learners[agent]) for agent in agents]
    for name, setting in set_up.catalog.items():
        if shown := [setting.show(each[name]) for each in settings if name in each]:
            facets[name] = f"{setting.symbol} = {'/'.join(dict.fromkeys(shown))}"
    return facets


def _of_each(words: list[str], mixed: str) -> str:
    """Return the word that all agents share, or else say who has which."""
    kinds = list(dict.fromkeys(words))
    if len(kinds) == 1:
        return kinds[0]
    lone = [agent for agent, each in enumerate(words) if words.count(each) == 1]
    if len(kinds) > 2 or not lone:
        return mixed
    return ", ".join(
        f"{agent_label(words.index(each)) if words.index(each) in lone else 'others'} {each}"
        for each in kinds
    )
