"""The glossary says what each term of art means, and which fact of a run goes with it."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from render.window.glossary.facts import RunFacts
from sim.plugins.built_in import LEARNERS
from sim.strategies.weights import MUTUALISM, SELFISH


class Term(NamedTuple):
    name: str
    meaning: str  # true in any run
    fact: Callable[[RunFacts], str] | None = None  # a sentence about one run, or nothing
    forms: str = ""  # a regular expression, if the name and its plural are not all
    everyday: bool = False  # It is so common that it is underlined only under the pointer.


def _setting(name: str) -> Callable[[RunFacts], str]:
    return partial(RunFacts.setting, name=name)


def _strategy(name: str) -> Callable[[RunFacts], str]:
    return partial(RunFacts.followers, strategy=name)


_RUNS = (
    Term("step", "One moment, in which every agent chooses, acts and learns.",
         RunFacts.step, "steps?(?! back| on\\b)", everyday=True),
    Term("episode", "One round of the task. The world then starts again, and the agents keep "
         "what they have learned.", RunFacts.episode, everyday=True),
    Term("reward", "The number that the world pays an agent for what happens in a step. It is "
         "all that an agent learns from.", RunFacts.reward, everyday=True),
    Term("result", "A run's main measure, as a mean over its latest episodes.",
         RunFacts.result, everyday=True),
    Term("trained", "To train is to play many episodes quickly, so that the agents learn.",
         RunFacts.training, "(?:un|re)?trained|training", everyday=True),
    Term("outcome", "One more episode, played on a copy with no exploring and no learning. It "
         "shows what the agents have learned."),
    Term("stranded", "Left with too little energy to move, and away from any charger. That lasts "
         "until the episode ends.", RunFacts.stranded),
    Term("slip", "By chance, the world carries out a random action in place of the chosen one.",
         _setting("slip"), "slip(?:s|ped)?"),
    Term("new maps", "With this setting, each episode has a random map of its own. Only what holds "
         "on any map is then worth learning.", _setting("new_maps"),
         "new maps|new map each episode"),
    Term("branch", "A future that you left by changing the past. It is kept, so you can go back.",
         forms="branch(?:es)?", everyday=True),
    Term("digest", "A fingerprint of the run's whole state. Equal digests mean equal states."),
)  # fmt: skip

_CHOOSING = (
    Term("learner", "The method by which an agent chooses its actions and learns from rewards.",
         RunFacts.learner, everyday=True),
    *(Term(each.title, each.idea, forms=f"(?-i:{each.title})") for each in LEARNERS.values()),
    Term("state", "All that an agent can tell about its situation. Two situations that look the "
         "same to it are one state.", RunFacts.state),
    Term("view", "What an agent's states or inputs take in. With a smaller view there is less to "
         "learn, but more situations look the same.", RunFacts.state),
    Term("table", "Where an agent keeps what it has learned: a value for each action in each "
         "state.", RunFacts.tables),
    Term("network", "A formula with thousands of learned numbers, which turns what an agent sees "
         "into a value for each action. Unlike a table, it also fits what it has never met."),
    Term("input", "One thing that a network is told, such as that there is a wall 1 ahead. It is "
         "either on or off."),
    Term("sway", "How much of the best action's lead over the next best would go if one input were "
         "turned off. Inputs work together, so their sways need not add up.",
         forms="sway(?:s|ed)?|spoke most"),
    Term("pretrained", "Trained beforehand, on thousands of random maps and under many strategies. "
         "Such a network comes with symbiolab."),
    Term("value", "How much reward an agent expects, now and later, if it takes an action in a "
         "state. It is a belief, and it can be wrong.", RunFacts.value,
         "(?<!it )(?<!by )values?|believe[sd]|beliefs?"),
    Term("greedy", "Taking the action with the highest value, instead of exploring.",
         RunFacts.greedy),
    Term("exploring", "Taking a random action, to find out whether it is better than it seems.",
         RunFacts.exploring, "explor(?:ing|ed|es|e)"),
    Term("ε", "Epsilon is the chance that an agent explores in a step.", RunFacts.exploring),
    Term("tie", "Several actions share the highest value, so one of them is drawn by lot."),
    Term("aim", "The goal that an agent has picked for this episode. It acts on that goal's table.",
         RunFacts.aim, "aim(?:s|ed|ing)?"),
    Term("w", "What an episode has lately cost the whole group when this agent took a goal. The "
         "agent prefers the goal with the least w.", RunFacts.costs, "(?-i:w)"),
    Term("ω", "Omega is the chance that an agent aims for the goal with the least w.",
         _setting("omega")),
    Term("yield", "To leave a nearer goal to another agent.", forms="yield(?:s|ed|ing)?"),
)  # fmt: skip

_LEARNING = (
    Term("update", "After a step, an agent moves the value of its action towards the target.",
         RunFacts.update, "update[sd]?", everyday=True),
    Term("target", "What a step suggests that a value should be: its reward, plus γ × the best "
         "value in the next state.", RunFacts.target),
    Term("error", "The gap between a target and the value that was expected.",
         forms="^errors?$|(?<=the )errors(?= since)"),
    Term("α", "Alpha, the learning rate, is how far an update moves a value towards its target.",
         RunFacts.rate, "α|learning rate"),
    Term("γ", "Gamma, the discount, is how much a reward counts if it comes one step later.",
         RunFacts.discount, "γ|discount"),
    Term("discounted", "Added up so that later rewards count less: each step of waiting "
         "multiplies a reward by γ.", RunFacts.discount),
    Term("θ", "Theta is the share of the old w that is kept when an episode updates it.",
         _setting("theta")),
    Term("λ", "Lambda is the share of an error that is passed back to the step before.",
         _setting("trace_decay"), "λ|trace decay"),
    Term("decay", "The factor by which a setting, such as ε, is multiplied after each episode."),
    Term("visit", "One time that an agent has met a state.", everyday=True),
    Term("lead change", "A moment at which another line of the plot became the best."),
)  # fmt: skip

_COOPERATING = (
    Term("strategy", "Whose rewards an agent counts as it learns, and how much.",
         RunFacts.weights, "strateg(?:y|ies)", everyday=True),
    Term("weight", "How much an agent counts someone's reward: 1 in full, 0 not at all, and −1 as "
         "a loss.", RunFacts.weights),
    Term("selfish", "Counting only one's own reward. The paper calls this self-improvement.",
         _strategy(SELFISH), "selfish|self-improvement"),
    Term("own reward", "It counts only its own reward on the way, but it picks its goal by how "
         "the whole group does.", RunFacts.costs, "(?:^|(?<=[·,] ))own reward(?=$|[,:])"),
    Term("mutualist", "Counting every other agent's reward as much as one's own.",
         _strategy(MUTUALISM), "mutualis(?:ts?|m)"),
    Term("altruism", "Counting the others' rewards, and one's own as a loss.",
         _strategy("altruism")),
    Term("predation", "Counting one's own reward, and the others' as a loss.",
         _strategy("predation")),
    Term("harm", "As a strategy: counting everyone's reward as a loss.",
         _strategy("harm"), "^harm$|(?<=· )harm$"),
    Term("self-deterioration", "Counting only one's own reward, and that as a loss.",
         _strategy("self-deterioration")),
    Term("reciprocity", "Starting as a mutualist, and then counting another's reward for as long "
         "as it helps in return.", RunFacts.trust),
    Term("trust", "With reciprocity, an agent's weight on another's reward, from 0 to 1. It falls "
         "when the agent gives more than it gets back.", RunFacts.trust),
    Term("crowd", "More than 8 agents. Each then tells apart only itself and all the others, and "
         "its colour is that of its group.", RunFacts.population),
    Term("group", "The agents of a crowd that now have one strategy.", RunFacts.groups,
         "(?<!whole )(?<!the )group|groups"),
    Term("population", "How many agents there are. Those without a letter on the map are placed "
         "by the run's seed.", RunFacts.population),
    Term("imitation", "After an episode, an agent may take the weights of another that earned "
         "more. So strategies spread.", RunFacts.imitators, "imitat(?:ion|ing|es?|ors?)"),
    Term("credit", "Which rewards the weights apply to: only those that the agent's own action "
         "caused, or all that were paid in the step.", _setting("credit")),
    Term("dilemma", "Each agent can gain by being selfish, and yet all earn less when all are "
         "selfish than when all are mutualists."),
    Term("point of no return", "The step after which even a better learner, taking over, could "
         "earn little more in the episode."),
)  # fmt: skip

_MEASURING = (
    Term("seed", "The number that fixes a run's luck. The same seed gives the same run, and "
         "other seeds show how much is chance.", RunFacts.seed),
    Term("set-up", "A map with its learners, strategies and settings: all of a run but its seed.",
         RunFacts.set_up),
    Term("median", "The middle one, when all are put in order. A typical run is the median of its "
         "set-up's seeds.", RunFacts.median, "median|typical"),
    Term("middle 80%", "The range that is left without the lowest tenth of the seeds and the "
         "highest. A run outside it is unusual.", RunFacts.middle, "middle 80%|unusually"),
    Term("interval", "The range in which the true mean probably lies. Of many 95% intervals, "
         "about 95 in 100 hold it.", forms="(?:95% )?intervals?"),
    Term("replay", "Playing on from the same moment on a copy, with other luck, to see what "
         "follows."),
    Term("random play", "What agents achieve if they pick every action by lot.",
         forms="random play|^random(?= [−0-9]|$)"),
    Term("best possible", "The fewest steps in which any plan could end an episode on this map."),
    Term("lower bound", "No plan can end an episode in fewer steps, though the best may need "
         "more."),
)  # fmt: skip

GLOSSARY = {
    "Runs": _RUNS,
    "Choosing": _CHOOSING,
    "Learning": _LEARNING,
    "Cooperating": _COOPERATING,
    "Measuring": _MEASURING,
}
TERMS = [term for group in GLOSSARY.values() for term in group]
_ANY_TERM = re.compile(
    r"(?<!\w)(?=[^\W\d]|95)(?:{})(?!\w)".format(
        "|".join(f"({term.forms or re.escape(term.name) + 's?'})" for term in TERMS)
    ),
    re.IGNORECASE,
)


class Mention(NamedTuple):
    """A mention is a term in a line of text, with the place of its letters."""

    term: Term
    start: int
    end: int


@lru_cache(maxsize=2048)
def mentions(line: str) -> tuple[Mention, ...]:
    found = _ANY_TERM.finditer(line)
    return tuple(Mention(TERMS[(each.lastindex or 1) - 1], *each.span()) for each in found)
