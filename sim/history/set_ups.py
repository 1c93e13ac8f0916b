"""A set-up is a scenario together with a choice of learners, strategies and settings.

This file gives the edits that turn one set-up into another, and names set-ups that are compared.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.engine.layout import agent_label, is_crowd
from sim.history.branches import Branch
from sim.history.playhead import LogEntry
from sim.running import edits
from sim.running.alike import firsts, models
from sim.running.edits import Agents, Edit, Forget, SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.scenario import PRETRAINED, AgentPlan, Scenario
from sim.strategies.weights import EVERYDAY_NAMES, SELFISH
from sim.support.settings import Value

_MOST_COUNTED = 3  # kinds of agent in a crowd's name


class SetUpName(NamedTuple):
    title: str  # what makes the set-up different from the others
    subtitle: str  # its learner and strategy, if the title leaves them out


def branch_of(base: Scenario, set_up: Scenario, seed: int, steps: int) -> Branch:
    """Return a branch whose edits at step 0 turn a run of `base` into a run of `set_up`."""
    made: list[Edit] = []
    everyone = tuple(range(len(base.agents)))
    picture, new_maps = str(set_up.map), bool(set_up.value("new_maps"))
    population = set_up.population if set_up.population != base.population else None
    if set_up.map != base.map or new_maps != base.value("new_maps") or population is not None:
        change = edits.ChangeMap(everyone, picture, set_up.name, population=population)
        if new_maps != base.value("new_maps"):
            change = edits.SetNewMaps(
                everyone, picture, set_up.name, on=new_maps, population=population
            )
        made.append(change)
        base = change.changed(base)
    swaps: dict[str, Agents] = defaultdict(tuple)
    pretrained: Agents = ()
    strategies: dict[str, Agents] = defaultdict(tuple)
    settings: dict[tuple[str, Value], Agents] = defaultdict(tuple)
    alike = firsts(zip(models(set_up), models(base), strict=True))
    changes = {agent: _changed_settings(base, set_up, agent) for agent in set(alike)}
    for agent, (plan, first) in enumerate(zip(set_up.agents, base.agents, strict=True)):
        if _is_pretrained(plan) and not _is_pretrained(first):
            pretrained += (agent,)
        elif plan.learner != first.learner:
            swaps[plan.learner] += (agent,)
        adaptation = first.adaptation if first.learner == plan.learner else ""
        old_strategy = base.weights(agent, plan.learner), adaptation
        if (set_up.weights(agent), plan.adaptation) != old_strategy:
            strategies[plan.adaptation] += (agent,)
        for name, value in changes[alike[agent]]:
            settings[name, value] += (agent,)
    made += edits.Reseed(everyone, seed), *_warm_starts_to_forget(base, set_up)
    made += [SwapLearner(agents, name) for name, agents in swaps.items()]
    if pretrained:
        made.append(edits.UsePretrained.of(set_up.starts[pretrained[0]], pretrained))
    for adaptation, agents in strategies.items():
        made.append(edits.SetStrategy(agents, tuple(map(set_up.weights, agents)), adaptation))
    made += [edits.ChangeSetting(agents, name, value) for (name, value), agents in settings.items()]
    return Branch(tuple(LogEntry(0, 0, edit) for edit in made), steps, {})


def _is_pretrained(plan: AgentPlan) -> bool:
    start = plan.start_for()
    return start is not None and start.source == PRETRAINED


def _warm_starts_to_forget(base: Scenario, set_up: Scenario) -> Iterator[Edit]:
    """Yield the edits that clear each warm start that `base` has and `set_up` does not."""
    losers: dict[tuple[str, str], Agents] = defaultdict(tuple)
    for agent, start in base.starts.items():
        if agent not in set_up.starts:
            losers[start.learner, base.agents[agent].learner] += (agent,)
    for (learner, own), agents in losers.items():
        if own == learner:
            yield Forget(agents)
        else:
            yield from (SwapLearner(agents, learner), Forget(agents), SwapLearner(agents, own))


def _changed_settings(base: Scenario, set_up: Scenario, agent: int) -> list[tuple[str, Value]]:
    usual, wanted = (_settings(each, agent, set_up.agents[agent]) for each in (base, set_up))
    return [(name, value) for name, value in wanted.items() if value != usual[name]]


def _settings(scenario: Scenario, agent: int, plan: AgentPlan) -> dict[str, Value]:
    """Return the world's settings, and the agent's with this plan's learner and strategy."""
    own = scenario.settings_of(plan.learner, plan.adaptation)
    values = {each.name: scenario.value(each.name, agent, plan.learner) for each in own}
    return values | {name: scenario.value(name) for name in scenario.world_settings}


# Naming set-ups


def aims_for_the_group(run: Scenario | Simulation, agent: int) -> bool:
    """Say whether an agent picks its goal for the group's sake, whatever reward it counts."""
    learner = (
        run.learners[run.agents[agent].learner] if isinstance(run, Scenario) else run.learner(agent)
    )
    return learner.code._aims_for_the_group(lambda name: run.value(name, agent))


def strategy_word_of(run: Scenario | Simulation, agent: int) -> str:
    return strategy_word(run.strategy_name(agent), aims_for_the_group(run, agent))


