"""These commands show a set-up fairly: trained from the start, and on its median seed.

While Watch or Compare plays, a change of learner or strategy is followed by a time-lapse of its
training. In Debug, or while paused, it is only an edit. So it is for the pretrained network.
"""

from dataclasses import dataclass, field, replace

from render.commands.boards import Boards
from render.commands.edits import Edits
from render.commands.group import CommandGroup
from render.seeds import pretrained
from render.seeds.progress import episodes_to_go, is_trained, typical_among, typical_reach
from render.seeds.reasons import also_changed
from render.seeds.seeds import PendingSwitch, Seeds, edits_and_bookmarks
from render.state.player import WATCHABLE
from render.state.view import COMPARE
from sim.experiments.samples import Sample
from sim.history.branches import Branch
from sim.history.comparison import MOST_BOARDS
from sim.history.set_ups import branch_of
from sim.history.timeline import RestorePoint, Timeline
from sim.running.edits import Forget, SetStrategy, SwapLearner, apply_edit
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.pretrained import LEARNER, has_pretrained, is_pretrained, to_pretrained
from sim.strategies.weights import MUTUALISM, SELFISH, stance_of, starting_stance
from sim.support.errors import UserError
from sim.support.slicing import Job, silently

OPENING_SECONDS = 3.0  # of untrained play


