"""These commands change the learner or the strategy.

While Watch or Compare plays, a change is followed by a time-lapse of its training. In Debug, while
paused, or with the pretrained network, it is only an edit.
"""

from dataclasses import dataclass, field

from render.commands.crowd import rarer_strategy
from render.commands.edits import Edits
from render.commands.group import CommandGroup
from render.commands.showcase import Showcase, is_our_network, set_up_branch
from render.seeds import pretrained
from render.seeds.progress import episodes_to_go, is_trained
from render.seeds.reasons import also_changed
from render.seeds.seeds import PendingSwitch, Seeds, edits_and_bookmarks
from sim.history.timeline import RestorePoint
from sim.running.edits import Forget, SetStrategy, SwapLearner, apply_edit
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.pretrained import LEARNER
from sim.scenarios.scenario import Scenario
from sim.storage.pretrained import has_pretrained, is_pretrained, to_pretrained
from sim.strategies.weights import MUTUALISM, SELFISH, starting_stance
from sim.support.slicing import Job


@dataclass
class Swaps(CommandGroup):
    _seeds: Seeds
    _edits: Edits
    _showcase: Showcase
    _trained: list[tuple[Scenario, RestorePoint]] = field(default_factory=list)  # as each was left
    _typical: list[Scenario] = field(default_factory=list)  # whose typical runs were swapped away

    def expect_mutualism(self) -> None:
        """Train the seeds for M in spare time, as M is the step that the first minute suggests."""
        twin = self._run.simulation.copy(sharing_tables=True)
        apply_edit(twin, SetStrategy.read(twin.scenario, self._opposite, self._edits.targets))
        self._seeds.ahead = self._seeds.sampler.sample_of(current_scenario(twin))

    def swap(self, number: int) -> None:
        """Swap to the learner with this number, counted from 1, if there is such a learner."""
        learners = list(self._run.simulation.learners)
        if number > len(learners):
            return
        name, before = learners[number - 1], current_scenario(self._run.simulation)
        is_network = is_our_network(before, name)
        if is_network and self._wants_pretrained():
            self._use_pretrained(before)
        elif edit := self._edits.swapping_to(name):
            is_new = is_network and not self._has_own_network()
            words = also_changed(self._change(edit), before)
            if is_new:
                self._notices.say(f"No pretrained network fits here, so it starts blank. {words}")
            elif words:
                self._notices.say(f"Each learner has its own strategy. {words}")

    def _has_own_network(self) -> bool:
        """Say whether the agents have a network that they did not get pretrained."""
        simulation = self._run.simulation
        states, plans = simulation.state.learner_states(LEARNER), simulation.scenario.agents
        return any(
            (states[agent].last_step or plans[agent].start_for(LEARNER))
            and not is_pretrained(simulation.scenario, agent)
            for agent in self._edits.targets
        )

    def _wants_pretrained(self) -> bool:
        """A network of their own is resumed first. The key then leads on to the pretrained one."""
        simulation, targets = self._run.simulation, self._edits.targets
        in_use = all(simulation.learner(agent).name == LEARNER for agent in targets)
        return has_pretrained(simulation.scenario) and (in_use or not self._has_own_network())

    def _use_pretrained(self, before: Scenario) -> None:
        simulation, targets = self._run.simulation, self._edits.targets
        if not all(is_pretrained(simulation.scenario, agent) for agent in targets):
            self._edits.make(to_pretrained(simulation, targets))
        elif edit := self._edits.swapping_to(LEARNER):
            self._edits.make(edit)
        else:
            return
        self._player.training = self._seeds.pending = self._view.table = None
        words = also_changed(current_scenario(self._run.simulation), before)
        self._notices.say(
            f"This network is pretrained on random maps. Backspace gives a blank one. {words}",
            is_true=self._notices.until_edited(),
        )

    def choose_strategy(self, name: str) -> None:
        self._change(self._edits.to_strategy(name, self._edits.targets))

    def toggle_mutualism(self) -> None:
        edits = self._edits
        self._change(edits.keeping_imitation(edits.to_strategy(self._opposite, edits.targets)))

    def next_strategy(self, direction: int) -> None:
        scenario = self._run.simulation.scenario
        # Fixed strategies are told apart by their weights, so two with the same weights count once.
        offered: dict[str, str] = {}
        for name, plugin in scenario.strategies.items():
            stance = starting_stance(plugin.code)
            if name in scenario.adaptations:
                if name != "imitation" or scenario.is_crowd or name == self._strategy:
                    offered[name] = name
            elif len(scenario.agents) > 1 or not stance.others:
                offered.setdefault(str(stance), name)
        place = list(offered).index(self._strategy) + direction if self._strategy in offered else 0
        self.choose_strategy(list(offered.values())[place % len(offered)])

    @property
    def _strategy(self) -> str:
        simulation, agent = self._run.simulation, self._view.agent
        return simulation.adaptation(agent) or str(simulation.stance(agent))

    @property
    def _opposite(self) -> str:
        if self._run.simulation.scenario.is_crowd and not self._view.edits_one_agent:
            return rarer_strategy(self._run.simulation)
        return SELFISH if self._strategy == MUTUALISM else MUTUALISM

    def _change(self, edit: SwapLearner | SetStrategy) -> Scenario:
        """Make a change in the way that suits what is on show, and return the new set-up."""
        run, seeds = self._run, self._seeds
        obeys = all(pretrained.uses_pretrained(run.simulation, agent) for agent in edit.agents)
        if not self._showcase.is_on or (obeys and isinstance(edit, SetStrategy)):
            self._edits.make(edit)
            return current_scenario(run.simulation)
        after = run.simulation.copy(sharing_tables=True)
        apply_edit(after, edit)
        now, wanted = current_scenario(run.simulation), current_scenario(after)
        if wanted == now:
            self._notices.say("That changes nothing here.")
        elif seeds.wanted and (seeds.pending or seeds.plays_median(run.current)):
            if isinstance(edit, SwapLearner):  # A learner comes back with the strategy it had.
                known = (each for each in reversed(self._typical) if _same_learners(each, wanted))
                wanted = next(known, wanted)
            self._show_typical(wanted)
            self._typical.append(now)
        else:
            self._change_and_train(edit, after)
        return wanted

    def _show_typical(self, set_up: Scenario) -> None:
        """Replace a typical run by a typical run of another set-up.

        An edit would not do: how the run then went would depend on when the key was pressed.
        """
        run, pending, sample = self._run, self._seeds.pending, self._seeds.sampler.sample_of(set_up)
        # Until the seeds show which run is typical, another stands in. It is not kept.
        original = pending.original if pending else run.timeline
        alone = not pending or pending.alone or not run.forked
        seed = sample.typical.seed if sample.done else run.simulation.seed
        steps = sample.typical.steps if sample.done and set_up in self._typical else 0
        if run.forked and is_trained(run.simulation):
            steps = run.timeline.step
        branch = set_up_branch(original, set_up, seed, steps)

        def switching() -> Job[None]:
            self._seeds.pending = None
            yield from run.switching(branch, steps, original)
            if not (sample.done and alone):
                self._seeds.pending = PendingSwitch(original, edits_and_bookmarks(run), alone)

        self._showcase.jump_and_play(switching(), train=not steps)

    def _change_and_train(self, edit: SwapLearner | SetStrategy, after: Simulation) -> None:
        """Edit the run and train it, or go back to where the new set-up was left trained."""
        run = self._run
        now, wanted = current_scenario(run.simulation), current_scenario(after)
        self._player.training = None
        if is_trained(run.simulation):
            others = [each for each in self._trained if each[0] != now]
            self._trained = [*others, (now, RestorePoint(run.timeline.branch, run.timeline.step))]
        # What was learned under one strategy would hide what another can do.
        relearns = isinstance(edit, SetStrategy)
        left = next((version for set_up, version in self._trained if set_up == wanted), None)
        if left and (relearns or not is_trained(after)) and not run.forked:
            self._showcase.jump_and_play(run.switching(left.branch, left.step))
            return
        self._edits.make(edit)
        if relearns and any(run.simulation.learner_state(agent).last_step for agent in edit.agents):
            self._edits.make(Forget(edit.agents), continuing=True)
        if episodes := episodes_to_go(run.simulation):
            self._player.train(episodes, as_time_lapse=True)


def _same_learners(set_up: Scenario, other: Scenario) -> bool:
    """Say whether two set-ups have the same task, and give each agent the same learner."""
    ours, theirs = ([plan.learner for plan in each.agents] for each in (set_up, other))
    return ours == theirs and set_up.world is other.world
