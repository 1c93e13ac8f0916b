"""Says in plain sentences why an agent acted as it did. Each follows from an explanation."""

from sim.engine import layout
from sim.inspection.present.choices import plays_a_policy
from sim.inspection.present.explanation import MANNERS, Explanation
from sim.inspection.wording import figure, listed
from sim.learners.contract.explanations import Aim
from sim.running.simulation import Simulation
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import goal_distances

_MOST_CELLS = 20_000  # On a larger map, finding distances would take longer than a frame.


def plain_reasons(simulation: Simulation, agent: int, found: Explanation) -> list[str]:
    """Return the sentences, with the main one first. An aim matters more than a single step."""
    sentences = [_why_the_action(found, plays_a_policy(simulation, agent))]
    if found.failure:
        sentences.append(f"But it {found.failure}.")
    elif deeds := [each.words for each in simulation.world.events if each.words in found.events]:
        sentences[0] += f" It {listed(deeds)}."
    if found.aim:
        return [_why_the_aim(simulation.world, agent, found.agent, found.aim), *sentences]
    return [*sentences, *filter(None, [_whose_reward(simulation, agent, found)])]


def _why_the_action(found: Explanation, is_rating: bool) -> str:
    did, best = f"{found.agent} {found.did}", found.best_actions
    if found.reason:
        return f"{did}. Its reason: {found.reason.rstrip('.')}."
    if found.manner == MANNERS[layout.ONLY_CHOICE]:
        return f"{did}, as it had no other choice."
    if found.manner in (MANNERS[layout.GREEDY], MANNERS[layout.TIE]):
        if not found.has_values:
            return f"{did} by lot."
        return f"{did} {_for_its_value(found, is_rating)}."
    how = {
        MANNERS[layout.EXPLORING]: "by chance: it was exploring",
        MANNERS[layout.STEERED]: "because you steered it",
    }.get(found.manner, "by its learner's own rule")
    if not found.has_values:
        return f"{did} {how}."
    if len(best) == sum(each is not None for each in found.deciding):
        return f"{did} {how}. All its actions were in a tie."
    number = "rating" if is_rating else "value"
    if best == [found.action]:
        return f"{did} {how}. That also had its highest {number}."
    return f"{did} {how}. Its highest {number} was for {_named(found, best)}."


def _named(found: Explanation, actions: list[int]) -> str:
    names = [f"“{found.actions[each]}”" for each in actions]
    return listed(names) if 0 < len(names) <= 3 else f"{len(names)} actions"


def _for_its_value(found: Explanation, is_rating: bool) -> str:
    value = found.deciding[found.action] or 0.0
    if len(found.best_actions) > 1:
        tied = _named(found, found.best_actions)
        if is_rating:
            return f"by lot: its policy gives the same rating, {figure(value)}, to {tied}"
        return f"by lot: it expects the same reward, {figure(value)}, from {tied}"
    # Tables that compete each offer their values, so the runner-up may be in another table.
    rows = [found.deciding] if found.means or found.aim else [each.values for each in found.tables]
    rivals = [
        (each, action)
        for row in rows
        for action, each in enumerate(row)
        if each is not None and each < value and action != found.action
    ]
    why = "its policy rates that highest" if is_rating else "it expects the most reward from that"
    words = f"because {why}: {figure(value)}"
    if not rivals:
        return words
    second, action = max(rivals)
    alone = len({at for each, at in rivals if each == second}) == 1
    rival = f"“{found.actions[action]}”" if alone else "the next best"
    if figure(second) == figure(value):
        return f"{words}, just ahead of {rival}"
    return f"{words}, against {figure(second)} for {rival}"


def _whose_reward(simulation: Simulation, agent: int, found: Explanation) -> str:
    """Say whose rewards count, if the step's update shows that the learner uses its weights."""
    count, weights = len(simulation.agents), simulation.weights(agent)
    if count < 2 or found.relationships or not any(each.update for each in found.tables):
        return ""
    own, others = stance = simulation.stance(agent)
    if stance.weights(agent, count) != weights:
        return ""
    whose = "the others'" if count > 2 else f"{layout.agent_label(1 - agent)}'s"
    if (own, others) == (1, 0):
        return f"It counts only its own reward, and not {whose}."
    if (own, others) == (1, 1):
        return f"It counts {whose} reward as its own."
    return f"It counts its own reward × {figure(own)}, and {whose} × {figure(others)}."


def _why_the_aim(world: AnyWorld, agent: int, who: str, aim: Aim) -> str:
    w = aim.w
    if len(w) < 2:
        return f"{who} {_aims_for(world, agent, aim.goal)[0]}, {aim.reason}."
    least, second, *_ = sorted(w, key=w.__getitem__)
    aims, yielded = _aims_for(world, agent, least)
    other = yielded or second
    if w[least] == w[other] or 0 in (w[least], w[other]):  # as a w is before its first episode
        costs = f"{figure(w[least])} for {least}, and {figure(w[other])} for {other}"
        return f"{who} aims for {aim.goal}, {aim.reason}. Its w is {costs}."
    better = (
        f"the whole group has lately done better that way: {_compared(world, w[least], w[other])}"
    )
    because = f"because {better} when {who} took {other}."
    if aim.goal == least:
        return f"{who} {aims}, {because}"
    return f"This time {who} aims for {aim.goal}, {aim.reason}. It prefers {least}, {because}"


def _compared(world: AnyWorld, least: float, other: float) -> str:
    if round(least, 1) != round(other, 1):
        least, other = round(least, 1), round(other, 1)
    if world.cost_name == World.cost_name:
        return f"a reward of about {figure(-least)}, against {figure(-other)}"
    return f"about {figure(least)} {world.cost_name}, against {figure(other)}"


def _aims_for(world: AnyWorld, agent: int, goal: str) -> tuple[str, str]:
    """Return the words for an aim, and the nearer goal that the agent yields by it, if any."""
    nearest = nearest_goal(world, agent)
    if nearest and nearest != goal:
        return f"yields the nearer {nearest} and aims for {goal}", nearest
    return f"aims for {goal}", ""


def nearest_goal(world: AnyWorld, agent: int) -> str:
    """Name the goal nearest to an agent's start, if goals are claimed and just one is nearest."""
    drawn = world.layout
    on_the_map = world.exclusive_goals and 0 < len(drawn.goals) == world.goal_count
    varies = world.setting("random_starts") or world.setting("new_maps")
    if not on_the_map or varies or drawn.height * drawn.width > _MOST_CELLS:
        return ""
    steps = goal_distances(drawn)[agent]
    return world.goal_name(steps.index(min(steps))) if steps.count(min(steps)) == 1 else ""