@dataclass
class Showcase(CommandGroup):
    _seeds: Seeds
    _edits: Edits
    _boards: Boards
    _trained: list[tuple[Scenario, RestorePoint]] = field(default_factory=list)  # as each was left
    _typical: list[Scenario] = field(default_factory=list)  # whose typical runs were swapped away

    @property
    def is_on(self) -> bool:
        """Say whether a swap would now be followed by training."""
        return self._view.auto_train and self._is_watched

    @property
    def _is_watched(self) -> bool:
        return self._view.is_presentation and self._player.playing and not self._view.steering

    def toggle(self) -> None:
        self._view.auto_train = not self._view.auto_train
        self._notices.say(
            "While the run plays, a swap now trains its learner."
            if self._view.auto_train
            else "A swap now only swaps. T trains."
        )

    def train(self) -> None:
        self._player.drop_job()
        self._seeds.pending = None
        self._player.train(as_time_lapse=self.is_on)

    # Changing the learner or the strategy

    def swap(self, number: int) -> None:
        """Swap to the learner with this number, counted from 1, if there is such a learner."""
        learners = list(self._run.simulation.learners)
        if number > len(learners):
            return
        name, before = learners[number - 1], current_scenario(self._run.simulation)
        is_network = _is_our_network(before, name)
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
        self._change(SetStrategy.read(self._run.simulation.scenario, name, self._edits.targets))

    def toggle_mutualism(self) -> None:
        self.choose_strategy(self._opposite)

    def next_strategy(self, direction: int) -> None:
        scenario = self._run.simulation.scenario
        # Fixed strategies are told apart by their weights, so two with the same weights count once.
        offered: dict[str, str] = {}
        for name, plugin in scenario.strategies.items():
            stance = starting_stance(plugin.code)
            if name in scenario.adaptations:
                offered[name] = name
            elif len(scenario.agents) > 1 or not stance.others:
                offered.setdefault(str(stance), name)
        place = list(offered).index(self._strategy) + direction if self._strategy in offered else 0
        self.choose_strategy(list(offered.values())[place % len(offered)])

    @property
    def _strategy(self) -> str:
        simulation, agent = self._run.simulation, self._view.agent
        return simulation.adaptation(agent) or str(stance_of(simulation.weights(agent), agent))

    @property
    def _opposite(self) -> str:
        return SELFISH if self._strategy == MUTUALISM else MUTUALISM

    def _change(self, edit: SwapLearner | SetStrategy) -> Scenario:
        """Make a change in the way that suits what is on show, and return the new set-up."""
        run, seeds = self._run, self._seeds
        obeys = all(pretrained.uses_pretrained(run.simulation, agent) for agent in edit.agents)
        if not self.is_on or (obeys and isinstance(edit, SetStrategy)):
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
        branch = _branch(original, set_up, seed, steps)

        def switching() -> Job[None]:
            self._seeds.pending = None
            yield from run.switching(branch, steps, original)
            if not (sample.done and alone):
                self._seeds.pending = PendingSwitch(original, edits_and_bookmarks(run), alone)

        self._jump_and_play(switching(), train=not steps)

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
            self._jump_and_play(run.switching(left.branch, left.step))
            return
        self._edits.make(edit)
        if relearns and any(run.simulation.learner_state(agent).last_step for agent in edit.agents):
            self._edits.make(Forget(edit.agents), continuing=True)
        if episodes := episodes_to_go(run.simulation):
            self._player.train(episodes, as_time_lapse=True)

    # Comparing

    def compare_learners(self) -> None:
        """Give each learner a board, with the strategy in use. The user's own come first.

        Our network is left out: pretrained it would be no fair match, and from blank it is slow.
        """
        now = current_scenario(self._run.simulation)
        fitting = [name for name in now.learners if _fits(now, name)]
        rivals = (name for name in fitting if not _is_our_network(now, name))
        chosen = sorted(rivals, key=lambda name: now.learners[name].built_in)[:MOST_BOARDS]
        self._compare([_with_learner(now, name) for name in fitting if name in chosen])
        if rest := " or ".join(now.learners[name].title for name in fitting if name not in chosen):
            self._notices.say(f"There is no board left for {rest}. A number key swaps one in.")

    def compare_strategies(self) -> None:
        if len(self._run.simulation.agents) == 1:
            raise UserError("A lone agent has nobody else's reward to count. Add one with E.")
        now = current_scenario(self._run.simulation)
        self._compare([now.with_strategies(name) for name in (SELFISH, MUTUALISM)])

    def _compare(self, set_ups: list[Scenario]) -> None:
        """Train each set-up on a board of its own, until the seeds show which run is its median."""
        run = self._run
        branches = [_branch(run.timeline, each, run.simulation.seed, 0) for each in set_ups]
        self._player.prepare_for_change()
        run.keep(run.current)
        original = run.timeline
        self._view.layout, self._view.edits_one_agent = COMPARE, False

        def showing() -> Job[None]:
            yield from run.showing(original, branches, 0)
            self._seeds.pending = PendingSwitch(original, edits_and_bookmarks(run))
            if any(entry.step for entry in original.log) and not self._notices.current:
                self._notices.offer_undo("The run that was here is kept as a branch.")

        self._jump_and_play(showing(), train=True)

    # Putting other seeds on the boards

    def show_seed(self, number: int, seed: int) -> None:
        """Put one of a board's sampled runs on that board."""
        self._boards.switch(number)
        self.play_run(self._seeds.sample(number), seed)

    def play_run(self, sample: Sample, seed: int) -> None:
        """Play a sample's trained run on the current board. The old run is kept as a branch."""
        self._seeds.pending = None
        self._jump_and_play(self._going_to_run(sample, seed, self._run.timeline))

    def _going_to_run(self, sample: Sample, seed: int, original: Timeline) -> Job[None]:
        run = self._run
        steps = next(each.steps for each in sample.runs if each.seed == seed)
        if run.forked:  # Taking the other boards back could undo the edits that set them apart.
            steps = max(steps, run.timeline.step)
        return run.switching(_branch(original, sample.scenario, seed, steps), steps, original)

    def show_median(self) -> None:
        """Put its median run on each board on show."""
        run, seeds = self._run, self._seeds
        every_board = self._view.layout == COMPARE and run.forked
        if not all(each.done for each in (seeds.of_boards if every_board else [seeds.sample()])):
            raise UserError("The seeds are not all trained yet. D starts and stops them.")
        if every_board:
            self._jump_and_play(self._then_typical_episode(self.going_to_median(run.timeline)))
        else:
            self.show_seed(run.current, seeds.sample().typical.seed)

    def open_with_median(self) -> None:
        """Play a new run untrained for a while, and then show how its median run learns."""
        original, boards = self._run.timeline.fork(), edits_and_bookmarks(self._run)
        self._seeds.pending = PendingSwitch(original, boards, opening=OPENING_SECONDS)
        # M is the first step that the guide suggests.
        twin = self._run.simulation.copy(sharing_tables=True)
        apply_edit(twin, SetStrategy.read(twin.scenario, self._opposite, self._edits.targets))
        self._seeds.ahead = self._seeds.sampler.sample_of(current_scenario(twin))

    def update(self, seconds: float) -> None:
        """Let `seconds` pass, and switch to the median runs if they are ready and still wanted."""
        seeds, player, pending = self._seeds, self._player, self._seeds.pending
        if not pending or player.job:
            return
        # The runs on the boards only stand in, but a person who has changed them keeps them.
        changed = edits_and_bookmarks(self._run) != pending.boards
        opening = pending.opening is not None
        awaited = [seeds.sample()] if pending.alone else seeds.of_boards
        if changed or player.speed > WATCHABLE or not self._is_watched:
            seeds.pending = None
        elif pending.opening is not None and pending.opening > 0:
            pending.opening -= seconds
        elif not seeds.wanted or any(each.error for each in awaited):
            seeds.pending = None
            if opening:
                player.train(as_time_lapse=True)
        elif not all(each.done for each in awaited) or player.training:
            return
        elif pending.alone:
            job = self._going_to_run(seeds.sample(), seeds.sample().typical.seed, pending.original)
            self._jump_and_play(self._then_typical_episode(job), unasked=True)
        else:
            job = self.going_to_median(pending.original, from_the_start=opening)
            self._jump_and_play(self._then_typical_episode(job), train=opening, unasked=True)

    def going_to_median(self, original: Timeline, *, from_the_start: bool = False) -> Job[None]:
        """Put its median run on each board. Undo then goes back to `original`."""
        run, samples = self._run, self._seeds.of_boards
        steps = 0 if from_the_start else max(each.typical.steps for each in samples)
        branches = [_branch(original, each.scenario, each.typical.seed, steps) for each in samples]
        if original is run.timeline:  # The other boards' runs are kept as branches too.
            original = original.fork()
            for board in run.boards:
                original.absorb(board)
        return run.showing(original, branches, steps)

    def _then_typical_episode(self, job: Job[None]) -> Job[None]:
        """Do a job, and then seek an episode near the median, as a single one can mislead."""
        yield from job
        self._seeds.pending, run = None, self._run
        count = typical_reach(run.simulation)
        if run.forked and count and not run.simulation.world.judged_by_outcome:
            ahead = run.copy()
            yield from silently(ahead.training(count), 1)
            boards = [each.simulation for each in ahead.boards]
            if found := typical_among(boards, run.timeline.step):
                yield from silently(run.seeking(found.start), 1)

    def _jump_and_play(self, job: Job[None], *, train: bool = False, unasked: bool = False) -> None:
        player = self._player

        def then_playing() -> Job[None]:
            yield from job
            if train and not all(
                pretrained.all_use_pretrained(e.simulation) for e in self._run.boards
            ):
                player.play()
                player.train(as_time_lapse=True)
            else:
                player.present()

        self._view.steering = False
        player.jump("Replaying", then_playing(), unasked=unasked)