def strategy_word(name: str, for_the_group: bool = False) -> str:
    """Return the everyday word for a strategy, such as "selfish".

    An agent that aims for the group is not selfish, even if it counts only its own reward.
    """
    if name == SELFISH and for_the_group:
        return "own reward"
    return EVERYDAY_NAMES.get(name, name)


def set_up_names(set_ups: Sequence[Scenario]) -> list[SetUpName]:
    """Name each set-up by the features in which it differs from the others."""
    features = [_features(each) for each in set_ups]
    maps = list(dict.fromkeys(each.map for each in set_ups))
    if len(maps) > 1:
        # An edited map can keep its scenario's name. The maps are then told apart by number.
        named = len({each.name for each in set_ups}) == len(maps)
        for own, each in zip(features, set_ups, strict=True):
            own["map"] = f"map “{each.name}”" if named else f"map {maps.index(each.map) + 1}"
    names = []
    strategies = {tuple(_strategies(each)) for each in set_ups}
    for own, set_up in zip(features, set_ups, strict=True):
        keys = _title_keys(set_up, own, features, len(strategies) > 1)
        parts = [own[key] for key in keys]
        title = ("; " if any("," in each for each in parts) else ", ").join(parts)
        if keys[0] in ("strategy", "map"):
            title = title[0].upper() + title[1:]
        subtitle = " · ".join(own[key] for key in ("learner", "strategy") if key not in keys)
        names.append(SetUpName(title, subtitle))
    return names


def _title_keys(
    set_up: Scenario, own: dict[str, str], features: list[dict[str, str]], strategies_differ: bool
) -> list[str]:
    """Choose which of a set-up's `own` features go in its title, given the features of all."""
    # Take each feature that rules out some of the set-ups that still look the same.
    remaining, keys = features, []
    for key in dict.fromkeys(key for each in features for key in each):
        alike = [each for each in remaining if each.get(key) == own.get(key)]
        if len(alike) < len(remaining) and key in own:
            keys.append(key)
        remaining = alike
    # Beside other strategies, a learner's name alone would mean its default strategy.
    if keys == ["learner"] and any(plan.strategy for plan in set_up.agents) and strategies_differ:
        keys.append("strategy")
    # Add the map and the settings that the user chose, if another set-up differs in them.
    chosen = {"map", *set_up.settings, *(key for plan in set_up.agents for key in plan.settings)}
    for key, words in own.items():
        if key in chosen and key not in keys and any(e.get(key, words) != words for e in features):
            keys.append(key)
    keys = keys or ["learner"]
    if "start" in own and "start" not in keys:
        keys.append("start")  # A warm start must never look like an untrained set-up.
    return keys


def _features(set_up: Scenario) -> dict[str, str]:
    """Describe a set-up's learners, strategies, warm starts and each of its settings."""
    agents = dict.fromkeys(models(set_up))
    learners = [plan.learner for plan in set_up.agents]
    titles = [set_up.learners[each].title for each in learners]
    features = {
        "learner": _summary(titles, "Mixed learners"),
        "strategy": _describe_strategies(set_up),
    }
    starts = [plan.start_for() for plan in set_up.agents]
    if all(map(_is_pretrained, set_up.agents)):
        features["learner"] = f"{PRETRAINED.capitalize()} {features['learner']}"
    elif any(starts):
        origins = [f"from {each.name}" if each else "untrained" for each in starts]
        features["start"] = _summary(origins, "from other runs")
    settings = [_settings(set_up, agent, set_up.agents[agent]) for agent in agents]
    for name, setting in set_up.catalog.items():
        if shown := [setting.show(each[name]) for each in settings if name in each]:
            values = list(dict.fromkeys(shown))
            if set_up.is_crowd and len(values) > _MOST_COUNTED:
                values = [f"{len(values)} values"]
            features[name] = f"{setting.symbol} = {'/'.join(values)}"
    return features


def _strategies(set_up: Scenario) -> list[str]:
    """Return the name of each agent's strategy."""
    names = {agent: set_up.strategy_name(agent) for agent in set(models(set_up))}
    return [names[model] for model in models(set_up)]


def _describe_strategies(set_up: Scenario) -> str:
    """Sum up the strategies, as in "48 mutualist, 16 selfish, with imitation"."""
    words = {agent: strategy_word_of(set_up, agent) for agent in set(models(set_up))}
    adaptations, ending = {plan.adaptation for plan in set_up.agents}, ""
    name = adaptations.pop() if set_up.is_crowd and len(adaptations) == 1 else ""
    # What such a strategy spreads depends on the weights that the agents begin with.
    if name and not set_up.adaptations[name].code.names_group:
        words = {agent: strategy_word(str(set_up.stance(agent))) for agent in words}
        ending = f", with {name}"
    return _summary([words[model] for model in models(set_up)], "mixed strategies") + ending


def _summary(words: list[str], mixed: str) -> str:
    """Sum up one word for each agent, as in "selfish" or "A selfish, others mutualist".

    A crowd is summed up by counts, as in "48 mutualist, 16 selfish".
    """
    counts = Counter(words)
    if len(counts) == 1:
        return words[0]
    if is_crowd(len(words)) and len(counts) <= _MOST_COUNTED:
        return ", ".join(f"{count} {word}" for word, count in counts.most_common())
    if is_crowd(len(words)) or len(counts) > 2 or 1 not in counts.values():
        return mixed
    return ", ".join(
        f"{agent_label(words.index(word)) if count == 1 else 'others'} {word}"
        for word, count in counts.items()
    )