def _branch(timeline: Timeline, set_up: Scenario, seed: int, steps: int) -> Branch:
    """Return a branch of the run that has this set-up and seed from the very start."""
    if timeline.start:
        raise UserError(
            "This run began under other code or rules, so it cannot show another seed. "
            "Press Shift+N for a new run."
        )
    episodes = timeline.simulation.value("episodes")
    if pretrained.pretrained_agents(set_up) and set_up.episodes != episodes:  # as in a dilemma
        set_up = set_up.with_setting("episodes", episodes)
    return branch_of(timeline.simulation.first_scenario, set_up, seed, steps)


def _with_learner(set_up: Scenario, learner: str) -> Scenario:
    """Give every agent this learner, and keep its strategy."""
    plans = []
    for agent, plan in enumerate(set_up.agents):
        start = None if is_pretrained(set_up, agent) else plan.start
        plans.append(replace(plan, learner=learner, strategy=set_up.weights(agent), start=start))
    return replace(set_up, agents=tuple(plans))


def _same_learners(set_up: Scenario, other: Scenario) -> bool:
    """Say whether two set-ups have the same task, and give each agent the same learner."""
    ours, theirs = ([plan.learner for plan in each.agents] for each in (set_up, other))
    return ours == theirs and set_up.world is other.world


def _is_our_network(scenario: Scenario, learner: str) -> bool:
    return learner == LEARNER and scenario.learners[learner].built_in


def _fits(scenario: Scenario, learner: str) -> bool:
    try:
        scenario.check_pairing(0, learner)
    except UserError:
        return False
    return True
